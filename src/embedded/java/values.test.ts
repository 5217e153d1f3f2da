import fc from 'fast-check';
import { charsetFor } from './charsets';
import { compileDatePattern, zoneOf } from './dates';
import { JavaException } from './errors';
import { formatDouble, LONG_MAX, LONG_MIN, parseDouble, parseLong } from './numbers';

const SEEDED = { seed: 8, numRuns: 300 };

describe('numbers', () => {
  test('print as in Java', () => {
    expect([100, 1e7, 0.00012, -0, 5e-324].map(formatDouble)).toEqual(['100.0', '1.0E7', '1.2E-4', '-0.0', '4.9E-324']);
  });

  test('are read back exactly', () => {
    const longs = fc.bigInt({ min: LONG_MIN, max: LONG_MAX });
    fc.assert(
      fc.property(fc.double(), longs, fc.integer({ min: 2, max: 36 }), (double, long, radix) => {
        expect([parseDouble(formatDouble(double)), parseLong(long.toString(radix), radix)]).toEqual([double, long]);
      }),
      SEEDED,
    );
    expect(() => parseLong(String(LONG_MAX + 1n))).toThrow(JavaException);
  });
});

describe('character sets', () => {
  test.each([
    ['UTF-8', '41eda08042', 'A\ufffdB'],
    ['UTF-16', 'fffe4100', 'A'],
    ['UTF-16BE', 'feffd8000041', '\ufeff\ufffd'],
    ['windows-1252', '8081', '€\ufffd'],
    ['US-ASCII', '41e9', 'A\ufffd'],
  ])('%s decodes %s as Java does', (name, hex, text) => {
    expect(charsetFor(name).decode(Buffer.from(hex, 'hex'))).toBe(text);
  });

  test('encode what they cannot hold as one question mark', () => {
    expect(charsetFor('ISO-8859-1').encode('é😀').toString('hex')).toBe('e93f');
    expect(charsetFor('utf8').encode('\ud800').toString()).toBe('?');
  });

  test('that Java lacks are invalid, and those that only Java has are refused', () => {
    expect(() => charsetFor('Klingon')).toThrow(JavaException);
    expect(() => charsetFor('Shift_JIS')).toThrow(expect.objectContaining({ code: 'UNSUPPORTED' }));
  });
});

test('a printed date parses to the same instant, in any zone', () => {
  const patterns = fc.constantFrom('uuuuMMddHHmmssSSSXXXXX', "EEE, d MMMM y h:mm:ss.SSS a 'at' ZZZZZ");
  const zones = fc.constantFrom('UTC', 'America/New_York', 'Australia/Lord_Howe', '-03:30');
  fc.assert(
    fc.property(patterns, zones, fc.bigInt({ min: -(2n ** 42n), max: 2n ** 44n }), (text, zone, millis) => {
      const [pattern, instant] = [compileDatePattern(text), millis * 1_000_000n];
      expect(pattern.parse(pattern.format(instant, zoneOf(zone)), zoneOf('UTC'))).toBe(instant);
    }),
    SEEDED,
  );
});
