import { checkLibraries } from './driver';

test('a missing client library is named with the command that installs it', () => {
  expect(() => checkLibraries('postgres', ['pg', 'not-installed'])).toThrow(/npm install --save-dev not-installed$/);
});
