import { isForeign } from './foreign-errors';

test.each([
  ['Uncaught Exception in Runnable task\njava.util.concurrent.RejectedExecutionException: Task rejected', true],
  ['Uncaught Exception in Runnable task\njava.lang.OutOfMemoryError: Java heap space', false],
  ['Processing failed\njava.util.concurrent.RejectedExecutionException: Task rejected', false],
])('whether %j is no error of the flow: %s', (message, expected) => {
  expect(isForeign(message, () => 'id')).toBe(expected);
});
