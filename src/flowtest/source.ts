import { readFileSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { isAlias, isMap, isScalar, isSeq, type Node as YamlNode } from 'yaml';
import { codeOf, messageOf, TestkitError } from '../common/errors';
import { LIMITS, sizeLimit } from '../formats/read/limits';
import { composeYaml } from '../formats/read/yaml';

/** A value of a YAML file, and where it stands. A scalar is the text that was typed. */
export type Node = { readonly offset: number } & (
  | { readonly kind: 'scalar'; readonly text: string; readonly isPlain: boolean }
  | { readonly kind: 'list'; readonly items: readonly Node[] }
  | { readonly kind: 'map'; readonly entries: ReadonlyMap<string, { readonly key: Node; readonly value: Node }> }
);

/** What stands for a value that the user has yet to give. */
export const MISSING = 'FILL_ME_IN';

/** The text of one test file. It words each mistake with the file and the line. */
export class Source {
  /** The files that its tests depend on, itself included. */
  readonly uses = new Set<string>();
  readonly file: string;
  readonly #lineStarts = [0];
  #text = '';

  constructor(file: string) {
    this.file = file;
    this.uses.add(resolve(file));
  }

  parse(): Node {
    const text = (this.#text = this.#read());
    if (text.trim() === '') this.fail({ offset: 0 }, 'the file is empty');
    for (const { index } of text.matchAll(/\n/g)) this.#lineStarts.push(index + 1);
    const fail = (offset: number, reason: string): never => this.fail({ offset }, reason);
    const [document, second] = composeYaml(text, fail, 'this is not valid YAML');
    if (second?.contents && second.contents.range?.[0] !== second.contents.range?.[1])
      fail(second.range[0], 'a second document starts here. Put it in a file of its own');
    const missing: Node[] = [];
    const anchors = new Map<string, Node>();
    const convert = (node: YamlNode | null, near: number): Node => {
      if (isAlias(node)) return anchors.get(node.source)!;
      const made = this.#nodeOf(node, node?.range?.[0] ?? near, convert);
      if (node?.anchor) anchors.set(node.anchor, made);
      if (made.kind === 'scalar' && made.text === MISSING) missing.push(made);
      return made;
    };
    const root = convert(document!.contents, 0);
    if (missing.length === 0) return root;
    const lines = missing.map((node) => `${this.placeOf(node)}: replace ${MISSING} with a value.`);
    throw new TestkitError('BAD_ARGUMENT', lines.join('\n'));
  }

  lineOf({ offset }: Pick<Node, 'offset'>): number {
    let [low, high] = [0, this.#lineStarts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (this.#lineStarts[middle]! <= offset) low = middle;
      else high = middle;
    }
    return high;
  }

  /** As editors and terminals link it: `orders.flowtest.yaml:12`. */
  placeOf(node: Pick<Node, 'offset'>): string {
    return `${this.file}:${this.lineOf(node)}`;
  }

  fail(node: Pick<Node, 'offset'>, reason: string): never {
    const line = this.lineOf(node);
    const hint = /\u00a0/.test(this.#text.slice(this.#lineStarts[line - 1], this.#lineStarts[line]))
      ? ' This line has a no-break space, which YAML does not take for a space.'
      : '';
    throw new TestkitError('BAD_ARGUMENT', `${this.placeOf(node)}: ${reason}${/[.?]$/.test(reason) ? '' : '.'}${hint}`);
  }

  /** A path in the file is relative to the file, and may be spelled as on Windows. */
  pathOf(text: string): string {
    return resolve(dirname(this.file), text.replaceAll('\\', '/'));
  }

  #read(): string {
    let bytes: Buffer | undefined;
    try {
      if (statSync(this.file).size <= LIMITS.yamlBytes) bytes = readFileSync(this.file);
      if (bytes) return new TextDecoder('utf-8', { fatal: true }).decode(bytes).replace(/\r\n?/g, '\n');
    } catch (error) {
      const reason = codeOf(error) === 'ENOENT' ? 'there is no such file' : messageOf(error);
      this.fail({ offset: 0 }, bytes ? 'this is not UTF-8 text. Save it as UTF-8' : reason);
    }
    return this.fail({ offset: 0 }, `the file is over ${sizeLimit(LIMITS.yamlBytes)}. Give large content with "file"`);
  }

  #nodeOf(node: YamlNode | null, offset: number, convert: (node: YamlNode | null, near: number) => Node): Node {
    if (isSeq<YamlNode>(node)) return { offset, kind: 'list', items: node.items.map((item) => convert(item, offset)) };
    if (!isMap<YamlNode, YamlNode>(node)) {
      const scalar = isScalar(node) ? node : undefined;
      if (scalar?.tag && !scalar.tag.endsWith(':str'))
        this.fail({ offset }, 'a value that starts with "!" must be in quotes');
      const isPlain = scalar === undefined || (scalar.type === 'PLAIN' && !scalar.tag);
      return { offset, kind: 'scalar', text: scalar?.source ?? '', isPlain };
    }
    const entries = new Map<string, { key: Node; value: Node }>();
    for (const pair of node.items) {
      const key = convert(pair.key, offset);
      const value = convert(pair.value, key.offset);
      if (key.kind !== 'scalar') this.fail(key, 'a key must be text');
      if (key.text !== '<<' || !key.isPlain) entries.set(key.text, { key, value });
      else {
        for (const merged of value.kind === 'list' ? value.items : [value]) {
          if (merged.kind !== 'map') this.fail(key, 'a merge key (<<) must refer to a map');
          for (const [name, entry] of merged.entries) if (!entries.has(name)) entries.set(name, entry);
        }
      }
    }
    return { offset, kind: 'map', entries };
  }
}
