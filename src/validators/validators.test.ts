import { createHash } from 'node:crypto';
import {
  EmptyFilesOutputValidator,
  JsonOutputValidator,
  LinesOutputValidator,
  MultiFileOutputValidator,
  NamedFilesOutputValidator,
  NoOutputValidator,
  outputValidator,
  SingleFileOutputValidator,
} from './public';

const sha256 = (content) => createHash('sha256').update(content).digest('hex');

function files(...contents) {
  return contents.map((content, index) => {
    const bytes = Buffer.from(content);
    return {
      name: `f${index}`,
      size: bytes.length,
      bytes: async () => bytes,
      text: async () => bytes.toString(),
      sha256: async () => sha256(bytes),
    };
  });
}

test.each([
  ['text', new SingleFileOutputValidator('é'), [['é']], [[], ['é', 'é'], ['é\n'], ['\ufeffé'], [[0xe9]]]],
  ['bytes', new SingleFileOutputValidator(new Uint8Array([255])), [[[255]]], [[[254]], ['\ufffd']]],
  ['a global pattern, twice', new SingleFileOutputValidator(/^a+$/g), [['aa'], ['aa']], [['ab'], ['a', 'a']]],
  ['a digest', new SingleFileOutputValidator({ sha256: sha256('a').toUpperCase() }), [['a']], [['b']]],
  [
    'contents',
    new MultiFileOutputValidator(['a', 'a', 'b']),
    [['b', 'a', 'a']],
    [
      ['a', 'b'],
      ['a', 'b', 'b'],
      ['a', 'a', 'b', 'c'],
    ],
  ],
  [
    'patterns that overlap',
    new MultiFileOutputValidator([/a/, /ab/, 'abc']),
    [['abc', 'ab', 'a']],
    [['abc', 'a', 'a']],
  ],
  [
    'at least these contents',
    new MultiFileOutputValidator(['a', 'a'], { atLeast: true }),
    [['a', 'x', 'a']],
    [['a', 'x']],
  ],
  ['names', new NamedFilesOutputValidator({ f0: 'a', f1: /b/ }), [['a', 'b']], [['b', 'a'], ['a'], ['a', 'b', 'c']]],
  ['at least these names', new NamedFilesOutputValidator({ f1: 'b' }, { atLeast: true }), [['a', 'b']], [['b']]],
  [
    'lines',
    new LinesOutputValidator(['a', 'a', '', 'b']),
    [['b\r\na\r\n', '\na']],
    [['a\n\nb'], ['a\na\nb'], ['a\na\n\nb\nb']],
  ],
  ['at least these lines', new LinesOutputValidator(['a'], { atLeast: true }), [['b\na']], [['ab']]],
  [
    'JSON',
    new JsonOutputValidator({ a: [1, 2.5], b: null }),
    [['{ "b": null, "a": [1.0, 25e-1] }']],
    [['{"a":[2.5,1],"b":null}'], ['{"a":[1,2.5]}'], ['{"a":["1",2.5],"b":null}'], ['{'], []],
  ],
  [
    'a number, however it is spelled',
    new JsonOutputValidator([1e21, 1e-7, -0.05, 0, 120.5]),
    [['[1.0E21, 0.00000010, -5e-2, -0.0, 1.205e+2]'], ['[1000000000000000000000, 1E-7, -0.050, 0e9, 120.50]']],
    [['[1000000000000000000001, 1e-7, -0.05, 0, 120.5]'], ['[1e21, 1e-7, -0.05, 1e-999999999, 120.5]']],
  ],
  ['a long decimal', new JsonOutputValidator([0.1]), [['[0.100000000000000000000]']], [['[0.100000000000000000001]']]],
  ['a long number', new JsonOutputValidator([9007199254740993n]), [['[9007199254740993]']], [['[9007199254740992]']]],
  [
    'JSON with a repeated key',
    new JsonOutputValidator({ a: 2 }),
    [['{"a":2}']],
    [['{"a":1,"a":2}'], ['{"a":2,"__proto__":{"b":1}}']],
  ],
  ['empty files', new EmptyFilesOutputValidator(2), [['', '']], [[''], ['', ' '], []]],
  ['no output', new NoOutputValidator(), [[]], [['']]],
])('%s', async (_, validator, right, wrong) => {
  const passes = (outputs) =>
    Promise.all(outputs.map(async (output) => (await validator.validate(files(...output))) === undefined));
  expect(await passes(right)).toEqual(right.map(() => true));
  expect(await passes(wrong)).toEqual(wrong.map(() => false));
});

test('patterns with too few files cost no more reads than there are pairs', async () => {
  let reads = 0;
  const output = files(...Array(20).fill('a')).map((file) => ({ ...file, text: () => (reads++, file.text()) }));
  const mismatch = await new MultiFileOutputValidator(Array(40).fill(/a/)).validate(output);
  expect(mismatch?.received).toContain('and 15 more');
  expect(reads).toBeLessThan(100);
});

test("only true passes a user's validator", async () => {
  const received = async (test) => (await outputValidator('x', test).validate(files('a')))?.received;
  expect(await received(() => true)).toBeUndefined();
  expect(await received(() => false)).toBe('1 file: f0 ("a")');
  expect(await received(() => 'too short')).toBe('too short');
  expect(await received(() => Promise.reject(new Error('broken')))).toBe('broken');
  expect(await received(() => {})).toContain('must return true');
});

test('a wrong argument is refused when the validator is made', () => {
  expect(() => new SingleFileOutputValidator(undefined as never)).toThrow('must be text, bytes');
  expect(() => new EmptyFilesOutputValidator(0)).toThrow('1 or more');
  expect(() => new LinesOutputValidator(['a'], { atleast: true } as never)).toThrow('Did you mean "atLeast"?');
});
