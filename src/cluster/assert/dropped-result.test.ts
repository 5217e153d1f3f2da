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
  'const ok: boolean = await cluster.checkOutput();',
  'let ok;\nok = await cluster.checkOutput();',
  'const ok = await cluster.checkOutput();\nconst copy = ok;',
  'async function a() {\nconst ok = await cluster.checkOutput();\n}\nfunction b() { const ok = 1; use(ok, b.ok); }',
  'expect(await cluster.checkOutput());',
  'expect(await cluster.checkOutput()).toBeTruthy;',
])('%j drops the result', (source) => expect(dropsAtMark(source)).toBe(true));

test.each([
  'expect(await cluster.checkOutput()).toBe(true);',
  'expect(\n\n  await cluster.checkOutput(),\n).toBe(false);',
  'expect( // not yet\n  await cluster.checkOutput(),\n).toBe(false);',
  'const isRight =\r\n  await cluster.checkOutput();\r\nassert(!isRight);',
  'const ok = await cluster.checkOutput();\nreport({ ok });',
  'const ok = await cluster.checkOutput();\nconsole.log(`${ok}`);',
  'let ok;\nbefore(async () => { ok = await cluster.checkOutput(); });\nit(() => expect(ok).toBe(false));',
  'export const ok = await cluster.checkOutput();',
  'const ok = await cluster.checkOutput();\nexport { ok };',
  'results.ok = await cluster.checkOutput();',
  'expect(await cluster.checkOutput()).to.be.false;',
  'await expect(cluster.checkOutput()).resolves.toBe(false);',
  'await Promise.all([\n  other(),\n  cluster.checkOutput(),\n]);',
  'const check = () =>\n  cluster.checkOutput();',
  'function check() {\nreturn cluster.checkOutput();\n}',
  'if (!(await cluster.checkOutput())) throw new Error();',
  'await cluster.checkOutput().then((isRight) => expect(isRight).toBe(false));',
  'nothing();',
])('%j does not', (source) => expect(dropsAtMark(source)).toBe(false));

test('a line that has no call is judged by all calls of the file', () => {
  expect(dropsResultAt('await a.checkOutput();\nawait b.checkOutput();', 9)).toBe(true);
  expect(dropsResultAt('await a.checkOutput();\nuse(await b.checkOutput());', 9)).toBe(false);
});
