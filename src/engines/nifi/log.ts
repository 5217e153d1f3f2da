import { setTimeout as sleep } from 'node:timers/promises';
import type { LogLine } from '../../flow/runtime';
import { LogRecords, type LogRecord } from '../log-records';
import { CALL_LOGGERS, isForeign } from './foreign-errors';
import { componentIn, mismatch, PHRASE_LOGGER_NAMES, PHRASES, withoutComponent } from './internals';

export const LOG_PATTERN = '%d{HH:mm:ss.SSS} %level [%logger{0}] %msg%n%ex{3}';
const HEAD = /^\d\d:\d\d:\d\d\.\d{3} (TRACE|DEBUG|INFO|WARN|ERROR) \[([\w$]+)\] (.*)$/;
const MAX_CHARACTERS = 32 * 1024 * 1024;
/** How long after an event its log line may still be on its way. */
const LOG_LAG_MS = 15_000;
/** No caller's deadline is later, so a wait that has been given up ends. */
const LONGEST_WAIT_SECONDS = 300;

function parse(line: string): LogRecord | undefined {
  const [, level, logger = '', message = ''] = HEAD.exec(line) ?? [];
  if (level === undefined) return undefined;
  const isCallersFault = level === 'ERROR' && CALL_LOGGERS.some((name) => name.endsWith(`.${logger}`));
  return { level: isCallersFault ? 'warn' : (level.toLowerCase() as LogLine['level']), logger, message };
}

/** What NiFi has printed since the last `clear`. Past a bound, the oldest records go. */
export class NifiLog {
  #records!: LogRecords;
  #kept: LogRecord[] = [];
  #characters = 0;

  constructor() {
    this.clear();
  }

  hear(line: string): void {
    this.#characters += line.length;
    if (this.#characters > MAX_CHARACTERS) {
      this.#kept = this.#kept.slice(this.#kept.length / 2);
      this.#characters /= 2;
    }
    this.#records.hear(line);
  }

  /** Resolves with the first later record that passes the test. `clear` ends the wait, unresolved. */
  next(test: (record: LogRecord) => boolean): Promise<LogRecord> {
    return this.#records.next((record) => test(record) && record);
  }

  clear(): void {
    this.#kept = [];
    this.#characters = 0;
    this.#records = new LogRecords(parse, 'info');
    this.#records.onRecord((record) => {
      const isOurs = record.level === 'info' && PHRASE_LOGGER_NAMES.test(record.logger);
      if (!isOurs) this.#kept.push(record);
    });
  }

  lines(graphIdOf: (nifiId: string) => string | undefined): LogLine[] {
    return this.#kept.flatMap(({ level, message }) => {
      if (isForeign(message, graphIdOf)) return [];
      const componentId = graphIdOf(componentIn(message) ?? '');
      return { level, componentId, message: componentId === undefined ? message : withoutComponent(message) };
    });
  }
}

/**
 * Waits for a phrase. Once `hasHappened` shows by other means that its event is past, the phrase is due, and a NiFi
 * that does not log it is reported as one that differs. With no `hasHappened`, the event is past already.
 */
export async function awaitPhrase(
  name: keyof typeof PHRASES,
  logged: Promise<LogRecord>,
  hasHappened?: () => Promise<boolean>,
  lagMs = LOG_LAG_MS,
): Promise<LogRecord> {
  const within = (ms: number): Promise<LogRecord | undefined> =>
    Promise.race([logged, sleep(ms, undefined, { ref: false })]);
  for (let second = 0; hasHappened && second < LONGEST_WAIT_SECONDS; second++)
    if ((await within(1000)) || (await hasHappened())) break;
  const record = await within(lagMs);
  if (record) return record;
  throw mismatch(`the log phrase "${name}"`, `it logged nothing like ${PHRASES[name]} in ${lagMs / 1000} s`);
}
