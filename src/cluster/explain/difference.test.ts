import fc from 'fast-check';
import { describeDifference, diffLines, firstDifference } from './difference';

const pair = (expected, received) => ({ name: 'a', expected: Buffer.from(expected), received: Buffer.from(received) });
const rows = (count, word = 'row') => Array.from({ length: count }, (_, row) => `${word} ${row}\n`).join('');

test('finds the first differing byte, wherever it is', () => {
  fc.assert(
    fc.property(fc.nat(10_000), fc.nat(10_000), (before, after) => {
      const bytes = Buffer.alloc(before + 1 + after);
      expect(firstDifference(pair(bytes, Buffer.from(bytes).fill(1, before)))).toBe(before);
      expect(firstDifference(pair(bytes, bytes.subarray(0, before)))).toBe(before);
    }),
    { seed: 1 },
  );
});

test('any two texts that differ give a short diff with a changed line', () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'é', ' ', '\n', '\r', 'x'.repeat(70)) });
  fc.assert(
    fc.property(text, text, text, (start, expected, received) => {
      fc.pre(expected !== received);
      const lines = diffLines(pair(start + expected, start + received));
      const side = (sign) => lines.filter((line) => line.startsWith(sign)).map((line) => line.slice(2));
      expect(side('-')).not.toEqual(side('+'));
      expect(lines.length).toBeLessThanOrEqual(31);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('shows only the neighbourhood of a line that was added to a long file', () => {
  const expected = rows(100_000);
  const contents = pair(expected, expected.replace('row 50000\n', 'new\nrow 50000\n'));
  expect(describeDifference(contents)).toBe('a at line 50001, offset 488890; expected 988890 bytes, received 988894');
  expect(diffLines(contents)).toEqual(['  row 49998', '  row 49999', '+ new\\n', '  row 50000', '  row 50001', '  …']);
});

test.each([100, 5000])('shows both sides of %d lines that have nothing in common', (count) => {
  expect(diffLines(pair(rows(count), rows(count, 'other')))).toEqual(
    expect.arrayContaining(['- row 0\\n', '+ other 0\\n']),
  );
});

test('goes to the difference in a long line', () => {
  const start = 'x'.repeat(5000);
  expect(diffLines(pair(`${start}a`, `${start}b`))).toEqual([`- …${'x'.repeat(55)}a`, `+ …${'x'.repeat(55)}b`]);
});

test('makes trailing blanks and a missing line end visible', () => {
  expect(diffLines(pair('a\n', 'a  '))).toEqual(['- a\\n', '+ a··']);
});
