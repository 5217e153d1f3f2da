import type { LogLine } from '../flow/runtime';

export interface LogRecord {
  /** The last part of the logger's name. */
  readonly logger: string;
  readonly level: LogLine['level'];
  /** The thread that logged it, where the engine's lines tell. */
  readonly thread?: string;
  /** Grows as further lines of the record arrive. */
  message: string;
}

/** Joins an engine's lines into records, and announces each record as soon as its first line is there. */
export class LogRecords {
  readonly #parse: (line: string) => LogRecord | undefined;
  readonly #strayLevel: LogLine['level'];
  readonly #listeners = new Set<(record: LogRecord) => void>();
  #last: LogRecord | undefined;

  /** `parse` reads the first line of a record. A line that comes before any record gets `strayLevel`. */
  constructor(parse: (line: string) => LogRecord | undefined, strayLevel: LogLine['level']) {
    this.#parse = parse;
    this.#strayLevel = strayLevel;
  }

  hear(line: string): void {
    const record = this.#parse(line);
    if (!record && this.#last) {
      this.#last.message += `\n${line}`;
      return;
    }
    this.#last = record ?? { logger: '', level: this.#strayLevel, message: line };
    for (const listener of this.#listeners) listener(this.#last);
  }

  /** Returns how to stop. */
  onRecord(listener: (record: LogRecord) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** The first result that `read` gives for a later record. It runs as the record arrives, before the next is heard. */
  next<T>(read: (record: LogRecord) => T | undefined | false): Promise<T> {
    return new Promise((resolve) => {
      const stop = this.onRecord((record) => {
        const result = read(record);
        if (result === undefined || result === false) return;
        stop();
        resolve(result);
      });
    });
  }
}
