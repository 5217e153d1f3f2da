import { readSync } from 'node:fs';
import { UTF_8 } from '../../java/charsets';
import type { JavaRegex } from '../../java/regex';
import { byteLinesOf } from '../streams';

const CHUNK_BYTES = 64 * 1024;

/** Reads an open file from `start`, leaving it open. */
export async function* bytesAt(fd: number, start: number, end = Infinity): AsyncIterable<Buffer> {
  for (let position = start; position < end;) {
    const buffer = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, end - position));
    const length = readSync(fd, buffer, 0, buffer.length, position);
    if (length === 0) return;
    position += length;
    yield buffer.subarray(0, length);
  }
}

/** How TailFile keeps the lines of one message together. */
export interface MessageRule {
  /** Matches at the start of a message's first line. */
  readonly start: JavaRegex;
  readonly maxBytes: number;
}

/** One pass over what a file has gained. Texts here have one character for each byte. */
export class TailReader {
  /** The bytes of the finished lines that it has read. */
  lineBytes = 0;
  /** The last message, which may not be complete. */
  held = '';
  readonly #rule: MessageRule | undefined;

  constructor(rule: MessageRule | undefined) {
    this.#rule = rule;
  }

  /** Gives out finished lines or messages, and the rest too if the file `isFinished`. */
  async *read(chunks: AsyncIterable<Buffer>, isFinished: boolean): AsyncIterable<Buffer> {
    let open = '';
    for await (const lines of byteLinesOf(chunks)) {
      let output = '';
      for (const line of lines) {
        // A carriage return ends a line only once something other than a line ending follows.
        if (open !== '' && !line.startsWith('\r')) [output, open] = [output + this.#take(open), ''];
        open += line;
        if (line.endsWith('\n')) [output, open] = [output + this.#take(open), ''];
      }
      yield Buffer.from(output, 'latin1');
    }
    // With a Line Start Pattern, NiFi drops an unfinished last line.
    if (isFinished) yield Buffer.from(this.#rule ? this.held : open, 'latin1');
  }

  #take(line: string): string {
    this.lineBytes += line.length;
    if (!this.#rule) return line;
    // With a Line Start Pattern, NiFi drops empty lines too.
    if (line === '\n') return '';
    const text = UTF_8.decode(Buffer.from(line.endsWith('\n') ? line.slice(0, -1) : line, 'latin1'));
    const isNext = this.#rule.start.find(text)?.start === 0 || this.held.length >= this.#rule.maxBytes;
    const output = isNext ? this.held : '';
    this.held = `${isNext ? '' : this.held}${Buffer.from(text).toString('latin1')}\n`;
    return output;
  }
}
