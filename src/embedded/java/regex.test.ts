import fc from 'fast-check';
import { TestkitError } from '../../common/errors';
import { JavaException } from './errors';
import { escapeAll } from './pattern/characters';
import { compileJavaRegex, quoteReplacement } from './regex';

const SEEDED = { seed: 8, numRuns: 1000 };
const refused = expect.objectContaining({ code: 'UNSUPPORTED' });

test.each([
  ['a$', 'a\r\n', '<a>\r\n'],
  ['(?m)^', 'a\r\nb\n', '<>a\r\n<>b\n'],
  ['(?i)é|k', 'ÉK\u212a', 'É<K>\u212a'],
  ['a(?i:b)c', 'aBc aBC', '<aBc> aBC'],
  ['a*+a|b', 'aab', 'aa<b>'],
  ['[a-z&&[^aeiou]]+', 'string', '<str>i<ng>'],
  ['\\s', '\u00a0 ', '\u00a0< >'],
  ['\\Q.*\\E+', 'a.**', 'a<.**>'],
  ['', '😀', '<>\ud83d<>\ude00<>'],
])('%s finds in %j what Java does', (pattern, text, marked) => {
  expect(compileJavaRegex(pattern).replaceAll(text, '<$0>')).toBe(marked);
});

test('numbers groups as Java does, whatever the translation adds', () => {
  const regex = compileJavaRegex('(?>a+)(?<digit>\\d)b?+(x)?');
  const match = regex.find('-aa1b')!;
  expect([match.start, match.end, match.group('digit'), match.group(2), regex.groupCount]).toEqual([
    1,
    5,
    '1',
    undefined,
    2,
  ]);
  expect(regex.replaceFirst('a1 a2', '${digit}$10\\$')).toBe('110$ a2');
});

test('takes flags as options', () => {
  expect(
    compileJavaRegex('a . b # note', { comments: true, dotAll: true, caseInsensitive: true }).matches('A\nB'),
  ).toBe(true);
  expect(compileJavaRegex('a.b', { literal: true }).matches('axb')).toBe(false);
});

test("runs ReplaceText's default pattern over 20 million characters", () => {
  const text = `😀${'text €\r\n'.repeat(2_500_000)}`;
  expect(compileJavaRegex('(?s)(^.*$)').find(text)?.end).toBe(text.length);
});

test('splits as String.split does', () => {
  const comma = compileJavaRegex(',');
  expect([comma.split(',a,,'), comma.split('a,,', -1), comma.split('a,b,c', 2), comma.split('')]).toEqual([
    ['', 'a'],
    ['a', '', ''],
    ['a', 'b,c'],
    [''],
  ]);
});

test.each(['(', '[a', '*', 'a{', '\\y', '(?P<n>a)'])('%s is a syntax error', (pattern) => {
  expect(() => compileJavaRegex(pattern)).toThrow(JavaException);
});

test.each(['\\G', '(a)?\\1', '(?i)(a)\\1', '(|a)*', '(?<=(ab)+)c', '('.repeat(5000), 'a'.repeat(40_000)])(
  'pattern %# is refused',
  (pattern) => expect(() => compileJavaRegex(pattern)).toThrow(refused),
);

test('refuses only the reading of a group that Java would keep from an earlier round', () => {
  const match = compileJavaRegex('(?:(a)|b)+').find('ab')!;
  expect(match.group(0)).toBe('ab');
  expect(() => match.group(1)).toThrow(refused);
});

test('any pattern translates to a valid RegExp, or gets an error of ours', () => {
  const unit = fc.constantFrom(...Array.from('ab1()[]{}^$|*+?.\\-&,<=!:>ipQE #😀'), '(?', '(?x)', '(?iu)');
  const outcomeOf = (pattern: string) => {
    try {
      return typeof compileJavaRegex(pattern).matches('ab1');
    } catch (error) {
      return error instanceof TestkitError ? 'boolean' : error;
    }
  };
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 10 }), (pattern) => expect(outcomeOf(pattern)).toBe('boolean')),
    SEEDED,
  );
});

test('quoted text is literal, as a pattern and as a replacement', () => {
  const text = fc.string({
    unit: fc.oneof(fc.constantFrom('$', '\\', '1', '\n', '😀'), fc.string({ maxLength: 1 })),
    minLength: 1,
  });
  fc.assert(
    fc.property(text, text, (search, replacement) => {
      expect(compileJavaRegex(`^${escapeAll(search)}`).replaceFirst(search, quoteReplacement(replacement))).toBe(
        replacement,
      );
    }),
    SEEDED,
  );
});
