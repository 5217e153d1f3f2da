import type { Case, Properties, Suite } from '../harness/case';
import { AWKWARD, BINARY } from '../harness/samples';

/** Bins here close by what they hold. One that closed because the queue ran empty would depend on timing. */
const exactly = (count: number) => ({ 'Minimum Number of Entries': count, 'Maximum Number of Entries': count });
const lettered = (...all: Record<string, string>[]) =>
  all.map((attributes, index) => ({ content: 'abcdefghijk'[index]!, attributes }));

const MIXED = lettered(
  { same: '1', differs: '1', first: '1', 'mime.type': 'text/csv', path: 'p/', name: 'x' },
  { same: '1', differs: '2', second: '', 'mime.type': 'text/csv', path: 'p/' },
  { 'mime.type': 'a/b', 'segment.original.filename': 'whole', 'discard.reason': 'r', path: 'p/', name: 'y' },
  { 'discard.reason': 'r', path: 'q/' },
);

const fragment = (id: string, index: string | undefined, count?: string) => ({
  content: `${id}${index}`,
  attributes: {
    'fragment.identifier': id,
    ...(index && { 'fragment.index': index }),
    ...(count && { 'fragment.count': count }),
  },
});

const ENTRIES = [
  { content: 'one', attributes: { filename: 'é😀.txt', path: './a//b/', 'tar.permissions': '420' } },
  { content: '', attributes: { filename: 'empty', path: '/', 'tar.permissions': 'rw' } },
  { content: BINARY, attributes: { filename: 'long'.repeat(30), path: '/abs' } },
  { content: 'again', attributes: { filename: 'empty', path: '.' } },
].map(({ content, attributes }) => ({
  content,
  attributes: { ...attributes, 'file.lastModifiedTime': '2020-02-03T04:05:06.789Z' },
}));

/** Blanks the time of each entry, which is the present. */
function timeless(zip: Buffer) {
  return zip.toString('hex').replace(/(?<=504b(?:0304|01021400)140008080800).{8}/g, '<time>');
}

const zipped = (properties: Properties): Case => ({
  properties: { 'Merge Format': 'ZIP', ...exactly(4), ...properties },
  inputs: ENTRIES,
  view: timeless,
});

const ending = (insertion: string, ends: string): Case => ({
  properties: {
    ...exactly(3),
    'Bin Termination Check': '${end:equals("y")}',
    'FlowFile Insertion Strategy': insertion,
  },
  inputs: lettered(...Array.from(ends, (end) => ({ end }))),
});

export const MergeContent: Suite = {
  type: 'MergeContent',
  cases: {
    defaults: { inputs: MIXED.slice(0, 1) },
    'awkward content': { properties: exactly(AWKWARD.length), inputs: AWKWARD },
    'common attributes': { properties: exactly(2), inputs: MIXED },
    'unique attributes': {
      properties: { ...exactly(2), 'Attribute Strategy': 'Keep All Unique Attributes' },
      inputs: MIXED,
    },
    'text delimiters': {
      properties: {
        ...exactly(2),
        'Delimiter Strategy': 'Text',
        'Header File': '[${first}é',
        'Demarcator File': '$1\\\r\n',
        'Footer File': '😀]',
      },
      inputs: MIXED,
    },
    'unused delimiters': { properties: { ...exactly(2), 'Header File': '[' }, inputs: MIXED },
    'file delimiters, one of them absent': {
      properties: {
        ...exactly(2),
        'Delimiter Strategy': 'Filename',
        'Header File': '{dir}/${name}',
        'Demarcator File': '{dir}/between',
      },
      files: { x: '${filename}\n', between: BINARY },
      inputs: MIXED,
    },
    correlated: {
      properties: { ...exactly(2), 'Correlation Attribute Name': '${by:substring(0, ${n})}' },
      inputs: lettered(
        ...['1', '2', '', '2', '1', ''].map((k) => ({ by: 'key', n: '1', k })),
        { by: 'z', n: '1' },
        { by: 'y', n: '1' },
      ),
    },
    'a correlation that throws': {
      properties: { 'Correlation Attribute Name': '${n:divide(0)}' },
      inputs: lettered({ n: '1' }),
    },
    'by size, with one that is too large': {
      properties: { 'Minimum Group Size': '4 B', 'Maximum Group Size': '4 B' },
      inputs: ['abc', 'de', 'too large', 'f', 'gh'],
    },
    'a minimum size': { properties: { 'Minimum Group Size': '4 B' }, inputs: ['ab', '', 'cd'] },
    'an old bin': { properties: { ...exactly(2), 'Max Bin Age': '1 sec' }, inputs: ['alone'] },
    'too many bins': {
      properties: {
        ...exactly(2),
        'Maximum number of Bins': 1,
        'Correlation Attribute Name': 'k',
        'Max Bin Age': '3 sec',
      },
      inputs: lettered({ k: '1' }, { k: '2' }),
    },
    'ended by its last': ending('Last in Bin', 'nyynny'),
    'ended by the next': ending('First in New Bin', 'nyynn'),
    'ended by a loner': ending('Isolated', 'nnyy'),
    fragments: {
      properties: { 'Merge Strategy': 'Defragment' },
      inputs: [
        fragment('a', '10'),
        fragment('b', '0', '2'),
        fragment('a', '9'),
        fragment('b', '1', '2'),
        fragment('a', '011', '3'),
        fragment('c', '5', '1'),
      ],
    },
    'fragments with the settings of bin packing': {
      properties: {
        'Merge Strategy': 'Defragment',
        'Correlation Attribute Name': 'fragment.index',
        'Max Bin Age': '1 sec',
      },
      inputs: [fragment('a', '0', '2'), fragment('a', '1', '2')],
    },
    'incomplete and malformed fragments': {
      properties: { 'Merge Strategy': 'Defragment', 'Max Bin Age': '1 sec' },
      inputs: [
        fragment('few', '1', '2'),
        fragment('uncounted', '1'),
        fragment('word', 'x', '1'),
        fragment('zero', '1', '0'),
        fragment('bad', '1', 'two'),
      ],
    },
    'a fragment without an index': {
      properties: { 'Merge Strategy': 'Defragment' },
      inputs: [fragment('a', undefined, '1')],
    },
    TAR: {
      properties: { 'Merge Format': 'TAR', ...exactly(4) },
      inputs: ENTRIES,
      view: (tar) =>
        tar
          .toString('latin1')
          .split(/(\0+)/)
          .map((part) => (part.startsWith('\0') ? part.length : part)),
    },
    'TAR with paths and a time': {
      properties: {
        'Merge Format': 'TAR',
        ...exactly(1),
        'Keep Path': true,
        'Tar Modified Time': '2001-02-03T04:05:06+01:00',
      },
      inputs: ENTRIES,
    },
    'ZIP, with a name twice': zipped({}),
    ...Object.fromEntries(
      [2, 3, 4, 5, 6, 7, 8, 9].map((level) => [
        `ZIP with paths at level ${level}`,
        zipped({ 'Keep Path': true, 'Compression Level': level }),
      ]),
    ),
  },
  invalid: {
    'more entries than the maximum': { 'Minimum Number of Entries': 1001 },
    'a larger size than the maximum': { 'Minimum Group Size': '2 B', 'Maximum Group Size': '1 B' },
    'no bins': { 'Maximum number of Bins': 0 },
    'an age below a second': { 'Max Bin Age': '500 millis' },
    'an absent header file': { 'Delimiter Strategy': 'Filename', 'Header File': '{dir}/absent' },
    'an empty demarcator': { 'Delimiter Strategy': 'Text', 'Demarcator File': '' },
    'a blank correlation': { 'Correlation Attribute Name': ' ' },
    'a check that gives text': { 'Bin Termination Check': '${a}' },
  },
};
