import fc from 'fast-check';
import { parameterReferences, replaceParameterReferences } from './parameters';
import { parseDataSizeBytes, parseDurationMs } from './units';

const SEEDED = { seed: 7, numRuns: 300 };

test('references, quoted names and escapes', () => {
  expect(replaceParameterReferences("#{a} ##{b} ###{c} #{'d e'} #x", (name) => `<${name}>`)).toBe(
    '<a> #{b} #<c> <d e> #x',
  );
});

test('a value is never read as a reference or a replacement pattern', () => {
  fc.assert(
    fc.property(
      fc.string({ unit: fc.constantFrom('#', '{', '}', '$', '&', '1', 'a') }),
      (value) => replaceParameterReferences('#{p}', () => value) === value,
    ),
    SEEDED,
  );
});

test('text with no reference stays as it is', () => {
  fc.assert(
    fc.property(
      fc.string(),
      (text) =>
        text.includes('#{') ||
        (replaceParameterReferences(text, () => '?') === text && parameterReferences(text).length === 0),
    ),
    SEEDED,
  );
});

test('periods and sizes are read in any letter case and spacing', () => {
  const units = Object.entries({ millis: 1, sec: 1e3, Seconds: 1e3, MIN: 6e4, hrs: 36e5, day: 864e5 });
  fc.assert(
    fc.property(
      fc.nat(10_000),
      fc.constantFrom(...units),
      fc.constantFrom('', ' ', '  '),
      (amount, [unit, ms], gap) => parseDurationMs(`${amount}${gap}${unit}`) === amount * ms,
    ),
    SEEDED,
  );
  expect(['1.5 kb', '1GB', '7', '-1 B'].map(parseDataSizeBytes)).toEqual([1536, 2 ** 30, undefined, undefined]);
  expect(['', '5', 'sec', '5 fortnights'].map(parseDurationMs)).toEqual([undefined, undefined, undefined, undefined]);
});
