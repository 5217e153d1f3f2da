import fc from 'fast-check';
import { TestkitError } from '../../common/errors';
import { JavaException } from '../java/errors';
import { compileExpression, substituteParameters, validateExpression } from '.';

const SEEDED = { seed: 8, numRuns: 500 };
const refused = expect.objectContaining({ code: 'UNSUPPORTED' });

const evaluate = (text: string, attributes: Record<string, string> = {}) =>
  compileExpression(text).evaluate({ attributes });

test.each([
  ['${name:toUpper():append("!")} and ${missing}.', 'ADA! and .'],
  ['${big:plus(1)}', '-9223372036854775808'],
  ['${literal(10):divide(4)} ${literal(10):divide(4.0)} ${literal(1):multiply(1e10)}', '2 2.5 1.0E10'],
  ['$${name} $$${name}', '${name} $Ada'],
  ["${allDelineatedValues('1,2,,3', ','):isEmpty():not():count()}", '3'],
  ["${literal(0):toNumber():format('EEE d MMM yyyy HH:mm', 'Asia/Tokyo')}", 'Thu 1 Jan 1970 09:00'],
  ['${constructor}${__proto__}', ''],
])('%s gives %j', (text, expected) => {
  expect(evaluate(text, { name: 'Ada', big: '9223372036854775807' })).toBe(expected);
});

test("looks a name up in the processor's values, the FlowFile, its attributes and then the environment", () => {
  const scope = {
    extra: { a: 'extra' },
    flowFile: { id: 1, size: 7, entryDate: 0, lineageStartDate: 0 },
    attributes: { a: 'attribute', b: 'attribute', fileSize: 'attribute' },
    env: { b: 'env', c: 'env' },
  };
  expect(compileExpression('${a} ${fileSize} ${b} ${c}').evaluate(scope)).toBe('extra 7 attribute env');
});

test('takes the default time zone from the clock, and never from the machine', () => {
  const hour = compileExpression("${literal(0):format('HH z')}");
  expect(hour.evaluate()).toBe('00 UTC');
  expect(
    compileExpression("${literal(0):format('HH')}").evaluate({ clock: { now: () => 0, timeZone: 'Asia/Tokyo' } }),
  ).toBe('09');
});

test('decorates results, and not the text around them', () => {
  expect(compileExpression('a${b}').evaluate({ attributes: { b: 'b' } }, (value) => `<${value}>`)).toBe('a<b>');
});

describe('parameters', () => {
  const parameters = (name: string) => ({ open: { value: '${a}' }, secret: { value: 's', sensitive: true } })[name];

  test('outside an expression are substituted, and inside one are read as data', () => {
    const text = substituteParameters('#{open} ${#{open}:append("")}', parameters, { expressions: true })!;
    expect(compileExpression(text).evaluate({ attributes: { a: 'A' }, parameters })).toBe('A ${a}');
  });

  test('that are sensitive are hidden from expressions, and all are hidden from evaluateELString', () => {
    const scope = { attributes: { a: '[#{open}${#{open}}]' }, parameters };
    expect(compileExpression('${#{secret}}${a:evaluateELString()}').evaluate(scope)).toBe('[]');
  });

  test('without a value leave a property unset', () => {
    expect(substituteParameters('#{unset}', parameters, { expressions: false })).toBeUndefined();
    expect(substituteParameters('##{unset}', parameters, { expressions: false })).toBe('#{unset}');
  });
});

describe('messages', () => {
  test.each([
    ['${a:toUper()}', 'there is no function toUper(). Did you mean "toUpper"?'],
    ['${count}', "write 'count' in quotes"],
    ['${a:substring()}', 'substring() takes 1 to 2 arguments, not 0'],
    ['${a b}', 'expected "}" at character 5'],
    ["${a:matches('[')}", 'a character class is not closed'],
  ])('say why %s is invalid', (text, reason) => {
    expect(validateExpression(text)).toContain(reason);
    expect(compileExpression(text).problem).toContain(reason);
  });

  test('say why an expression is no condition', () => {
    expect(validateExpression('${a:isEmpty()}', 'BOOLEAN')).toBeUndefined();
    expect(validateExpression('${a}', 'BOOLEAN')).toContain('gives a STRING');
    expect(validateExpression('${a:isEmpty()} ', 'BOOLEAN')).toContain('nothing around it');
  });

  test('name the expression that failed', () => {
    expect(() => evaluate('${a:divide(0)}', { a: '1' })).toThrow('Cannot evaluate "${a:divide(0)}"');
    expect(() => evaluate('${a:divide(0)}', { a: '1' })).toThrow(JavaException);
  });
});

describe('refuses', () => {
  test.each([
    ["${a:replaceAll('\\\\X', '')}"],
    ["${a:format('B')}"],
    ["${a:toInstant('YYYY-ww', 'UTC')}"],
    ["${a:jsonPath('$.concat($.a)')}"],
    ['${'.repeat(5000) + 'a' + '}'.repeat(5000)],
    ['${a' + ':trim()'.repeat(5000) + '}'],
    ['${a:append('.repeat(5000) + '1' + ')}'.repeat(5000)],
  ])('expression %# when it is compiled', (text) => {
    expect(() => compileExpression(text)).toThrow(refused);
  });

  test.each(['${a:evaluateELString()}', '${a:repeat(2000000000)}', "${literal(2.5):math('log')}"])(
    '%s when it runs',
    (text) => {
      expect(() => evaluate(text, { a: '${a:evaluateELString()}' })).toThrow(refused);
    },
  );
});

describe('for any input', () => {
  const pieces = [
    '${',
    '}',
    '$',
    "'",
    '"',
    '\\',
    ':',
    '(',
    ')',
    ',',
    '#{',
    '#',
    ' ',
    '\n',
    'a',
    '1',
    'trim',
    'append',
    'literal',
    '😀',
  ];
  const soup = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 20 });

  test('the parser gives a result or an error of its own', () => {
    const outcomeOf = (text: string) => {
      try {
        return typeof evaluate(`\${a:append(${text})}${text}`);
      } catch (error) {
        return error instanceof TestkitError ? 'string' : error;
      }
    };
    fc.assert(
      fc.property(soup, (text) => expect(outcomeOf(text)).toBe('string')),
      SEEDED,
    );
  });

  test('a value is data, never an expression', () => {
    const expression = compileExpression("${a}|${b:replace('x', ${a})}|${literal('<${a}>')}");
    fc.assert(
      fc.property(soup, (a) => expect(expression.evaluate({ attributes: { a, b: 'x' } })).toBe(`${a}|${a}|<${a}>`)),
      SEEDED,
    );
  });

  test('space and comments between tokens change nothing', () => {
    const tokens = ['a', ':', 'substring', '(', '1', ',', '3', ')', ':', 'append', '(', "'!'", ')', '}'];
    const gaps = fc.array(fc.constantFrom('', ' ', '\r\n', '\t', ' # note\n'), { minLength: 14, maxLength: 14 });
    fc.assert(
      fc.property(gaps, (gap) => {
        expect(evaluate('${' + tokens.map((token, index) => gap[index] + token).join(''), { a: 'abcd' })).toBe('bc!');
      }),
      SEEDED,
    );
  });

  test.each([
    'escapeJson():unescapeJson',
    'escapeHtml4():unescapeHtml4',
    'urlEncode():urlDecode',
    'base64Encode():base64Decode',
  ])('%s() gives the text back', (calls) => {
    const expression = compileExpression(`\${a:${calls}()}`);
    fc.assert(
      fc.property(fc.string({ unit: 'binary' }), (a) => expect(expression.evaluate({ attributes: { a } })).toBe(a)),
      SEEDED,
    );
  });
});
