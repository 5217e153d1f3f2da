import { GetFile as Get, PutFile as Put, UpdateAttribute } from 'nifi-testkit';
import type { Case, Properties, Suite } from '../harness/case';
import { AWKWARD } from '../harness/samples';

const TREE = {
  'a.txt': 'a',
  'b.csv': 'bbb',
  '.hidden': 'h',
  empty: '',
  'sub/c.txt': 'cc',
  'sub/deep/d é😀$1.txt': 'd',
  '.dot/e': 'e',
};
const reading = (properties: Properties, more: Case = {}): Case => ({
  properties: { 'Input Directory': '{dir}', ...properties },
  files: TREE,
  ...more,
});

export const GetFile: Suite = {
  type: 'GetFile',
  cases: {
    defaults: reading({}, { steps: [({ put }) => put('later', 'l')] }),
    'awkward content': reading({}, { files: Object.fromEntries(AWKWARD.map((content, index) => [index, content])) }),
    'a directory from an expression, with a slash': reading({ 'Input Directory': "${literal('{dir}')}/sub/" }),
    'a file filter': reading({ 'File Filter': '(?i).*\\.TXT', 'Batch Size': 1 }),
    'a path filter': reading({ 'Path Filter': 'sub|.*dot' }),
    'no recursion, which ignores the path filter': reading({ 'Recurse Subdirectories': false, 'Path Filter': 'sub' }),
    'hidden files': reading({ 'Ignore Hidden Files': false, 'File Filter': '.*' }),
    'keeping the files': reading({ 'Keep Source File': true }, { period: '1 day' }),
    sizes: reading({ 'Minimum File Size': '1 B', 'Maximum File Size': '2 B' }),
    ages: reading({ 'Minimum File Age': '1 ms', 'Maximum File Age': '1 day', 'Polling Interval': '1 ms' }),
  },
  invalid: {
    'no directory': {},
    'a missing directory': { 'Input Directory': '{dir}/missing' },
    'a bad filter': { 'Input Directory': '{dir}', 'File Filter': '*.txt' },
    'a bad path filter': { 'Input Directory': '{dir}', 'Path Filter': '(' },
    'an empty batch': { 'Input Directory': '{dir}', 'Batch Size': 0 },
    'too short an age': { 'Input Directory': '{dir}', 'Maximum File Age': '99 ms' },
    'a size without a unit': { 'Input Directory': '{dir}', 'Minimum File Size': '1' },
  },
};

const named = (...names: string[]) =>
  names.map((filename, index) => ({ content: `new ${index}`, attributes: { filename } }));
const writing = (properties: Properties, ...names: string[]): Case => ({
  properties: { Directory: '{dir}', ...properties },
  files: { old: 'old', 'sub/other': 'other' },
  inputs: named(...names),
});

/** Shows a file's mode, and its time if that is in 2001, by moving it to a name that has them. */
const stamping = (properties: Properties, attributes: Record<string, string>[]): Case => ({
  properties: { Directory: '{dir}/new', ...properties },
  files: { 'new/.keep': '' },
  inputs: attributes.map((each) => ({ attributes: each })),
  beside: (dir) => {
    const time = "${file.lastModifiedTime:replaceAll('^(?!2001).*', ''):toLower()}";
    const filename = `\${filename} \${file.permissions} ${time}`;
    return [Get(`${dir}/new`).to(UpdateAttribute({ filename })).to(Put(dir))];
  },
});

export const PutFile: Suite = {
  type: 'PutFile',
  cases: {
    'awkward content': { properties: { Directory: '{dir}/a/b' }, inputs: AWKWARD },
    'awkward names': writing({}, 'é 😀 $1 \\', '.hidden', 'old', 'sub', 'sub/new', 'x'.repeat(255), '', '../sideways'),
    replacing: writing({ 'Conflict Resolution Strategy': 'replace' }, 'old', 'new', 'sub'),
    ignoring: writing({ 'Conflict Resolution Strategy': 'ignore' }, 'old', 'new'),
    'a directory from an attribute': writing({ Directory: '{dir}/${filename}' }, 'old', 'new'),
    'no new directories': writing(
      { Directory: '{dir}/${filename}', 'Create Missing Directories': false },
      'sub',
      'new',
    ),
    'a limit': writing(
      { 'Maximum File Count': 3, 'Conflict Resolution Strategy': 'replace' },
      'third',
      'fourth',
      'old',
    ),
    permissions: stamping({ Permissions: '${mode}' }, [{ mode: '640' }, { mode: 'rwxr-x--x' }, { mode: 'wrong' }, {}]),
    times: stamping({ 'Last Modified Time': '${time}' }, [
      { time: '2001-02-03T04:05:06+0100' },
      { time: '2001-02-03' },
      {},
    ]),
  },
  throwing: { 'a directory that cannot be evaluated': writing({ Directory: '${literal(1):divide(0)}' }, 'a') },
  invalid: {
    'an empty directory': { Directory: '' },
    'a strategy in capitals': { Directory: '{dir}', 'Conflict Resolution Strategy': 'REPLACE' },
    'four digits of permissions': { Directory: '{dir}', Permissions: '0644' },
    'a limit that is no number': { Directory: '{dir}', 'Maximum File Count': '${n}' },
  },
};
