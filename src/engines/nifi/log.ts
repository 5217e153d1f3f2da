import type { LogLine } from '../../flow/runtime';
import type { EngineContainer } from '../driver';
import { NOWHERE } from './remote-groups';

const HEAD = /^\d\d:\d\d:\d\d\.\d{3} (TRACE|DEBUG|INFO|WARN|ERROR) \[(\w+)\] (.*)$/;
const MAX_CHARACTERS = 32 * 1024 * 1024;

/** These log at INFO only so that we can hear a processor start, a flow go, and our own mark. */
export const SIGNAL_LOGGERS = [
  'org.apache.nifi.controller.scheduling',
  'org.apache.nifi.groups.StandardProcessGroup',
  'org.apache.nifi.web.api.config.ResourceNotFoundExceptionMapper',
];
const SIGNAL = /SchedulingAgent$|Scheduler$|^StandardProcessGroup$|^ResourceNotFoundExceptionMapper$/;

export const LOG_PATTERN = '%d{HH:mm:ss.SSS} %level [%logger{0}] %msg%n%ex{3}';

export interface Entry {
  readonly level: LogLine['level'];
  readonly logger: string;
  message: string;
}

/** NiFi's standard output as entries. Past a bound, the oldest go. */
export class NifiLog {
  #entries: Entry[] = [];
  #last: Entry | undefined;
  #characters = 0;
  readonly #listeners = new Set<(entry: Entry) => void>();

  follow(container: EngineContainer): void {
    container.onLine((line) => this.add(line));
  }

  add(line: string): void {
    const [, level, logger = '', message = line] = HEAD.exec(line) ?? [];
    this.#characters += line.length;
    if (this.#characters > MAX_CHARACTERS) {
      this.#entries = this.#entries.slice(this.#entries.length / 2);
      this.#characters /= 2;
    }
    if (level === undefined && this.#last) {
      this.#last.message += `\n${line}`;
      return;
    }
    this.#last = { level: (level?.toLowerCase() ?? 'info') as Entry['level'], logger, message };
    const isOurs = (this.#last.level === 'info' && SIGNAL.test(logger)) || message.includes(NOWHERE);
    if (!isOurs) this.#entries.push(this.#last);
    for (const listener of this.#listeners) listener(this.#last);
  }

  /** Resolves with the first later entry that passes the test. `clear` ends the wait, unresolved. */
  next(test: (entry: Entry) => boolean): Promise<Entry> {
    return new Promise((resolve) => {
      const listener = (entry: Entry): void => {
        if (test(entry) && this.#listeners.delete(listener)) resolve(entry);
      };
      this.#listeners.add(listener);
    });
  }

  clear(): void {
    this.#entries = [];
    this.#last = undefined;
    this.#characters = 0;
    this.#listeners.clear();
  }

  lines(graphIdOf: (nifiId: string) => string | undefined): LogLine[] {
    return this.#entries.map(({ level, message }) => {
      const componentId = graphIdOf(componentIn(message) ?? '');
      return {
        level,
        componentId,
        message: componentId === undefined ? message : message.replace(/^\w+\[id=.*?\] /, ''),
      };
    });
  }
}

/** NiFi writes a component as `PutFile[id=...]`. */
export function componentIn(message: string): string | undefined {
  return /\[id=([0-9a-f-]{36})/.exec(message)?.[1];
}
