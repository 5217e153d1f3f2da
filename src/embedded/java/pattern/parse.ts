import { INT_MAX } from '../numbers';
import { dotSet, lineEnd, lineStart, wordBoundary } from './anchors';
import { CharacterReader } from './characters';
import { VERTICAL_SPACE } from './sets';
import type { PatternNode } from './tree';

const EMPTY: PatternNode = { kind: 'sequence', items: [] };
const CRLF: PatternNode = {
  kind: 'sequence',
  items: ['\\r', '\\n'].map((source) => ({ kind: 'character', source })),
};
const LINE_BREAK: PatternNode = { kind: 'choice', items: [CRLF, { kind: 'character', source: VERTICAL_SPACE }] };

/** Reads the structure of a Java pattern: choices, groups, repeats and anchors. */
export class PatternParser extends CharacterReader {
  groupCount = 0;
  readonly groupNames = new Map<string, number>();

  parse(): PatternNode {
    const tree = this.#readChoice();
    if (!this.atEnd) this.fail('a ")" has no "("');
    return tree;
  }

  #readChoice(): PatternNode {
    const items = [this.#readSequence()];
    while (this.accept('|')) items.push(this.#readSequence());
    return items.length === 1 ? items[0]! : { kind: 'choice', items };
  }

  #readSequence(): PatternNode {
    const items: PatternNode[] = [];
    for (this.skipComments(); !this.atEnd && !this.sees('|') && !this.sees(')'); this.skipComments()) {
      const flags = this.match(/\(\?([idmsuxUc]*)(?:-([idmsuxUc]*))?\)/y);
      if (flags) this.#setFlags(flags);
      else items.push(this.#readRepeat(this.#readAtom()));
    }
    return items.length === 1 ? items[0]! : { kind: 'sequence', items };
  }

  #setFlags([, on = '', off = '']: RegExpExecArray): void {
    if (on.includes('c')) this.refuse('canonical equivalence');
    const removed = off.replace('U', 'Uu');
    this.flags = [...new Set(this.flags + on.replace('U', 'Uu'))].filter((flag) => !removed.includes(flag)).join('');
  }

  #readAtom(): PatternNode {
    if (this.accept('(')) return this.nested(() => this.#readGroup());
    if (this.sees('{')) return EMPTY;
    if (this.match(/[*+?]/y)) this.fail(`there is nothing for "${this.text[this.position - 1]}" to repeat`);
    if (this.accept('.')) return { kind: 'character', source: dotSet(this.flags) };
    if (this.accept('\\R')) return LINE_BREAK;
    const untranslatable = this.match(/\\[GX]|\\b\{g/y);
    if (untranslatable) this.refuse(untranslatable[0]);
    const anchor = this.match(/[$^]|\\[AzZbB]/y);
    if (anchor) return { kind: 'assertion', source: this.#anchor(anchor[0].at(-1)!) };
    return this.#readReference() ?? { kind: 'character', source: this.readSet() };
  }

  #anchor(symbol: string): string {
    if (symbol === 'A' || symbol === 'z') return symbol === 'A' ? '^' : '$';
    if (symbol === 'b' || symbol === 'B') return wordBoundary(this.flags, symbol === 'B');
    if (symbol === '^') return lineStart(this.flags);
    return lineEnd(symbol === 'Z' ? this.flags.replace('m', '') : this.flags);
  }

  #readReference(): PatternNode | undefined {
    const found = this.match(/\\([1-9])|\\k<([a-zA-Z][a-zA-Z\d]*)>/y);
    if (!found) return undefined;
    let number = found[1] ? Number(found[1]) : this.groupNames.get(found[2]!);
    if (number === undefined) this.fail(`there is no group named ${found[2]} before ${found[0]}`);
    if (found[1]) number = readGroupNumber(this, number, this.groupCount);
    if (this.flags.includes('i')) this.refuse('a back reference that ignores case');
    return { kind: 'reference', number };
  }

  #readGroup(): PatternNode {
    const outerFlags = this.flags;
    const wrap = this.#readGroupOpener();
    const body = this.#readChoice();
    if (!this.accept(')')) this.fail('a group is not closed');
    this.flags = outerFlags;
    return wrap(body);
  }

  #readGroupOpener(): (body: PatternNode) => PatternNode {
    if (this.flags.includes('x') && this.match(/\s+\?|\?[\w<-]*\s/y)) this.refuse('a space inside "(?"');
    const opener = this.match(/\?(<?[=!])/y)?.[1] as '=' | '!' | '<=' | '<!' | undefined;
    if (opener) return (body) => ({ kind: 'look', opener, body });
    if (this.accept('?>')) return (body) => ({ kind: 'atomic', body });
    const flags = this.match(/\?([idmsuxUc]*)(?:-([idmsuxUc]*))?:/y);
    if (flags) {
      this.#setFlags(flags);
      return (body) => ({ kind: 'sequence', items: [body] });
    }
    const number = ++this.groupCount;
    const name = this.match(/\?<([a-zA-Z][a-zA-Z\d]*)>/y)?.[1];
    if (name === undefined && this.sees('?')) this.fail('"(?" starts no known kind of group');
    if (name !== undefined && this.groupNames.has(name)) this.fail(`two groups are named ${name}`);
    if (name !== undefined) this.groupNames.set(name, number);
    return (body) => ({ kind: 'capture', number, body });
  }

  #readRepeat(atom: PatternNode): PatternNode {
    this.skipComments();
    const bounds = this.#readBounds();
    if (!bounds) return atom;
    this.skipComments();
    const possessive = this.accept('+');
    // Java never backtracks into a round of a possessive repeat, nor into a repeated `\R`.
    const body: PatternNode =
      (possessive && atom.kind !== 'character') || atom === LINE_BREAK ? { kind: 'atomic', body: atom } : atom;
    const repeat: PatternNode = { kind: 'repeat', body, ...bounds, lazy: !possessive && this.accept('?') };
    return possessive ? { kind: 'atomic', body: repeat } : repeat;
  }

  #readBounds(): { min: number; max: number } | undefined {
    const symbol = this.match(/[*+?]/y)?.[0];
    if (symbol) return { min: Number(symbol === '+'), max: symbol === '?' ? 1 : Infinity };
    if (!this.sees('{')) return undefined;
    if (this.flags.includes('x') && this.match(/\{\d[\d,]*[\s#]/y)) this.refuse('a space inside "{…}"');
    const [, least, comma, most] = this.match(/\{(\d+)(?:(,)(\d*))?\}/y) ?? this.fail('"{" starts no repeat count');
    const min = Number(least);
    const max = comma ? Number(most || Infinity) : min;
    if (max < min || Number(most || min) > INT_MAX) this.fail('a repeat count is out of range');
    return { min, max };
  }
}

/** Java reads further digits of a group's number for as long as such a group exists. */
export function readGroupNumber(scanner: { text: string; position: number }, first: number, count: number): number {
  let number = first;
  for (;;) {
    const longer = number * 10 + parseInt(scanner.text.charAt(scanner.position), 10);
    if (!(longer <= count)) return number;
    number = longer;
    scanner.position++;
  }
}
