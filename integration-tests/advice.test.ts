import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { ACTIONS, advice, inWordsOf } from '../src/common/advice';
import { FLOW_TEST_SCHEMA } from '../src/flowtest/read';

const helpOf = (command) =>
  execFileSync(process.execPath, [join(__dirname, '../dist/cli/main.js'), command, '--help'], { encoding: 'utf8' });
const flagsIn = (text) => text.match(/--[a-z-]+/g) ?? [];
/** A key stands before a colon, in quotes or backticks, or in camel case. The names of components here are numbers. */
const keysIn = (text) => text.match(/\w+(?=: )|(?<=["`])[a-z]\w+(?=["`])|\b[a-z]+[A-Z]\w+/g) ?? [];

function keysOf(schema): string[] {
  if (typeof schema !== 'object' || schema === null) return [];
  return [...Object.keys(schema.properties ?? {}), ...Object.values(schema).flatMap(keysOf)];
}

let known;
beforeAll(() => {
  const keys = keysOf(FLOW_TEST_SCHEMA);
  const testFlags = flagsIn(helpOf('test'));
  known = { yaml: [...keys, ...testFlags], 'command line': [...keys, ...testFlags, ...flagsIn(helpOf('run'))] };
});

describe.each(['command line', 'yaml'] as const)('in the words of %s', (reader) => {
  test.each(Object.entries(ACTIONS))('%s names only flags and keys that exist', (action, spellings) => {
    const spelled = inWordsOf(reader, advice(action, '1', '2'));
    expect(spelled).toBe(spellings[reader]('"1"', '"2"'));
    const named = [...flagsIn(spelled), ...keysIn(spelled)];
    expect(named).not.toEqual([]);
    expect(named.filter((name) => !known[reader].includes(name))).toEqual([]);
  });
});
