import type { Case, Properties, Suite } from '../harness/case';
import { AWKWARD, UTF_16 } from '../harness/samples';

const [SEARCH, VALUE] = ['Regular Expression', 'Replacement Value'];
const ENTIRE = { 'Evaluation Mode': 'Entire text' };
const attributes = { a: '$1 \\ é', dot: '.', word: 'ab', nested: '<${word}>', price: '5$', loop: '${loop}' };
const inputsOf = (contents: readonly (string | Buffer)[]) => contents.map((content) => ({ content, attributes }));

/** The same case line by line and on the entire text. */
function inBothModes(title: string, properties: Properties, contents: readonly (string | Buffer)[] = AWKWARD) {
  const inputs = inputsOf(contents);
  return {
    [`${title}, by line`]: { properties, inputs },
    [`${title}, entire`]: { properties: { ...properties, ...ENTIRE }, inputs },
  };
}

const strategy = (name: string, properties: Properties = {}) => ({ 'Replacement Strategy': name, ...properties });
const regex = (search: string, value: string): Case => ({
  properties: { [SEARCH]: search, [VALUE]: value },
  inputs: inputsOf(['ab 12 a.b\r\nAB 😀 $1\n', 'none']),
});
const SURROUND = strategy('Surround', { 'Text to Prepend': '<${word}', 'Text to Append': '${a}>' });
const LINE_MODES = ['First-Line', 'Last-Line', 'Except-First-Line', 'Except-Last-Line'];
const VARIABLES = [
  '${word} ${nested} ${missing} ${missing:-else} ${word:-else} ${word:toUpper()} ${fileSize}\n',
  '$${word} $$${word} ${price}${word} ${} ${${word}} $${open ${word\n} $${end',
];

export const ReplaceText: Suite = {
  type: 'ReplaceText',
  cases: {
    ...inBothModes('defaults', {}),
    ...inBothModes('a regular expression', { [SEARCH]: '([a-z]+) (\\S)', [VALUE]: '$2\\\\$1' }),
    ...inBothModes('anchors', { [SEARCH]: '^|$', [VALUE]: '|' }),
    ...inBothModes('dot star', { [SEARCH]: '.*', [VALUE]: '$0' }),
    ...inBothModes('erasing', { [VALUE]: '' }),
    ...inBothModes('literally', strategy('Literal Replace', { [SEARCH]: '${word} ', [VALUE]: '$& ${a}' })),
    ...inBothModes('always', strategy('Always Replace', { [VALUE]: '${a}$1' })),
    ...inBothModes('prepending', strategy('Prepend', { [VALUE]: '${a}' })),
    ...inBothModes('appending', strategy('Append', { [VALUE]: '${a}' })),
    ...inBothModes('surrounding', SURROUND),
    ...inBothModes('variables', strategy('Substitute Variables'), [...VARIABLES, ...AWKWARD]),
    ...inBothModes('Latin-1', { ...SURROUND, 'Text to Append': 'é😀', 'Character Set': 'ISO-8859-1' }),
    ...inBothModes('ASCII', { [SEARCH]: 'b', [VALUE]: 'é', 'Character Set': 'US-ASCII' }),
    ...inBothModes('UTF-16', { ...SURROUND, 'Character Set': 'UTF-16' }, [UTF_16, '']),
    ...inBothModes(
      'a small buffer',
      { [SEARCH]: '^x', [VALUE]: 'y', 'Maximum Buffer Size': '20 KB' },
      [16_383, 16_384, 20_480, 20_481].flatMap((size) =>
        ['', '\n', '\r', '\r\n'].map((end) => 'x'.repeat(size - end.length) + end),
      ),
    ),
    ...Object.fromEntries(
      LINE_MODES.map((mode) => [
        mode,
        {
          properties: { ...SURROUND, 'Line-by-Line Evaluation Mode': mode },
          inputs: inputsOf(['', '1', '1\n', '1\n2', '1\r2\r\n3\n']),
        },
      ]),
    ),
    'groups in expressions': regex('([a-z])(x)?', "${'$1':toUpper()}${'$2':isNull()}${'$0'}"),
    'an attribute in the pattern': regex('a${dot}b', '${word}'),
    'an attribute with a dollar and a backslash': regex('(a)b', '${a}'),
    'a missing group': regex('(a)(b)', '$1 $3 $21 $0'),
    'a dollar before a letter': regex('(a)b', '$1 $x \\n'),
    escapes: regex('(\\d)', '\\$1 \\n $1'),
    'an empty literal': {
      properties: strategy('Literal Replace', { [SEARCH]: '${none}', [VALUE]: '-', ...ENTIRE }),
      inputs: ['a😀'],
    },
  },
  throwing: {
    'a date that cannot be parsed': { properties: { [VALUE]: "${filename:toDate('yyyy')}" }, inputs: ['a'] },
    'an expression that fails': { properties: { [VALUE]: '${filename:hash(${filename})}' }, inputs: ['a'] },
    'several missing groups': { properties: { [SEARCH]: '(a)', [VALUE]: 'x $5 y $6' }, inputs: ['a'] },
    'a group where there are none': { properties: { [SEARCH]: 'a' }, inputs: ['a'] },
    'a trailing backslash': { properties: { [SEARCH]: 'a', [VALUE]: 'b\\' }, inputs: ['a'] },
    'a division by zero': { properties: { [VALUE]: '${literal(1):divide(0)}' }, inputs: ['a'] },
    'a variable that refers to itself': { properties: strategy('Substitute Variables'), inputs: inputsOf(['${loop}']) },
  },
  invalid: {
    'a bad pattern': { [SEARCH]: '(' },
    'an empty literal': strategy('Literal Replace', { [SEARCH]: '' }),
    'half a surround': strategy('Surround', { 'Text to Prepend': '<' }),
    'an unknown character set': { 'Character Set': 'no such set' },
    'a buffer without a unit': { 'Maximum Buffer Size': '1' },
  },
};
