import { dropsResultAt } from './dropped-result';

const dropsAtMark = (source) =>
  dropsResultAt(source, source.split('\n').findIndex((line) => line.includes('.checkOutput(')) + 1);

test.each([
  'await cluster.checkOutput();',
  'await put();\n  await this.cluster.checkOutput(validator, { timeoutMs: 1 });',
  'await put()\r\n\r\n  await cluster.checkOutput()\r\n',
  'await put(); // is it right?\n  await cluster.checkOutput();',
  "test('a', async () => { cluster.checkOutput(); });",
  'await cluster\n  .checkOutput();',
])('%j drops the result', (source) => expect(dropsAtMark(source)).toBe(true));

test.each([
  'expect(await cluster.checkOutput()).toBe(true);',
  'expect(\n\n  await cluster.checkOutput(),\n).toBe(false);',
  'expect( // not yet\n  await cluster.checkOutput(),\n).toBe(false);',
  'const isRight =\r\n  await cluster.checkOutput();',
  'await Promise.all([\n  other(),\n  cluster.checkOutput(),\n]);',
  'const check = () =>\n  cluster.checkOutput();',
  'return cluster.checkOutput();',
  'if (!(await cluster.checkOutput())) throw new Error();',
  'await cluster.checkOutput().then((isRight) => expect(isRight).toBe(false));',
  'nothing();',
])('%j does not', (source) => expect(dropsAtMark(source)).toBe(false));

test('a line that has no call is judged by all calls of the file', () => {
  expect(dropsResultAt('await a.checkOutput();\nawait b.checkOutput();', 9)).toBe(true);
  expect(dropsResultAt('await a.checkOutput();\nuse(await b.checkOutput());', 9)).toBe(false);
});
