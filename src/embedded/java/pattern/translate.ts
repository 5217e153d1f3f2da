import { PatternParser } from './parse';
import { ANY, type Flags } from './sets';
import { childrenOf, lengthOf, nodesOf, type PatternNode, type RepeatNode } from './tree';

const MAX_SOURCE_LENGTH = 200_000;

/** Where a group of Java's went, and when JavaScript's value for it can differ from Java's. */
export interface TranslatedGroup {
  readonly index: number;
  readonly differs: 'never' | 'when-unset' | 'always';
}

/** What encloses a node. Java keeps a capture from an earlier round or a failed attempt; JavaScript clears it. */
interface FlowResources {
  readonly differs: TranslatedGroup['differs'];
  readonly inLoop: boolean;
  readonly isOptional: boolean;
  readonly isBehind?: boolean;
}

/** A Java pattern as the source of a JavaScript `RegExp` with the `v` flag. */
export class Translation {
  readonly source: string;
  readonly parser: PatternParser;
  readonly groups: TranslatedGroup[] = [{ index: 0, differs: 'never' }];
  /** The sets in look-behinds. Java steps back by UTF-16 units, so these must not meet an astral character. */
  readonly setsBehind: string[] = [];
  #captures = 0;
  readonly #unrestored = new Set<PatternNode>();
  /** The groups that are sure to have matched at this point. */
  #matched = new Set<number>();

  constructor(pattern: string, flags: Flags) {
    this.parser = new PatternParser(pattern, flags);
    this.source = this.#emit(this.parser.parse(), { differs: 'never', inLoop: false, isOptional: false });
    if (this.source.length > MAX_SOURCE_LENGTH) this.parser.refuse('so many parts');
    // Java's search may start inside a surrogate pair, where a dot matches the second half. That shows only after these.
    const guard = pattern.search(/\(\?<!|\\B|\(\?!(\^|\\[Ab])/);
    if (guard >= 0 && !pattern.startsWith('^') && /(?<!\\)\./.test(pattern.slice(guard))) this.setsBehind.push(ANY);
  }

  #emit(node: PatternNode, around: FlowResources): string {
    switch (node.kind) {
      case 'character':
      case 'assertion':
        return node.source;
      case 'sequence':
        return node.items.map((item) => this.#emit(item, around)).join('');
      case 'choice':
        return `(?:${node.items.map((item) => this.#emitOptional(item, around)).join('|')})`;
      case 'capture': {
        const differs = this.#unrestored.has(node) ? 'always' : around.differs;
        this.groups[node.number] = { index: ++this.#captures, differs };
        const body = this.#emit(node.body, around);
        if (differs !== 'always') this.#matched.add(node.number);
        return `(${body})`;
      }
      case 'atomic': {
        const index = ++this.#captures;
        return `(?=(${this.#emit(node.body, doubting(around, 'when-unset', around.isOptional))}))(?:\\${index})`;
      }
      case 'reference':
        if (!this.#matched.has(node.number))
          this.parser.refuse('a back reference to a group that may not have matched');
        return `(?:\\${this.groups[node.number]!.index})`;
      case 'look':
        return `(?${node.opener}${this.#emitLook(node.opener, node.body, around)})`;
      case 'repeat':
        return this.#emitRepeat(node, around);
    }
  }

  #emitOptional(node: PatternNode, around: FlowResources, inLoop = around.inLoop): string {
    const matched = new Set(this.#matched);
    const source = this.#emit(node, { ...doubting(around, 'when-unset', inLoop), isOptional: true });
    this.#matched = matched;
    return source;
  }

  #emitLook(opener: string, body: PatternNode, around: FlowResources): string {
    const [min, max] = lengthOf(body);
    const isBehind = opener.startsWith('<');
    if (isBehind) this.#checkBehind(body, max);
    const inside = doubting(around, 'always', opener.endsWith('!') || around.isOptional || (isBehind && min !== max));
    // Java keeps what a look-around captured even from an attempt at an earlier position.
    return this.#emit(body, { ...inside, inLoop: true, isBehind: isBehind || around.isBehind });
  }

  #checkBehind(body: PatternNode, maxLength: number): void {
    const isGreedyRun = (node: PatternNode): boolean =>
      node.kind === 'repeat' && node.body.kind === 'character' && !node.lazy && node.min <= 1;
    const rest = (body.kind === 'sequence' ? body.items : [body]).filter((node) => node.kind !== 'character');
    if (maxLength === Infinity && !(rest.length === 1 && isGreedyRun(rest[0]!))) {
      this.parser.refuse('a look-behind of unbounded length');
    }
    for (const node of nodesOf(body)) {
      if (node.kind === 'character') this.setsBehind.push(node.source);
      const repeatsGroup = node.kind === 'repeat' && node.max > 1 && node.body.kind !== 'character';
      if (repeatsGroup || node.kind === 'atomic') this.parser.refuse('a repeated or atomic group in a look-behind');
    }
  }

  /** `set*` for megabytes of text. V8's stack holds an entry for each round of a loop, so rounds go in atomic blocks. */
  #emitRun(set: string): string {
    const index = ++this.#captures;
    return `(?:(?=(${set}{1000}))\\${index})*${set}{0,999}`;
  }

  #emitRepeat({ body, min, max, lazy }: RepeatNode, around: FlowResources): string {
    const isLongRun = body.kind === 'character' && body.source.includes(ANY) && min <= 1 && max === Infinity;
    if (isLongRun && !lazy && !around.isBehind) return body.source.repeat(min) + this.#emitRun(body.source);
    const [shortest, longest] = lengthOf(body);
    // Java loops over a body of fixed length by a shortcut, which does not restore the groups inside when it backs off.
    if (max > 1 && shortest === longest && (min < max || around.isOptional || around.inLoop)) {
      for (const node of nodesOf(body)) if (node !== body || around.inLoop) this.#unrestored.add(node);
    }
    // JavaScript rejects a round that matches nothing, where Java takes it and leaves the loop.
    const mayBeEmpty = shortest === 0;
    if (mayBeEmpty && max > 1 && !triesEmptyLast(body)) this.parser.refuse('a repeated group that prefers to be empty');
    const inside = { ...doubting(around, 'always', mayBeEmpty && max > 1), inLoop: around.inLoop || max > 1 };
    const source = min === 0 ? this.#emitOptional(body, inside, around.inLoop) : this.#emit(body, inside);
    if (mayBeEmpty && min === 0 && max === 1) return lazy ? `(?:|${source})` : `(?:${source}|)`;
    return `(?:${source}){${min},${max === Infinity ? '' : max}}${lazy ? '?' : ''}`;
  }
}

function doubting(around: FlowResources, differs: FlowResources['differs'], when: boolean): FlowResources {
  return when && around.differs !== 'always' ? { ...around, differs } : around;
}

function triesEmptyLast(node: PatternNode): boolean {
  if (lengthOf(node)[0] > 0 || node.kind === 'look') return true;
  if (node.kind === 'repeat' && node.lazy) return false;
  if (node.kind === 'choice' && node.items.slice(0, -1).some((item) => lengthOf(item)[0] === 0)) return false;
  return childrenOf(node).every(triesEmptyLast);
}
