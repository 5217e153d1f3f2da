import { JavaException } from '../java/errors';
import { endingLength } from './lines';

/** Where SplitText cuts. It counts bytes, and never decodes. */

export interface SplitRules {
  /** Zero for no limit. */
  readonly maxLines: number;
  readonly maxBytes: number;
  readonly headerLines: number;
  readonly headerMarker: string | undefined;
}

export interface Piece {
  offset: number;
  size: number;
  lines: number;
  /** The bytes that go when trailing newlines are removed. */
  trailing: number;
}

export interface SplitPlan {
  readonly header: Piece | undefined;
  readonly pieces: readonly Piece[];
}

/** Takes lines one by one. Throws a `JavaException` for a header that is too short or too large. */
export class SplitPlanner {
  readonly #rules: SplitRules;
  readonly #header: Piece = { offset: 0, size: 0, lines: 0, trailing: 0 };
  readonly #pieces: Piece[] = [];
  #isInHeader: boolean;
  #open: Piece = { ...this.#header };
  #blankLines = 0;
  #lastEnding = 0;

  constructor(rules: SplitRules) {
    this.#rules = rules;
    this.#isInHeader = rules.headerLines > 0 || rules.headerMarker !== undefined;
  }

  /** `line` has one character for each byte, and so has the marker. */
  add(line: string): void {
    const { maxLines, maxBytes } = this.#rules;
    const ending = endingLength(line);
    if (this.#isInHeader) return this.#addToHeader(line, ending);
    // NiFi trims by the ending of the last line that it has looked at, even if that goes into the next piece.
    this.#lastEnding = ending;
    if (this.#header.size + this.#open.size + line.length > maxBytes) {
      const isAlone = this.#open.size === 0;
      if (!isAlone) this.#close();
      this.#grow(line);
      if (isAlone) this.#close();
      return;
    }
    const isBlank = line.length === ending;
    this.#open.trailing = isBlank ? this.#open.trailing + ending : 0;
    this.#blankLines += Number(isBlank);
    this.#grow(line);
    if (maxLines > 0 && this.#open.lines >= maxLines) this.#close();
  }

  finish(): SplitPlan {
    const { lines } = this.#header;
    if (lines > 0 && lines < this.#rules.headerLines) {
      throw new JavaException(`it has ${lines} of the ${this.#rules.headerLines} header lines`);
    }
    if (this.#open.lines > 0) this.#close();
    return { header: lines > 0 ? this.#header : undefined, pieces: this.#pieces };
  }

  #addToHeader(line: string, ending: number): void {
    const { headerLines, headerMarker = '', maxBytes } = this.#rules;
    const header = this.#header;
    header.trailing = ending;
    if (headerLines === 0 && !line.startsWith(headerMarker)) {
      this.#isInHeader = false;
      // With no header before it, NiFi forgets that it has read this line, and every later cut comes that much early.
      if (header.lines > 0) this.#grow(line);
      return;
    }
    if (header.size + line.length > maxBytes) throw new JavaException('its header exceeds the Maximum Fragment Size');
    this.#open.offset = header.size += line.length;
    this.#isInHeader = ++header.lines !== headerLines;
  }

  #grow(line: string): void {
    this.#open.size += line.length;
    this.#open.lines++;
  }

  #close(): void {
    const piece = this.#open;
    if (piece.size - piece.trailing >= this.#lastEnding) piece.trailing += this.#lastEnding;
    piece.lines -= this.#blankLines;
    this.#pieces.push(piece);
    this.#open = { offset: piece.offset + piece.size, size: 0, lines: 0, trailing: 0 };
    this.#blankLines = this.#lastEnding = 0;
  }
}
