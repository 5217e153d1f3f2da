import { lineEnd, wordBoundary } from '../../../embedded/java/pattern/anchors';
import { PatternParser } from '../../../embedded/java/pattern/parse';
import { parseReplacement } from '../../../embedded/java/pattern/replacement';
import {
  lengthOf,
  nodesOf,
  type CharacterNode,
  type PatternNode,
  type RepeatNode,
} from '../../../embedded/java/pattern/tree';
import { refuse } from './refusal';

/**
 * The agent has two kinds of regular expression, both over bytes: C++'s `ecma` where it replaces text,
 * and `posix` everywhere else. Neither is Java's, and `posix` takes `\d` for the letter d.
 */
type Flavour = 'ecma' | 'posix';

const ASCII = Array.from({ length: 127 }, (_, index) => String.fromCharCode(index + 1));
const BEYOND_ASCII = ['é', 'Ж', '漢', '€', '٣', '😀'];

/** musl, the official image's C library, refuses a larger count in a `posix` repeat. */
const MAX_COUNT = 255;
/** The C library writes a counted repeat out, and the memory for optional copies grows with their square. */
const MAX_POSIX_COUNT = 2000;

const ASSERTIONS: ReadonlyMap<string, string> = new Map([
  ['^', '^'],
  ['$', '$'],
  [lineEnd(''), '$'],
  [wordBoundary('', false), '\\b'],
  [wordBoundary('', true), '\\B'],
]);

/** A Java pattern in the agent's syntax. Only `ecma` keeps the numbers of its groups. */
export function translatePattern(pattern: string, flavour: Flavour): string {
  const tree = new PatternParser(pattern, '').parse();
  if (flavour === 'posix') checkBoundaries(tree);
  // To match a whole text, the agent puts `^` and `$` around a pattern without grouping it.
  return tree.kind === 'choice' && flavour === 'posix' ? grouped(tree, flavour) : print(tree, flavour);
}

/** To musl both ends of a text are word boundaries. That is right only where a word character must stand beside one. */
function checkBoundaries(tree: PatternNode): void {
  const isWord = (node: PatternNode | undefined): boolean => {
    if (node?.kind === 'character') return !ASCII.some((each) => /\W/.test(each) && matcherOf(node)(each));
    if (node?.kind === 'capture' || node?.kind === 'repeat') return lengthOf(node)[0] > 0 && isWord(node.body);
    return node !== undefined && 'items' in node && node.items.length > 0 && node.items.every(isWord);
  };
  const nodes = nodesOf(tree);
  const safe = new Set(
    nodes.flatMap((node) =>
      node.kind === 'sequence'
        ? node.items.filter((_, at) => isWord(node.items[at - 1]) || isWord(node.items[at + 1]))
        : [],
    ),
  );
  if (
    nodes.some((node) => node.kind === 'assertion' && ASSERTIONS.get(node.source)?.startsWith('\\') && !safe.has(node))
  ) {
    lacks('word boundaries here, except beside a letter or digit');
  }
}

/** Java's replacement string for `pattern`, as C++ writes it. */
export function translateReplacement(replacement: string, pattern: string): string {
  const parser = new PatternParser(pattern, '');
  parser.parse();
  const reference = (group: number): string => (group === 0 ? '$&' : `$${String(group).padStart(2, '0')}`);
  return parseReplacement(replacement, parser.groupCount, parser.groupNames)
    .map((part) => (typeof part === 'string' ? part.replaceAll('$', '$$$$') : reference(part)))
    .join('');
}

/** Whether a match of this Java pattern may have a line break as its last character. */
export function mayEndInLineBreak(pattern: string): boolean {
  const isOptional = (node: PatternNode): boolean =>
    node.kind === 'assertion' || node.kind === 'look' || (node.kind === 'repeat' && node.min === 0);
  const visit = (node: PatternNode): boolean => {
    if (node.kind === 'character') return matcherOf(node)('\n');
    if (node.kind === 'choice') return node.items.some(visit);
    if (node.kind !== 'sequence') return 'body' in node && visit(node.body);
    const lastRequired = node.items.findLastIndex((item) => !isOptional(item));
    return node.items.slice(Math.max(0, lastRequired)).some(visit);
  };
  return visit(new PatternParser(pattern, '').parse());
}

export function literalPattern(text: string): string {
  return text.replace(/[\\^$.*+?()[{|]/g, '\\$&');
}

function print(node: PatternNode, flavour: Flavour): string {
  switch (node.kind) {
    case 'character':
      return character(node, flavour);
    case 'assertion':
      return ASSERTIONS.get(node.source) ?? lacks('multi-line mode');
    case 'sequence':
      return node.items.map((item) => (item.kind === 'choice' ? grouped : print)(item, flavour)).join('');
    case 'choice':
      return node.items.map((item) => print(item, flavour)).join('|');
    case 'capture':
      return `(${print(node.body, flavour)})`;
    case 'repeat':
      return repeat(node, flavour);
    case 'look':
      if (node.opener.startsWith('<')) return lacks('lookbehind');
      return flavour === 'ecma' ? `(?${node.opener}${print(node.body, flavour)})` : lacks('lookahead here');
    case 'reference':
      return flavour === 'ecma' ? `(?:\\${node.number})` : lacks('back references here');
    case 'atomic':
      return lacks('possessive repeats or atomic groups');
  }
}

function grouped(node: PatternNode, flavour: Flavour): string {
  return `(${flavour === 'ecma' ? '?:' : ''}${print(node, flavour)})`;
}

/** `posix` only ever says whether there is a match, and laziness does not change that. */
function repeat(node: RepeatNode, flavour: Flavour): string {
  const { body, min, max, lazy } = node;
  // musl takes an optional anchor for a required one.
  if (body.kind === 'assertion') return min === 0 ? '' : print(body, flavour);
  const count = max === Infinity ? min : max;
  if (flavour === 'posix' && count > MAX_COUNT) {
    if (count > MAX_POSIX_COUNT) lacks(`repeat counts above ${MAX_POSIX_COUNT} here`);
    const first = { ...node, min: Math.min(min, MAX_COUNT), max: MAX_COUNT };
    return repeat(first, flavour) + repeat({ ...node, min: min - first.min, max: max - MAX_COUNT }, flavour);
  }
  const printed = print(body, flavour);
  const isUnit = body.kind === 'capture' || (body.kind === 'character' && !/[^\0-\x7f]/.test(printed));
  const bounds = `{${min}${max === min ? '' : `,${max === Infinity ? '' : max}`}}`;
  const symbol = { '{0,}': '*', '{1,}': '+', '{0,1}': '?' }[bounds] ?? bounds;
  return (isUnit ? printed : grouped(body, flavour)) + symbol + (lazy && flavour === 'ecma' ? '?' : '');
}

function matcherOf({ source }: CharacterNode): (text: string) => boolean {
  const set = new RegExp(`^${source}$`, 'v');
  return (text) => set.test(text);
}

function character(node: CharacterNode, flavour: Flavour): string {
  const single = /^\\u\{([\da-f]+)\}$/.exec(node.source);
  if (single) return literalPattern(String.fromCodePoint(parseInt(single[1]!, 16)));
  const matches = matcherOf(node);
  const isNegated = BEYOND_ASCII.every(matches);
  const listsOthers = /\\u\{(?!(?:\w\w?|10ffff)\})|\\u\{[89a-f]\w\}|\\[pP]/.test(node.source);
  if (listsOthers || (!isNegated && BEYOND_ASCII.some(matches))) lacks('classes of characters beyond ASCII');
  const members = ASCII.filter((each) => matches(each) !== isNegated);
  if (members.length === 0) return !isNegated ? lacks('empty classes') : flavour === 'ecma' ? '[\\s\\S]' : '.';
  if (members.length === 1 && !isNegated) return literalPattern(members[0]!);
  return `[${isNegated ? '^' : ''}${bracketed(members.join(''), flavour)}]`;
}

/** Inside brackets `posix` has no escapes: `]` must come first, and `-` last. */
function bracketed(members: string, flavour: Flavour): string {
  const ranged = members
    .replace('0123456789', '0-9')
    .replace('ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'A-Z')
    .replace('abcdefghijklmnopqrstuvwxyz', 'a-z');
  const plain = ranged.replace(/0-9|A-Z|a-z|[[\]^-]/g, (found) => (found.length === 1 ? '' : found));
  const awkward = (characters: string): string[] => characters.split('').filter((each) => members.includes(each));
  if (flavour === 'ecma') return [plain.replace('\\', '\\\\'), ...awkward('[]^-')].join('\\');
  return members === '-^' ? members : [...awkward(']'), plain, ...awkward('[^-')].join('');
}

function lacks(what: string): never {
  return refuse(`MiNiFi C++'s regular expressions have no ${what}`);
}
