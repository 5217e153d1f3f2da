import { seeManual } from '../../common/manual';
import { printable } from '../../common/printable';
import { didYouMean } from '../../common/suggest';
import { OUTPUT } from '../../common/shared-paths';
import { counted, listed } from '../../common/text';
import { diffLines } from './difference';
import type { CheckFailure, TracedEnd } from './failure';
import { remediesFor } from './remedies';
import { digest, gist } from './log-digest';
import { describeEnd, isLoss } from '../state/observation';

const SHOWN_LINES = 8;
const SHOWN_REASONS = 2;
/** Attributes in which processors say why they gave up, such as `invokehttp.status.code`. */
const TELLING = /status\.code$|\.(error|reason)$|error\.message$/;

/** The one layout of a failed check. What most likely names the cause comes first. */
export function explainFailure(failure: CheckFailure): string {
  const { call, cause, mismatch, difference, ends, unreadInputs, readers, logs, lastLines } = failure;
  const isAbout = (end: TracedEnd, line: CheckFailure['logs'][number]): boolean =>
    end.fate !== 'ended' && line.componentId === end.componentId && line.deployment === end.deployment;
  const ranked = ends.toSorted((first, second) => rank(first) - rank(second));
  const hasSeveral = new Set(ends.map(({ deployment }) => deployment)).size > 1;
  const told = new Set<string>();
  const endLines = ranked.slice(0, SHOWN_LINES).flatMap((end) => {
    const untold = digest(logs.filter((line) => isAbout(end, line))).filter((line) => !told.has(line));
    const reasons = untold.slice(0, SHOWN_REASONS);
    for (const line of reasons) told.add(line);
    return [describeTraced(end) + (hasSeveral ? ` [${end.deployment}]` : ''), ...reasons.map((line) => `  ${line}`)];
  });
  const otherLogs = digest(logs).filter((line) => !told.has(line));
  const diff = section('Diff (- expected, + received)', mismatch?.contents ? diffLines(mismatch.contents) : []);
  const reading = readers.length > 0 ? `. ${listed(readers)}` : '';

  const when = failure.isFinal ? ', and nothing more can come' : ` after ${failure.timeoutMs} ms`;

  const lines = [
    `${call} failed: ${cause ?? `the output was not as expected${when}`}`,
    ...failure.errors.slice(0, SHOWN_REASONS).map(({ message }) => `Error: ${gist(message)}`),
    ...(mismatch ? [`Expected: ${mismatch.expected}`, `Received: ${mismatch.received}`] : []),
    ...(difference ? [`Differs: ${difference}`] : []),
    ...(unreadInputs.length > 0 ? [`Not read: ${listed(unreadInputs)}${reading}`] : []),
    ...(failure.skipped ? [`Time skipped: ${failure.skipped}`] : []),
    ...section('Not running', failure.idle.slice(0, SHOWN_LINES), failure.idle.length),
    ...unknownHostsOf(failure),
    ...failure.unserved.slice(0, SHOWN_REASONS),
    // The bar keeps a test runner from taking a container's stack trace for the test's.
    ...section(
      'Its last lines',
      lastLines.slice(-SHOWN_LINES).map((line) => `| ${line}`),
    ),
    ...(cause === undefined ? diff : []),
    ...section('FlowFiles', endLines, ends.length),
    ...section('Log', otherLogs.slice(0, SHOWN_LINES), otherLogs.length),
    ...(cause === undefined ? [] : diff),
    ...remediesFor(failure),
    ...new Set(failure.versionNotes),
    ...(cause?.includes('did not go quiet') ? [seeManual('neverQuiet')] : []),
  ];
  return printable(lines.join('\n'));
}

function section(title: string, lines: readonly string[], total = 0): string[] {
  const more = total > SHOWN_LINES ? [`and ${total - SHOWN_LINES} more`] : [];
  return lines.length === 0 ? [] : [`${title}:`, ...[...lines, ...more].map((line) => `  ${line}`)];
}

function rank(end: TracedEnd): number {
  return isLoss(end) ? 0 : end.fate === 'ended' ? 2 : 1;
}

function unknownHostsOf({ unknownHosts, hosts }: CheckFailure): string[] {
  if (unknownHosts.length === 0) return [];
  const hint = unknownHosts.map((name) => didYouMean(name, hosts)).find(Boolean) ?? '';
  return [`Unknown hosts: ${listed(unknownHosts)}. The cluster has ${listed(hosts)}.${hint}`];
}

function describeTraced(end: TracedEnd): string {
  const places = end.flowFiles.flatMap(({ sentTo }) => sentTo ?? []);
  if (places.length > 0) {
    const note = end.isAstray ? ` (outside ${OUTPUT}, where checks look)` : '';
    const unsent = end.flowFiles.filter(({ sentTo }) => sentTo === undefined).map(nameOf);
    const dropped = unsent.length > 0 ? `; it dropped ${unsent.length} more unwritten: ${listed(unsent)}` : '';
    return `${counted(end.count - unsent.length, 'FlowFile')} written by ${end.component}: ${listed(places)}${note}${dropped}`;
  }
  const names = end.flowFiles.map(nameOf);
  return describeEnd(end) + (names.length > 0 ? `: ${listed(names)}` : '');
}

function nameOf({ attributes }: TracedEnd['flowFiles'][number]): string {
  const name = attributes['filename'] || attributes['uuid'] || 'one with no name';
  const telling = Object.entries(attributes).find(([key]) => TELLING.test(key));
  return telling ? `${name} (${telling[0]} = ${telling[1].split('\n')[0]!.slice(0, 200)})` : name;
}
