import { withDeadline } from '../common/deadline';
import type { LogLine } from '../flow/runtime';
import type { Mismatch } from '../validators/validator';
import { listed } from '../validators/describe';
import { unreadInputs } from './absence';
import type { Shortfall } from './check';
import { describeEnd, endsOf, isLoss, type FlowFileEnd } from './observation';
import type { OpenSite, Session } from './session';

const EVIDENCE_TIMEOUT_MS = 3000;
const SHOWN_LINES = 8;

/** All that is known of a failed check, as plain data with secrets masked. It is the `details` of `CHECK_FAILED`. */
export interface CheckFailure {
  /** The call that failed, such as `checkOutput`. */
  readonly call: string;
  readonly timeoutMs: number;
  readonly cause?: string;
  readonly mismatch?: Mismatch;
  readonly ends: readonly FlowFileEnd[];
  readonly unreadInputs: readonly string[];
  /** Host names that a flow looked up, and that the cluster does not have. */
  readonly unknownHosts: readonly string[];
  readonly hosts: readonly string[];
  /** Warnings and errors. */
  readonly logs: readonly (LogLine & { readonly deployment: string; readonly component?: string })[];
  /** What a container printed before it died. */
  readonly lastLines: readonly string[];
}

/** Evidence that cannot be had any more, from a dead engine say, is left out. */
export async function gatherFailure(
  session: Session,
  { site, files }: OpenSite,
  call: string,
  shortfall: Shortfall,
): Promise<CheckFailure> {
  const { observations, ...verdict } = shortfall;
  const orNone = <T>(evidence: Promise<T[]>): Promise<T[]> =>
    withDeadline(evidence, EVIDENCE_TIMEOUT_MS, '').catch(() => []);
  const alive = session.members.filter(({ name }) => name !== session.death?.name);
  const logs = alive.map(async ({ name, engine, index }) =>
    (await orNone(engine.logs()))
      .filter(({ level }) => level === 'warn' || level === 'error')
      .map((line) => ({ ...line, deployment: name, component: index.components.get(line.componentId ?? '')?.name })),
  );
  return session.secrets.mask({
    call,
    ...verdict,
    ends: observations.flatMap(endsOf),
    unreadInputs: await orNone(
      unreadInputs(
        observations.filter(({ member }) => alive.includes(member)),
        files,
      ),
    ),
    unknownHosts: (await orNone(site.unknownNames())).filter((name) => !session.names.has(name.toLowerCase())),
    hosts: [...session.names],
    logs: (await Promise.all(logs)).flat(),
    lastLines: session.death?.lastLines ?? [],
  });
}

export function explainFailure(failure: CheckFailure): string {
  const { call, cause, mismatch, ends, unreadInputs: unread, unknownHosts, hosts, logs, lastLines } = failure;
  const section = (title: string, lines: readonly string[]): string[] =>
    lines.length === 0 ? [] : [`${title}:`, ...lines.map((line) => `  ${line}`)];
  const logLines = [
    ...new Set(
      logs.map(
        ({ level, component, message }) =>
          `${level.toUpperCase()} ${component ? `${component}: ` : ''}${message.split('\n')[0]}`,
      ),
    ),
  ];
  return [
    `${call} failed: ${cause ?? `the output was not as expected after ${failure.timeoutMs} ms`}`,
    ...(mismatch ? [`Expected: ${mismatch.expected}`, `Received: ${mismatch.received}`] : []),
    ...(unread.length > 0 ? [`Not read: ${listed(unread)}`] : []),
    ...(unknownHosts.length > 0 ? [`Unknown hosts: ${listed(unknownHosts)}. The cluster has ${listed(hosts)}.`] : []),
    ...section(
      'FlowFiles',
      ends.map((end) => `${describeEnd(end)} (${end.deployment})`),
    ),
    ...section('Log', logLines.slice(0, SHOWN_LINES)),
    ...section('Its last lines', lastLines.slice(-SHOWN_LINES)),
    ...(ends.some(isLoss) ? ['If a loss is expected, say so with .terminate().'] : []),
  ].join('\n');
}
