import type { FlowProblem } from '../../flow/problems';
import type { LogLine } from '../../flow/runtime';
import { LogRecords, type LogRecord } from '../log-records';

/** A FlowFile may hold lines of some agent's log. The container's unique host name tells this agent's own from those. */
export function logPattern(hostname: string): string {
  return `[%Y-%m-%d %H:%M:%S.%e] [%n] [%l] [${hostname} %t] %v`;
}

const HEADER =
  /^\[\d{4}-[\d :.-]+\] \[(?:[^\]]*::)?([^\]]*)\] \[(trace|debug|info|warning|error|critical)\] \[(\S+) (\d+)\] /;
const LEVELS = {
  trace: 'trace',
  debug: 'debug',
  info: 'info',
  warning: 'warn',
  error: 'error',
  critical: 'error',
} as const;

export const UUID = String.raw`[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}`;
const ID_IN_BRACKETS = new RegExp(String.raw` \((?:uuid: )?(${UUID})\)`, 'g');

/** Warnings and errors that a healthy flow causes too. An expiry after 2262 overflows the agent's clock into the past. */
const HARMLESS =
  /^(Certificate in .* expired at 1(?:[678]\d|9[0-6])\d-|Received property .* but is not one of|Dynamic property .* has been set|Property .* found in flow definition does not exist|ListenHTTP buffer is NOT full|Service .* cannot be enabled|Cannot unschedule threads|Future status already cleared|Trigger and commit failed|Caught .* during Processor::onTrigger|Unable to get processorStatus|Deleting orphan resource)/;

/** The log of the agent in the container with this host name. */
export function agentLog(hostname: string): LogRecords {
  return new LogRecords((line) => {
    const [header = '', logger = '', level, host, thread] = HEADER.exec(line) ?? [];
    if (host !== hostname) return undefined;
    return { logger, level: LEVELS[level as keyof typeof LEVELS], thread, message: line.slice(header.length) };
  }, 'info');
}

/** The agent only warns of a run that failed, and of a request or message that a listener turned away. */
const UNDERSTATED =
  /^(Caught Exception during SchedulingAgent::onTrigger|ListenHTTP (buffer is full|client DN not authorized)|Queue is full\. \w+ message ignored|Handshake with .* failed|Error during receive)/;

/** The level that NiFi would give the record. */
export function levelOf({ level, message }: LogRecord): LogLine['level'] {
  return level === 'warn' && UNDERSTATED.test(message) ? 'error' : level;
}

/** Whether a line is one of those that we make the agent print, or one that tells nothing. */
export function isChatter(line: string): boolean {
  const header = HEADER.exec(line);
  return header !== null && (/^(debug|trace)$/.test(header[2]!) || HARMLESS.test(line.slice(header[0].length)));
}

/** The ids in a message. A component's logger ends each with its own. */
export function idsIn(message: string): string[] {
  return [...message.matchAll(ID_IN_BRACKETS)].map(([, id]) => id!);
}

export function withoutIds(message: string): string {
  return message.replace(ID_IN_BRACKETS, '');
}

/** Whether a user would want to read it: trouble, or what a component says. */
export function isOfInterest({ level, message }: LogRecord): boolean {
  return level === 'warn' || level === 'error'
    ? !HARMLESS.test(message)
    : level === 'info' && idsIn(message).length > 0;
}

type FailurePattern = readonly [RegExp, (...found: string[]) => FlowProblem];

/** How the agent logs a flow that does not run, the most telling first. After the last three it still logs "Started". */
const FAILURES: readonly FailurePattern[] = [
  [
    /^Invalid value was set for property '(.*)' creating component '(.*)'$/,
    (subject, component) => ({ component, subject, explanation: 'is not a valid value' }),
  ],
  [
    /^Unable to parse configuration file for component named '(.*)' because (.*?)(?: \[in '.*)?$/,
    (component, explanation) => ({ component, explanation }),
  ],
  [
    /^(?:Error while processing configuration file|Failed to apply flow update|Failed to load configuration due to exception): (.*)/s,
    (explanation) => ({ component: 'The flow', explanation }),
  ],
  [
    new RegExp(
      String.raw`^Failed to start processor ${UUID} \((.*?)\)(?:: (?:Process Schedule Operation: )?(.*))?$`,
      's',
    ),
    (component, cause = 'no reason given') => ({ component, explanation: `failed to start: ${cause}` }),
  ],
  [
    /^Cannot open (.* file \S+)/,
    (file) => ({ component: 'SSLContextService', explanation: `cannot open the ${file}` }),
  ],
  [
    new RegExp(`^Controller service node (${UUID}) not found`),
    (component) => ({ component, explanation: 'this engine has no such service' }),
  ],
];
const LOAD_FAILURES = 3;

/** Why the flow whose start these records cover does not run as a whole; nothing if it does. */
export function startProblems(records: readonly LogRecord[]): FlowProblem[] {
  // The agent warns of a TLS file that it goes on to find in another folder.
  const serious = records.filter(({ level, message }) => level === 'error' || message.startsWith('Controller service'));
  const found = FAILURES.map(([pattern, read]) =>
    serious.flatMap(({ message }) => {
      const match = pattern.exec(withoutIds(message));
      return match ? [read(...match.slice(1))] : [];
    }),
  );
  // A flow that is not loaded has one cause, which the agent repeats in ever more general words.
  return found.slice(0, LOAD_FAILURES).flat().slice(0, 1).concat(found.slice(LOAD_FAILURES).flat());
}
