import { printable } from '../../common/printable';
import { didYouMean } from '../../common/suggest';
import { OUTPUT } from '../../common/shared-paths';
import { counted, listed } from '../../common/text';
import { diffLines } from './difference';
import type { CheckFailure, TracedEnd } from './failure';
import { digest } from './log-digest';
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

  const lines = [
    `${call} failed: ${cause ?? `the output was not as expected after ${failure.timeoutMs} ms`}`,
    ...(mismatch ? [`Expected: ${mismatch.expected}`, `Received: ${mismatch.received}`] : []),
    ...(difference ? [`Differs: ${difference}`] : []),
    ...(unreadInputs.length > 0 ? [`Not read: ${listed(unreadInputs)}${reading}`] : []),
    ...(failure.skipped ? [`Time skipped: ${failure.skipped}`] : []),
    ...unknownHostsOf(failure),
    // The bar keeps a test runner from taking a container's stack trace for the test's.
    ...section(
      'Its last lines',
      lastLines.slice(-SHOWN_LINES).map((line) => `| ${line}`),
    ),
    ...(cause === undefined ? diff : []),
    ...section('FlowFiles', endLines, ends.length),
    ...section('Log', otherLogs.slice(0, SHOWN_LINES), otherLogs.length),
    ...(cause === undefined ? [] : diff),
    ...adviceOn(ends),
    ...new Set(failure.versionNotes),
  ];
  return printable(lines.join('\n'));
}

function adviceOn(ends: readonly TracedEnd[]): string[] {
  const unhandled = ends.find(({ afterwards }) => afterwards);
  if (unhandled) {
    const [component, relationship] = [unhandled.component, unhandled.relationship].map((name) => JSON.stringify(name));
    return [
      'A FlowFile that failed is lost unless it is written, sent, or received by the test. A log line or a funnel with no way out does not handle it.',
      `If this loss is expected, deploy with { terminate: { ${component}: ${relationship} } }.`,
    ];
  }
  if (ends.some(isLoss)) return ['If a loss is expected, say so with .terminate().'];
  const parked = [...new Set(ends.filter(({ isDeadEnd }) => isDeadEnd).map(({ component }) => component))];
  const advice = `NiFi never empties a funnel that has no way out. If FlowFiles may stay there, check with { waiting: ${JSON.stringify(parked)} }.`;
  return parked.length > 0 ? [advice] : [];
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
    const isAstray = places.some((place) => place.startsWith('/') && !place.startsWith(`${OUTPUT}/`));
    const note = isAstray ? ` (outside ${OUTPUT}, where checks look)` : '';
    return `${counted(end.count, 'FlowFile')} written by ${end.component}: ${listed(places)}${note}`;
  }
  const names = end.flowFiles.map(({ attributes }) => {
    const telling = Object.entries(attributes).find(([name]) => TELLING.test(name));
    return `${attributes['filename']}${telling ? ` (${telling[0]} = ${telling[1].split('\n')[0]!.slice(0, 200)})` : ''}`;
  });
  return describeEnd(end) + (names.length > 0 ? `: ${listed(names)}` : '');
}
