import { join } from 'node:path';
import { inWordsOf } from '../common/advice';
import { TestkitError } from '../common/errors';
import { defined } from '../common/options';
import { printable } from '../common/printable';
import { compare as compareFlows, REPORT_FILE } from '../compare/compare';
import type { CompareOptions } from '../compare/options';
import { caseText, closingText, markdownOf, summaryOf } from '../compare/print';
import type { ComparedCase } from '../compare/result';
import { parametersFrom, say, type FlowOptions } from './flow-options';
import { DEFAULT_WORKERS } from './test';

export interface CompareArguments extends FlowOptions, Omit<CompareOptions, keyof FlowOptions | 'ignore'> {
  readonly ignore?: readonly string[];
  readonly format: 'text' | 'markdown' | 'json';
  readonly timeout: number;
}

/** The command `compare`. */
export async function compare(paths: readonly string[], given: CompareArguments): Promise<void> {
  const { format, timeout, ignore, nifiVersion, nar, param: _param, secret: _secret, ...rest } = given;
  const hasFlows = given.input !== undefined || paths.some((path) => /\.(json|gz|xml)$/i.test(path));
  const options: CompareOptions = defined({
    workers: DEFAULT_WORKERS,
    ...rest,
    ...(hasFlows ? { flows: paths } : paths.length > 0 && { tests: paths }),
    ignore: ignore?.map((text) => (/^\/.+\/$/.test(text) ? new RegExp(text.slice(1, -1)) : text)),
    parameters: parametersFrom(given),
    version: nifiVersion,
    nars: nar,
    timeoutMs: timeout * 1000,
  });
  const inWords = (text: string): string => inWordsOf(hasFlows ? 'command line' : 'yaml', text);
  // Advice stands in notes, and in the reason for a refusal, which has no component.
  const worded = ({ differences, notes, ...result }: ComparedCase): ComparedCase => ({
    ...result,
    differences: differences.map((each) =>
      each.component === undefined
        ? { ...each, effects: each.effects.map(({ subject, lines }) => ({ subject, lines: lines.map(inWords) })) }
        : each,
    ),
    notes: notes.map(inWords),
  });
  say('Comparing...');
  const found = await compareFlows(options, (result) => format === 'text' && console.log(caseText(worded(result))));
  const comparison = { ...found, cases: found.cases.map(worded) };
  const print = { text: closingText, markdown: markdownOf, json: () => JSON.stringify(comparison, undefined, 2) };
  console.log(print[format](comparison));
  if (given.report !== undefined) say(`Report: ${join(given.report, REPORT_FILE)}`);
  const summary = printable(summaryOf(comparison));
  if (comparison.status !== 'same')
    throw new TestkitError(comparison.status === 'different' ? 'CHECK_FAILED' : 'BAD_ARGUMENT', summary);
  (format === 'text' ? console.log : say)(summary);
}
