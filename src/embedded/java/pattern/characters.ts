import { excerpt, JavaException, refusal } from '../errors';
import { Scanner } from '../scanner';
import { complement, type Flags, propertySet, rangeSet, shorthandSet, singleSet } from './sets';

const MAX_NESTING = 200;
const CONTROLS: Readonly<Record<string, number>> = { a: 7, e: 27, f: 12, n: 10, r: 13, t: 9 };

/** Reads the parts of a pattern that stand for one character: literals, escapes and bracketed classes. */
export class CharacterReader extends Scanner {
  flags: Flags;
  readonly #pattern: string;
  #depth = 0;

  constructor(pattern: string, flags: Flags) {
    super(flags.includes('L') ? escapeAll(pattern) : expandQuotes(pattern));
    this.#pattern = pattern;
    this.flags = flags.includes('L') ? flags.replace('x', '') : flags;
  }

  fail(reason: string): never {
    throw new JavaException(`${excerpt(this.#pattern)} is not a valid regular expression: ${reason}`);
  }

  refuse(construct: string): never {
    throw refusal(`${construct} in the regular expression ${excerpt(this.#pattern)}`);
  }

  nested<T>(read: () => T): T {
    if (++this.#depth > MAX_NESTING) this.refuse(`more than ${MAX_NESTING} levels of nesting`);
    const result = read();
    this.#depth--;
    return result;
  }

  skipComments(): void {
    if (!this.flags.includes('x')) return;
    this.match(this.flags.includes('d') ? /(?:[ \t-\r]|#[^\n]*)*/y : /(?:[ \t-\r]|#[^\n\r\x85\u2028\u2029]*)*/y);
  }

  /** The JavaScript source of the next character or set. */
  readSet(): string {
    if (this.accept('[')) return this.nested(() => this.#readClass());
    return this.#readNamedSet() ?? singleSet(this.#readCodePoint(), this.flags);
  }

  #readClass(): string {
    const negated = this.accept('^');
    const operands: string[] = [''];
    for (let first = true; ; first = false) {
      this.skipComments();
      if (this.atEnd) this.fail('a character class is not closed');
      if (!first && this.accept(']')) break;
      if (this.flags.includes('x') && this.match(/&[\s#]/y)) this.refuse('a space after & in a class');
      if (this.accept('&&')) operands.push(this.sees('&') ? this.refuse('&&&') : '');
      else operands[operands.length - 1] += this.sees('[') ? this.readSet() : this.#readRange();
    }
    if (operands.includes('')) this.refuse('&& without a set on each side');
    const set = operands.length === 1 ? `[${operands[0]}]` : `[[${operands.join(']&&[')}]]`;
    return negated ? complement(set) : set;
  }

  #readRange(): string {
    if (this.sees('\\v-')) this.refuse('a range from \\v');
    const named = this.#readNamedSet();
    if (named) return named;
    const first = this.#readCodePoint();
    this.skipComments();
    if (!this.match(/-(?![[\]])/y)) return singleSet(first, this.flags);
    this.skipComments();
    const last = this.accept('\\v') ? 0x0b : this.#readCodePoint();
    if (last < first) this.fail('a character range runs backwards');
    return rangeSet(first, last, this.flags);
  }

  #readNamedSet(): string | undefined {
    const shorthand = this.match(/\\([dswhv])/iy);
    if (shorthand) return shorthandSet(shorthand[1]!, this.flags);
    const property = this.match(/\\([pP])(?:\{([^}]*)\}|([^{]))/y);
    if (!property) return undefined;
    const name = property[2] ?? property[3]!;
    const set = propertySet(name, this.flags);
    if (set) return property[1] === 'P' ? complement(set) : set;
    if (/^(Is|In|java)|[=\s]/.test(name) || this.flags.includes('U')) this.refuse(`the property ${property[0]}`);
    return this.fail(`there is no character property {${name}}`);
  }

  #readCodePoint(): number {
    const plain = this.match(/[^\\]/uy) ?? this.match(/\\([^a-zA-Z\d])/uy);
    if (plain) return this.#whole((plain[1] ?? plain[0]).codePointAt(0)!);
    const pair = this.match(/\\u([dD][89abAB][\da-fA-F]{2})\\u([dD][c-fC-F][\da-fA-F]{2})/y);
    if (pair) return String.fromCharCode(parseInt(pair[1]!, 16), parseInt(pair[2]!, 16)).codePointAt(0)!;
    const hex = this.match(/\\(?:x([\da-fA-F]{2})|x\{([\da-fA-F]+)\}|u([\da-fA-F]{4}))/y);
    if (hex) return this.#whole(parseInt(hex[1] ?? hex[2] ?? hex[3]!, 16));
    const octal = this.match(/\\0([0-3][0-7]{2}|[0-7]{1,2})/y);
    if (octal) return parseInt(octal[1]!, 8);
    const control = this.match(/\\(?:c([^])|([aefnrt]))/uy);
    if (control) return control[1] ? control[1].codePointAt(0)! ^ 64 : CONTROLS[control[2]!]!;
    if (this.sees('\\N{')) this.refuse('\\N{name}');
    return this.fail(`the escape ${excerpt(this.text.slice(this.position, this.position + 2))} is not valid here`);
  }

  #whole(codePoint: number): number {
    if (codePoint > 0x10ffff) this.fail('a code point is too large');
    if (codePoint >= 0xd800 && codePoint <= 0xdfff) this.refuse('half of a surrogate pair');
    return codePoint;
  }
}

/** A pattern that matches exactly `text`. */
export function escapeAll(text: string): string {
  return text.replace(/^\d|[^a-zA-Z\d\u0080-\uffff]/g, (character) =>
    /\d/.test(character) ? `\\x3${character}` : `\\${character}`,
  );
}

function expandQuotes(pattern: string): string {
  return pattern.replace(/\\Q([^]*?)(?:\\E|$)|\\[^]/g, (escape, quoted?: string) =>
    quoted === undefined ? escape : escapeAll(quoted),
  );
}
