import fc from 'fast-check';
import { TestkitError } from '../../common/errors';
import { JavaException } from './errors';
import { parseJson, stringifyJson } from './json';
import { compileJsonPath, PathNotFound } from './json-path';

const SEEDED = { seed: 8, numRuns: 500 };

test('keeps the order of keys and every digit of a whole number', () => {
  const text = '{"b":1,"2":123456789012345678901234567890,"__proto__":1.50,"1":1e10}';
  expect(stringifyJson(parseJson(text))).toBe('{"b":1,"2":123456789012345678901234567890,"__proto__":1.5,"1":1.0E10}');
});

test("stops at Jackson's limits", () => {
  expect(() => parseJson('['.repeat(100_000))).toThrow('at most 1000 levels');
  expect(() => parseJson('["abc"]', { maxStringLength: 2 })).toThrow(JavaException);
  expect(() => parseJson('1'.repeat(1001))).toThrow('a shorter number');
});

test('reads and writes any document as JSON.parse reads it', () => {
  fc.assert(
    fc.property(fc.jsonValue({ stringUnit: 'binary' }), (value) => {
      const text = JSON.stringify([value], undefined, 1);
      expect(JSON.parse(stringifyJson(parseJson(text)))).toEqual(JSON.parse(text));
    }),
    SEEDED,
  );
});

describe('a path', () => {
  const document = parseJson('{"items":[{"id":1,"tags":["a"]},{"id":2.5}]}');
  const read = (path: string) => stringifyJson(compileJsonPath(path).read(document));

  test('gives one value if it is definite, and otherwise a list', () => {
    expect([read('$.items[0].id'), read('$..id'), read('$.items[?(@.id > 2)].id'), read('$.items[*].nope')]).toEqual([
      '1',
      '[1,2.5]',
      '[2.5]',
      '[]',
    ]);
    expect(() => read('$.items[1].tags')).toThrow(PathNotFound);
  });

  test('of any text gives a result or an error of ours', () => {
    const unit = fc.constantFrom(...Array.from("$@.[]()*?:,'01-!= "), 'items', 'id', '[?(@', ')]', '&&');
    const outcomeOf = (path: string) => {
      try {
        return typeof read(`$.items${path}`);
      } catch (error) {
        return error instanceof TestkitError ? 'string' : error;
      }
    };
    fc.assert(
      fc.property(fc.string({ unit }), (path) => expect(outcomeOf(path)).toBe('string')),
      SEEDED,
    );
  });

  test.each([`$${'.a'.repeat(5000)}`, `$[?${'('.repeat(5000)}`])('%# is refused for its depth', (path) => {
    expect(() => compileJsonPath(path)).toThrow(expect.objectContaining({ code: 'UNSUPPORTED' }));
  });
});
