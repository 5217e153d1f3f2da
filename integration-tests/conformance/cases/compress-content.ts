import { deflateSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import type { Suite } from '../harness/case';
import { AWKWARD, BINARY } from '../harness/samples';

const PROSE = fc.sample(fc.lorem({ maxCount: 12 }), { seed: 8, numRuns: 3000 }).join('\n');
const [GZIP, ZLIB] = [gzipSync('é text'), deflateSync('é text')];
const named = (filename: string, content: Buffer) => ({ content, attributes: { filename, 'mime.type': 'a/b' } });
const typed = (content: Buffer) =>
  ['gzip', 'x-gzip', 'deflate', 'x-deflate', 'GZIP', 'json'].map((type) => ({
    content,
    attributes: { 'mime.type': `application/${type}` },
  }));

const COMPRESSED = [GZIP, ZLIB].flatMap((content) => [
  content,
  Buffer.concat([content, content]),
  Buffer.concat([content, Buffer.from('more')]),
  Buffer.concat([content, Buffer.alloc(4)]),
  content.subarray(0, -1),
  Buffer.concat([content.subarray(0, -5), Buffer.from('wrong')]),
  ...['a.gz', 'a.GZ', 'a.zlib', 'a.gz.txt'].map((name) => named(name, content)),
]);
const DECOMPRESS = { Mode: 'decompress', 'Update Filename': true };

export const CompressContent: Suite = {
  type: 'CompressContent',
  cases: {
    defaults: { inputs: ['untyped', ...typed(BINARY)] },
    gzip: { properties: { 'Compression Format': 'gzip', 'Update Filename': true }, inputs: AWKWARD },
    deflate: { properties: { 'Compression Format': 'deflate', 'Update Filename': true }, inputs: AWKWARD },
    ...Object.fromEntries(
      [1, 2, 3, 4, 5, 6, 7, 8, 9].map((level) => [
        `level ${level}`,
        {
          properties: { 'Compression Format': level % 2 ? 'deflate' : 'gzip', 'Compression Level': level },
          inputs: ['', 'short', PROSE],
        },
      ]),
    ),
    gunzip: {
      properties: { ...DECOMPRESS, 'Compression Format': 'gzip' },
      inputs: [...COMPRESSED, '', BINARY, gzipSync(''), gzipSync(PROSE)],
    },
    inflate: {
      properties: { ...DECOMPRESS, 'Compression Format': 'deflate' },
      inputs: [...COMPRESSED, '', BINARY, deflateSync(PROSE)],
    },
    'decompressing by type': { properties: { Mode: 'decompress' }, inputs: [...typed(GZIP), ...typed(ZLIB)] },
  },
  invalid: { 'level 10': { 'Compression Level': 10 }, 'an unknown format': { 'Compression Format': 'zip' } },
};
