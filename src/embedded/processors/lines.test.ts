import fc from 'fast-check';
import { charset } from '../api/charset';
import { linesOf } from './lines';

async function linesIn(chunks, maxSize) {
  const lines = [];
  for await (const batch of linesOf(charset('UTF-8').decodeStream(chunks), maxSize)) lines.push(...batch);
  return lines;
}

test('lines do not depend on where the chunks end', async () => {
  const texts = fc.string({ unit: fc.constantFrom('a', '\r', '\n', 'é', '😀') });
  const property = fc.asyncProperty(texts, fc.integer({ min: 1, max: 5 }), async (text, size) => {
    const bytes = Buffer.from(text);
    const chunks = Array.from({ length: bytes.length }, (_, index) => bytes.subarray(index * size, (index + 1) * size));
    expect(await linesIn(chunks)).toEqual(text.match(/[^\r\n]*(\r\n?|\n)|[^\r\n]+/g) ?? []);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a line has to fit the largest buffer within the maximum', async () => {
  const line = (length) => [Buffer.from(`${'x'.repeat(length - 1)}\n`)];
  expect(await linesIn(line(16_384), 30_000)).toHaveLength(1);
  await expect(linesIn(line(16_385), 30_000)).rejects.toThrow('longer than the buffer');
});
