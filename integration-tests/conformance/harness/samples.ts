/** Content on which engines are likely to differ. */

export const BINARY = Buffer.from(Array.from({ length: 512 }, (_, index) => (index * 7) % 256));
export const LATIN_1 = Buffer.from('café 1\nÜber ÿ\n', 'latin1');
export const UTF_16 = Buffer.from('\ufeffcafé 1\r\n😀 ab\n', 'utf16le');
/** Longer than NiFi's first buffer of 8 KB, and than a chunk of the embedded engine. */
export const LONG_LINE = `ab ${'é0123456789'.repeat(30_000)} z`;

export const AWKWARD = [
  '',
  'ab 1',
  'ab $1 \\ \\n ${filename} #{p} $$\n',
  'ab 1\r\nCD 22\r\n\r\nlast',
  'ab\rcd\r\r',
  '\n\n ab \t\n\n',
  '\ufeffab 😀 𝒳 é İ ß\n\u2028x\u0085y\n',
  `first\n${LONG_LINE}\nlast\n`,
  BINARY,
  LATIN_1,
];
