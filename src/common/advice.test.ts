import { advice, adviceFirst, inWordsOf } from './advice';

const message = `It failed. ${adviceFirst('giveSecret', 'pw')}, or ${advice('terminate', 'A/"B" $1', 'not.found')}.`;

test('the library reads a message as it was made', () => {
  expect(inWordsOf('library', message)).toBe(message);
  expect(message).toContain('Give it with .withParameters({ "pw": Secret(...) })');
});

test.each([
  [
    'command line',
    /^It failed\. Give it with --secret "pw"=VARIABLE.*, or add --terminate "A\/\\"B\\" \$1:not\.found"\.$/,
  ],
  [
    'yaml',
    /^It failed\. Give it with parameters: \{ "pw": \{ env: VARIABLE \} \}, or add terminate: \{ "A.*": "not\.found" \}\.$/,
  ],
] as const)('%s has its own words for each action', (reader, expected) => {
  expect(inWordsOf(reader, message)).toMatch(expected);
});
