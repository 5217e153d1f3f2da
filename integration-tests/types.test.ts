import { join } from 'node:path';
import { typeCheck } from './support/type-check';

test('the compiler accepts right calls of the factories and refuses wrong ones', () => {
  expect(typeCheck(join(__dirname, '../fixtures/types/factories.ts'))).toEqual({ status: 0, output: '' });
});
