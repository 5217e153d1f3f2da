import type { Case, Suite } from '../harness/case';
import { AWKWARD, LATIN_1, UTF_16 } from '../harness/samples';

export const RouteOnContent: Suite = {
  type: 'RouteOnContent',
  cases: {
    'no rule': { inputs: ['a'] },
    'whole matches': { properties: { digit: 'ab \\d', any: '(?s)ab.*', empty: '' }, inputs: AWKWARD },
    'partial matches': {
      properties: {
        'Match Requirement': 'content must contain match',
        ab: '^ab',
        astral: '\\x{1F600}',
        bad: '\\uFFFD',
        end: 't$',
      },
      inputs: AWKWARD,
    },
    'an attribute is quoted in the pattern': {
      properties: { same: 'x?${text}' },
      inputs: ['a.c', 'abc', '$1\\E(', ''].flatMap((content) =>
        ['a.c', '$1\\E('].map((text) => ({ content, attributes: { text } })),
      ),
    },
    'a buffer that ends inside a character': {
      properties: { 'Content Buffer Size': '4 B', cut: 'caf\\uFFFD', four: '.{4}' },
      inputs: ['café', 'abcdef', 'ab'],
    },
    'Latin-1': { properties: { 'Character Set': 'ISO-8859-1', hit: '(?s)café.*' }, inputs: [LATIN_1, 'café'] },
    'UTF-16': { properties: { 'Character Set': 'UTF-16', hit: '(?s)café.*' }, inputs: [UTF_16, 'café'] },
  },
  invalid: {
    'a broken pattern': { rule: '(' },
    'a pattern that is broken without its attribute': { rule: '${text}+' },
    'an unknown character set': { 'Character Set': 'nope' },
    'a size without a unit': { 'Content Buffer Size': '12' },
  },
};

const LINES = [
  ...AWKWARD,
  'Ab 1\n ab 1 \naB\tz\r\nİ\nı\nSTRASSE\nstraße\n',
  { content: 'x $1\ny\n', attributes: { text: '$1' } },
];
const TRIMS = 'Ignore Leading/Trailing Whitespace';

function inEachManner(strategy: string, rules: Record<string, string>): Record<string, Case> {
  const properties = { 'Matching Strategy': strategy, ...rules };
  return {
    [strategy]: { properties, inputs: LINES },
    [`${strategy}, in any case and untrimmed`]: {
      properties: { ...properties, 'Ignore Case': true, [TRIMS]: false },
      inputs: LINES,
    },
  };
}

const TWO_RULES = { 'Matching Strategy': 'Contains', a: 'a', one: '1' };

export const RouteText: Suite = {
  type: 'RouteText',
  cases: {
    ...inEachManner('Starts With', { a: 'ab', b: 'i' }),
    ...inEachManner('Ends With', { a: '1', b: 'Z' }),
    ...inEachManner('Contains', { a: '😀', b: '${text:replaceNull("B")}' }),
    ...inEachManner('Equals', { a: 'ab 1', b: 'I', c: '${none}' }),
    ...inEachManner('Matches Regular Expression', { a: 'ab.\\w', b: '\\s', c: '\\r\\n|' }),
    ...inEachManner('Contains Regular Expression', { a: '\\d$', b: 'É|SS' }),
    ...inEachManner('Satisfies Expression', {
      a: '${lineNo:mod(2):equals(0)}',
      b: '${line:endsWith("\\n"):not()}',
      c: '${line:contains("$$")}',
    }),
    'all conditions': {
      properties: { ...TWO_RULES, 'Routing Strategy': "Route to 'matched' if line matches all conditions" },
      inputs: LINES,
    },
    'any condition': {
      properties: { ...TWO_RULES, 'Routing Strategy': "Route to 'matched' if lines matches any condition" },
      inputs: LINES,
    },
    groups: {
      properties: { ...TWO_RULES, 'Grouping Regular Expression': '(\\w+)(?: (\\d*))?.*' },
      inputs: ['a 1\nb 2\na 1 again\na\na \n-\nb 2', 'a x\na\n'],
    },
    'Latin-1': { properties: { ...TWO_RULES, 'Character Set': 'ISO-8859-1', b: 'Ü' }, inputs: [LATIN_1, 'Ü'] },
    'UTF-16': { properties: { ...TWO_RULES, 'Character Set': 'UTF-16' }, inputs: [UTF_16, 'odd'] },
  },
  throwing: {
    'an expression that fails on the second line': {
      properties: { 'Matching Strategy': 'Satisfies Expression', a: '${literal(1):divide(${lineNo:minus(2)}):lt(0)}' },
      inputs: ['a\nb\n'],
    },
  },
  invalid: {
    'no rule': { 'Matching Strategy': 'Equals' },
    'no strategy': { a: 'a' },
    'an empty rule': { 'Matching Strategy': 'Equals', a: '' },
    'a broken pattern': { 'Matching Strategy': 'Contains Regular Expression', a: '[' },
    'a pattern that is broken without its attribute': {
      'Matching Strategy': 'Matches Regular Expression',
      a: '${text}+',
    },
    'an expression that gives text': { 'Matching Strategy': 'Satisfies Expression', a: '${line:trim()}' },
    'plain text for an expression': { 'Matching Strategy': 'Satisfies Expression', a: 'true' },
    'grouping without a group': { ...TWO_RULES, 'Grouping Regular Expression': 'a' },
    'a word for a boolean': { ...TWO_RULES, [TRIMS]: 'yes' },
  },
};

const flagged = (flag: string, pattern: string, inputs: string[]): Case => ({
  properties: { [flag]: true, x: pattern },
  inputs,
});

export const ExtractText: Suite = {
  type: 'ExtractText',
  cases: {
    defaults: { properties: { word: '(\\w+) (\\S*)', whole: 'ab.*', all: '(?s)(.*)', none: '(q)?z' }, inputs: AWKWARD },
    'no rule': { inputs: ['a'] },
    'a pattern is not an expression': { properties: { x: '(a\\$\\{b\\})' }, inputs: ['a${b}'] },
    'without group 0': { properties: { 'Include Capture Group 0': false, x: '(a)|(b)' }, inputs: ['a', 'b', 'c'] },
    repeating: {
      properties: { 'Enable repeating capture group': true, pair: '(\\w)=(\\d*)', bare: '\\d', gap: '(x*)' },
      inputs: ['a=1 b= c=33 xx😀', ''],
    },
    'named groups': {
      properties: {
        'Enable named group support': true,
        'Maximum Capture Group Length': 2,
        x: '(?<key>\\w+)=(?<value2>\\d*)',
        y: 'q*',
      },
      inputs: ['abc=123 d=', 'd=', '-'],
    },
    'named groups, repeating': {
      properties: {
        'Enable named group support': true,
        'Enable repeating capture group': true,
        'Include Capture Group 0': false,
        x: '(?<key>\\w+)=(?<value>\\d*)',
      },
      inputs: ['abc=123 d= e=4'],
    },
    'short buffer and groups': {
      properties: { 'Maximum Buffer Size': '6 B', 'Maximum Capture Group Length': 3, x: '(.+)(.)' },
      inputs: ['abcdefgh', 'abcdeé'],
    },
    'Latin-1': { properties: { 'Character Set': 'ISO-8859-1', x: '(caf.+)' }, inputs: [LATIN_1, 'café'] },
    'UTF-16': { properties: { 'Character Set': 'UTF-16', x: '(.) ab' }, inputs: [UTF_16] },
    'any case': flagged('Enable Case-insensitive Matching', '(aé)', ['Aé', 'AÉ']),
    'any Unicode case': {
      properties: { 'Enable Case-insensitive Matching': true, 'Enable Unicode-aware Case Folding': true, x: '(aé)' },
      inputs: ['AÉ'],
    },
    comments: flagged('Permit Whitespace and Comments in Pattern', '(a b) # c', ['ab', 'a b']),
    dotall: flagged('Enable DOTALL Mode', '(a.+)', ['a\r\nb']),
    literal: flagged('Enable Literal Parsing of the Pattern', '(a.)', ['(a.)', 'ab']),
    multiline: flagged('Enable Multiline Mode', '^(b.*)$', ['a\r\nbc\r\nd']),
    'Unicode classes': flagged('Enable Unicode Predefined Character Classes', '(\\w+)', ['café٣']),
    'Unix lines': flagged('Enable Unix Lines Mode', '(a.*)', ['a\rb\nc']),
  },
  invalid: {
    'a broken pattern': { x: '(' },
    '41 groups': { x: '(a)'.repeat(41) },
    'no group, and no group 0': { 'Include Capture Group 0': false, x: 'a' },
    'an unnamed group among named ones': { 'Enable named group support': true, x: '(?<a>a)(b)' },
    'a buffer of 2 GB': { 'Maximum Buffer Size': '2 GB' },
    'a group length of 0': { 'Maximum Capture Group Length': 0 },
  },
};
