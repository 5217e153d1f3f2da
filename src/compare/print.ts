import { printable } from '../common/printable';
import { counted } from '../common/text';
import type { ComparedCase, Comparison, FlowDifference, ItemChange } from './result';

export const UNREACHED = 'No input reached these edits, so the result says nothing of them';
/** GitHub takes no comment of over 65,536 characters. */
const MAX_MARKDOWN_LENGTH = 55_000;

const indented = (lines: readonly string[]): string[] =>
  lines.flatMap((line) => line.split('\n')).map((line) => `  ${line}`);

export function summaryOf({ before, after, cases, unreached }: Comparison): string {
  const count = (wanted: string): number => cases.filter(({ status }) => status === wanted).length;
  const parts = [
    count('different') > 0 && `${count('different')} different`,
    count('same') > 0 && `${count('same')} the same`,
    count('unknown') > 0 && `${count('unknown')} could not be compared`,
    unreached.length > 0 && `edits of ${counted(unreached.length, 'component')} not reached`,
  ];
  return `From ${before} to ${after}: ${parts.filter(Boolean).join(', ')}.`;
}

function differenceLines({ component, edits, there, effects, count }: FlowDifference): string[] {
  const linesOf = ({ subject, lines }: ItemChange): string[] => [subject, ...indented(lines)];
  const all = [...effects.flatMap(linesOf), ...(count > effects.length ? [`and ${count - effects.length} more`] : [])];
  if (component === undefined) return all;
  return [
    `The runs part at ${component}.`,
    ...indented([
      ...(edits.length > 0 ? ['Edited there:', ...indented(edits)] : ['Nothing was edited there.']),
      ...(there ? ['What it gives:', ...indented(linesOf(there))] : []),
      'What leaves the flow:',
      ...indented(all),
    ]),
  ];
}

/** All that is said of a case, below its name. */
export function caseLines({ differences, notes }: ComparedCase): string[] {
  return [...differences.flatMap(differenceLines), ...notes];
}

export function unreachedLines({ unreached }: Comparison): string[] {
  return unreached.flatMap(({ flow, component, edits }) => [`${component} in ${flow}`, ...indented(edits)]);
}

export function caseText(result: ComparedCase): string {
  const lines = indented(indented(caseLines(result)));
  return printable([`${result.status.toUpperCase().padEnd(9)} ${result.name}`, ...lines].join('\n'));
}

/** What follows the cases in a terminal, but for the summary. */
export function closingText(comparison: Comparison): string {
  const { unreached, ignored } = comparison;
  const lines = [
    ...(unreached.length > 0 ? ['', `${UNREACHED}:`, ...indented(unreachedLines(comparison))] : []),
    ...(ignored.length > 0 ? ['', `Ignored: ${ignored.join('; ')}.`] : []),
  ];
  return printable(lines.join('\n'));
}

/** Users' text stands only in code, where Markdown has no links, mentions or HTML. */
export function markdownOf(comparison: Comparison): string {
  const { status, cases, unreached, ignored } = comparison;
  const title = { same: 'No difference', different: 'The runs differ', unknown: 'The comparison is incomplete' }[
    status
  ];
  const section = (heading: string, lines: readonly string[]): string => `### ${heading}\n\n${block(lines)}`;
  const same = cases.filter((each) => each.status === 'same');
  const sections = [
    ...(unreached.length > 0 ? [section(UNREACHED, unreachedLines(comparison))] : []),
    ...cases
      .filter((each) => each.status !== 'same')
      .map((each) =>
        section(`${each.status === 'different' ? 'Different' : 'Not compared'}: ${span(each.name)}`, caseLines(each)),
      ),
    ...(same.length > 0
      ? [
          section(
            'The same',
            same.flatMap((each) => [each.name, ...indented(each.notes)]),
          ),
        ]
      : []),
    ...(ignored.length > 0 ? [section('Ignored', ignored)] : []),
  ];
  let length = 0;
  const shown = sections.filter((text) => length + text.length <= MAX_MARKDOWN_LENGTH && (length += text.length));
  const cut =
    shown.length < sections.length
      ? [`${counted(sections.length - shown.length, 'section')} did not fit here. The HTML report has all.`]
      : [];
  return [`## ${title}`, block([summaryOf(comparison)]), ...shown, ...cut].join('\n\n');
}

function fenceFor(text: string, least: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}

function block(lines: readonly string[]): string {
  const text = printable(lines.join('\n'));
  return `${fenceFor(text, 3)}text\n${text}\n${fenceFor(text, 3)}`;
}

function span(text: string): string {
  return `${fenceFor(text, 1)} ${printable(text).replaceAll('\n', ' ')} ${fenceFor(text, 1)}`;
}
