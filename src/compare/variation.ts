import { isUtf8 } from 'node:buffer';
import { NUMBER } from '../records/values';
import type { Pair } from './pair';
import { paired, unmatched, type Entry } from './match';
import type { Item } from './recording';

/** Splitting by it leaves the words at the odd places. */
const WORD = /([\w.:+-]+)/;
const VARIES = '<varies>';
/** A time that varies must still be this near, so that a change from tomorrow to next week shows. */
const NEAR_MS = 5 * 60_000;

/** The lines of one field that differ from run to run in the words at `places`, and are otherwise alike. */
interface Template {
  readonly places: readonly number[];
  /** By the line with those words taken out: the words that the two runs had. */
  readonly samples: Map<string, Pair<readonly string[]>>;
}

/**
 * What varies between two runs of one side. It hides single words, and only in lines that are otherwise the same and at
 * the same place in the flow, so that a random number cannot hide a change beside it.
 */
export class Variation {
  /** By place, field and number of words, and then by the places of the words that vary. */
  readonly #templates = new Map<string, Map<string, Template>>();
  /** The places and fields that have a template. */
  readonly #fields = new Set<string>();
  /** The lines that one item had in both runs are not hidden. One that went to another item is chance. */
  readonly #steady = new Set<string>();
  /** The places at which content has its lines in any order. */
  readonly #unordered = new Set<string>();
  readonly #ignored: Set<string>;

  constructor(runs: Pair<readonly Entry[]>, ignored: Set<string>) {
    this.#ignored = ignored;
    const odd = unmatched(runs);
    const pairs = paired(odd).filter((pair): pair is Pair<Entry> => !pair.includes(undefined));
    for (const [first, second] of pairs) {
      const others = textsOf(second.item);
      for (const [field, text] of textsOf(first.item)) this.#learn(first, field, text, others.get(field) ?? text);
    }
    const changed = new Set(odd[0]);
    const unchanged = runs[0].filter((entry) => !changed.has(entry)).map((entry) => [entry, entry] as const);
    for (const [first, second] of [...pairs, ...unchanged]) {
      const again = new Set(linesOf(second, this.#fields));
      for (const line of linesOf(first, this.#fields)) if (again.has(line)) this.#steady.add(line);
    }
  }

  get isEmpty(): boolean {
    return this.#templates.size + this.#unordered.size === 0;
  }

  hide(item: Item, place: string): Item {
    const hidden = (field: string, text: string): string => {
      if (!this.#fields.has(`${place} ${field}`) && !this.#unordered.has(place)) return text;
      const lines = text.split('\n').map((line) => this.#hideIn(`${place} ${field}`, line));
      return (field === 'content' && this.#unordered.has(place) ? lines.sort() : lines).join('\n');
    };
    const attributes =
      item.attributes &&
      Object.entries(item.attributes).map(([name, value]) => [name, hidden(`attribute ${name}`, value)]);
    return {
      ...item,
      name: hidden('name', item.name),
      attributes: attributes && (Object.fromEntries(attributes) as Record<string, string>),
      content: isText(item) ? Buffer.from(hidden('content', item.content.toString())) : item.content,
    };
  }

  /** As `hide`. Content that differs would still show the values of hidden attributes, which only distract a reader. */
  forReader(item: Item, place: string): Item {
    const hidden = this.hide(item, place);
    const values = Object.entries(item.attributes ?? {})
      .filter(([name, value]) => hidden.attributes![name] === VARIES && value.length > 3)
      .map(([, value]) => value);
    if (values.length === 0 || !isText(item)) return hidden;
    const words = hidden.content.toString().split(WORD);
    return { ...hidden, content: Buffer.from(words.map((word) => (values.includes(word) ? VARIES : word)).join('')) };
  }

  #learn({ place, raw }: Entry, field: string, first: string, second: string): void {
    const [lines, others] = [first.split('\n'), second.split('\n')];
    if (first === second || lines.length !== others.length) return;
    const note = (what: string): void => {
      if (raw.kind !== 'passed') this.#ignored.add(`${what}, which varies from run to run`);
    };
    const subject = raw.kind === 'request' ? field.replace(/^attribute/, 'header') : field;
    if (field === 'content' && lines.toSorted().join('\n') === others.toSorted().join('\n')) {
      this.#unordered.add(place);
      return note('the order of lines in some content');
    }
    // Words that have only moved are data, and hiding them would hide any change to them.
    if (first.split(WORD).sort().join() === second.split(WORD).sort().join()) return;
    for (const [index, line] of lines.entries()) {
      if (line === others[index]) continue;
      const [words, otherWords] = [line.split(WORD), others[index]!.split(WORD)];
      const places = [...words.keys()].filter((at) => words[at] !== otherWords[at]);
      if (places.length === 0 || words.length !== otherWords.length || places.some((at) => at % 2 === 0)) continue;
      this.#fields.add(`${place} ${field}`);
      const key = `${place} ${field} ${words.length}`;
      const templates = this.#templates.get(key) ?? new Map<string, Template>();
      const template = templates.get(places.join()) ?? { places, samples: new Map() };
      template.samples.set(without(words, places), [words, otherWords]);
      this.#templates.set(key, templates.set(places.join(), template));
      const name = /[a-z_][\w.-]*(?=\W*$)/i.exec(words.slice(0, places[0]).join('').slice(-80))?.[0];
      note(field !== 'content' ? subject : `${name ? `the word after "${name}"` : 'a word'} in some content`);
    }
  }

  #hideIn(field: string, line: string): string {
    if (this.#steady.has(`${field} ${line}`)) return line;
    const words = line.split(WORD);
    for (const { places, samples } of this.#templates.get(`${field} ${words.length}`)?.values() ?? []) {
      const rest = without(words, places);
      const sample = samples.get(rest);
      if (sample && places.every((at) => isLike(words[at]!, sample[0][at]!, sample[1][at]!))) return rest;
    }
    return line;
  }
}

function isText({ content, storedAs }: Item): boolean {
  return storedAs !== 'sha256' && isUtf8(content);
}

function textsOf(item: Item): Map<string, string> {
  return new Map([
    ['name', item.name],
    ...Object.entries(item.attributes ?? {}).map(([name, value]) => [`attribute ${name}`, value] as const),
    ...(isText(item) ? [['content', item.content.toString()] as const] : []),
  ]);
}

function linesOf({ item, place }: Entry, fields: ReadonlySet<string>): string[] {
  return [...textsOf(item)]
    .filter(([field]) => fields.has(`${place} ${field}`))
    .flatMap(([field, text]) => text.split('\n').map((line) => `${place} ${field} ${line}`));
}

function without(words: readonly string[], places: readonly number[]): string {
  const rest = [...words];
  for (const at of places) rest[at] = VARIES;
  return rest.join('');
}

/** Whether a word is of the kind that both runs had in its place. */
function isLike(word: string, first: string, second: string): boolean {
  if (Math.abs(timeOf(first) - timeOf(second)) <= NEAR_MS) return Math.abs(timeOf(word) - timeOf(first)) <= NEAR_MS;
  const isNumber = (text: string): boolean => NUMBER.test(text.replace(/^:/, ''));
  if (isNumber(first) && isNumber(second)) return isNumber(word);
  // In a word such as `batch_v2_57470`, the parts that both runs had are data.
  const [parts, firsts, seconds] = [word, first, second].map((text) => text.split(/[_.:+-]+/)) as [
    string[],
    string[],
    string[],
  ];
  if (firsts.length !== seconds.length) return firsts[0] !== seconds[0] || parts[0] === firsts[0];
  const letters = (text: string): string => text.replace(/\d+/g, '0');
  const isPartLike = (part: string, at: number): boolean => {
    const [one, other] = [firsts[at]!, seconds[at]!];
    if (one === other) return part === one;
    return /^[\da-f]+$/i.test(one + other) || letters(one) !== letters(other) || letters(part) === letters(one);
  };
  return parts.length === firsts.length && parts.every(isPartLike);
}

function timeOf(word: string): number {
  const text = word.replace(/^:/, '');
  if (/^\d{10}(\d{3})?$/.test(text)) return Number(text.padEnd(13, '0'));
  if (/^\d\d:\d\d:\d\d/.test(text)) return Date.parse(`1970-01-01T${text}`);
  return /^\d{4}-\d\d-\d\dT/.test(text) ? Date.parse(text) : NaN;
}
