import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { typeCheck } from './support/type-check';

test('the compiler accepts right calls of the factories and refuses wrong ones', () => {
  expect(typeCheck(join(__dirname, '../fixtures/types/factories.ts'))).toEqual({ status: 0, output: '' });
});

test("an error's code gives its details their type", () => {
  expect(typeCheck(join(__dirname, '../fixtures/types/errors.ts'))).toEqual({ status: 0, output: '' });
});

test("the plugin and the matchers fit Vitest's types", () => {
  expect(typeCheck(join(__dirname, '../fixtures/types/vitest.mts'))).toEqual({ status: 0, output: '' });
});

test('every type in a public signature is exported, if only by src/public-types.ts', () => {
  const program = join(__dirname, 'support/unexported-types.mjs');
  expect(execFileSync(process.execPath, [program], { encoding: 'utf8' })).toBe('');
});
