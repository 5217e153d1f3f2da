import { logged, type Case, type Properties, type Stage, type Suite } from '../harness/case';
import { AWKWARD, BINARY, LONG_LINE } from '../harness/samples';

const OFTEN = '20 millis';
/** NiFi's result depends on where in a poll a file changes. With this period, only the check after a step causes one. */
const BETWEEN_STEPS = '1 min';

const TREE = {
  'a.txt': 'a',
  'é $1 ${x}.csv': 'longer',
  '.hidden': 'h',
  empty: '',
  'sub/b.txt': 'bb',
  'sub/deep/c.txt': 'ccc',
  '.dot/d': 'd',
};
const listing = (properties: Properties): Case => ({
  properties: { 'Input Directory': '{dir}', ...properties },
  files: TREE,
  period: OFTEN,
});

export const ListFile: Suite = {
  type: 'ListFile',
  cases: {
    'defaults, as files come and change': {
      ...listing({}),
      period: BETWEEN_STEPS,
      steps: [({ put }) => put('new', BINARY), ({ cluster, dir }) => cluster.appendFile(`${dir}/a.txt`, 'more')],
    },
    'the top only, without attributes': listing({
      'Recurse Subdirectories': false,
      'Include File Attributes': false,
      'Path Filter': 'sub',
    }),
    'hidden files': listing({
      'File Filter': '.*',
      'Ignore Hidden Files': false,
      'target-system-timestamp-precision': 'millis',
    }),
    'a filter that hides no files': listing({ 'Input Directory': '${literal("{dir}")}//', 'File Filter': '.*[^t]' }),
    'a path filter': listing({ 'Path Filter': 'sub' }),
    'a path filter that takes the top': listing({ 'Path Filter': '|.*/deep' }),
    sizes: listing({ 'Minimum File Size': '1 B', 'Maximum File Size': '2 B' }),
    ages: listing({ 'Minimum File Age': '50 millis', 'Maximum File Age': '1 hour' }),
    'no tracking': { ...listing({ 'listing-strategy': 'none' }), period: '1 day' },
  },
  invalid: {
    'no directory': {},
    'an absent directory': { 'Input Directory': '{dir}/absent' },
    'a broken filter': { 'Input Directory': '{dir}', 'File Filter': '*.txt' },
    'too low an age': { 'Input Directory': '{dir}', 'Maximum File Age': '99 millis' },
  },
};

const fetching = (properties: Properties, files = {}): Case => ({
  properties,
  files: { 'a.b.txt': BINARY, plain: '$1', 'sub/empty': '', ...files },
  inputs: ['a.b.txt', 'plain', 'sub//empty', 'absent', 'plain/below', 'sub'].map((filename) => ({
    content: 'old',
    attributes: { filename, 'absolute.path': '{dir}/' },
  })),
});
const MOVE = { 'Completion Strategy': 'Move File', 'Move Destination Directory': '{dir}/done/${literal("here")}' };
const TAKEN = { 'done/here/a.b.txt': 'earlier', 'done/here/plain': 'earlier' };

/** The words are each engine's own, and NiFi's log is set to show nothing below a warning from this processor. */
function complaints(count: number) {
  return async (stage: Stage) => (await logged(count)(stage)).flatMap((line) => /^(warn|error)/.exec(line)?.[0] ?? []);
}

export const FetchFile: Suite = {
  type: 'FetchFile',
  cases: {
    defaults: fetching({}),
    deleting: fetching({ 'Completion Strategy': 'Delete File' }),
    moving: fetching(MOVE),
    ...Object.fromEntries(
      ['Rename', 'Replace File', 'Keep Existing', 'Fail'].map((strategy) => [
        `a conflict: ${strategy}`,
        fetching({ ...MOVE, 'Move Conflict Strategy': strategy }, TAKEN),
      ]),
    ),
    'moving into a file': fetching(MOVE, { 'done/here': 'a file' }),
    'an empty path': { properties: { 'File to Fetch': '${none}' }, inputs: ['old'] },
    ...Object.fromEntries(
      ['TRACE', 'DEBUG', 'INFO', 'WARN', 'ERROR', 'FATAL', 'NONE'].map((level): [string, Case] => [
        `logging at ${level}`,
        {
          properties: {
            'File to Fetch': '{dir}/absent',
            'Log level when file not found': level,
            'Log level when permission denied': level,
          },
          inputs: ['old'],
          steps: [complaints(Number(/WARN|ERROR|FATAL/.test(level)))],
        },
      ]),
    ),
  },
  invalid: { 'moving to nowhere': { 'Completion Strategy': 'Move File' }, 'an empty path': { 'File to Fetch': '' } },
};

type Step = (stage: Stage) => Promise<unknown>;
const append =
  (content: string | Uint8Array, name = 'app.log'): Step =>
  ({ cluster, dir }) =>
    cluster.appendFile(`${dir}/${name}`, content);
const rename =
  (to: string): Step =>
  ({ cluster, dir }) =>
    cluster.renameFile(`${dir}/app.log`, `${dir}/${to}`);
const create =
  (content: string, name = 'app.log'): Step =>
  ({ put }) =>
    put(name, content);

const tailing = (properties: Properties, files: Case['files'], ...steps: Step[]): Case => ({
  properties: { 'File to Tail': '{dir}/app.log', ...properties },
  files,
  steps,
  period: BETWEEN_STEPS,
});
const MANY = { 'tail-mode': 'Multiple files', 'tail-base-directory': '{dir}/', 'File to Tail': '.*\\.log' };
const LOGS = { 'app.log': 'a\n', 'b.log': 'b\n', 'c.txt': 'c\n', 'sub/d.log': 'd\n' };

export const TailFile: Suite = {
  type: 'TailFile',
  cases: {
    'a file that grows': tailing(
      {},
      { 'app.log': 'one\ntw' },
      append('o\r\nthree\r'),
      append('\rfour'),
      append(`${LONG_LINE}\n`),
    ),
    'awkward content, and no extension': tailing(
      { 'File to Tail': '${literal("{dir}")}/plain' },
      { plain: Buffer.concat(AWKWARD.map((each) => Buffer.from(each))) },
    ),
    'a file that comes late': tailing({}, {}, create('one\n')),
    'a file that is replaced': tailing(
      {},
      { 'app.log': 'one\ntwo\n' },
      create('new\n'),
      create('longer than before\n'),
    ),
    'a rotation without a pattern': tailing({}, { 'app.log': 'one\ntw' }, rename('app.1'), create('three\n')),
    rotations: tailing(
      { 'Rolling Filename Pattern': '${filename}.{log,txt}.[0-9]*' },
      { 'app.log': 'one\ntw' },
      rename('app.log.1'),
      create('three\nfo'),
      rename('app.txt.22'),
    ),
    'from the beginning of time': tailing(
      { 'Rolling Filename Pattern': 'app.?', 'Initial Start Position': 'Beginning of Time' },
      { 'app.1': 'oldest', 'app.2': '', 'app.3': 'old\n', 'app.log': 'one\n' },
    ),
    'from now': tailing({ 'Initial Start Position': 'Current Time' }, { 'app.log': 'one\ntw' }, append('o\n')),
    messages: tailing(
      { 'Line Start Pattern': '\\d+ ', 'Rolling Filename Pattern': 'app.?' },
      { 'app.log': 'before\n1 é\r\n  at 2 x\n2 two\n' },
      append('  more\n'),
      append('3 three\n  last\nunfinished'),
      rename('app.1'),
    ),
    'messages beyond the buffer': tailing(
      { 'Line Start Pattern': '#', 'Max Buffer Size': '5 B' },
      { 'app.log': '#a\nb\n\nc\nd\ne\nf\ng\n' },
    ),
    'several files': tailing(MANY, LOGS, create('unseen\n', 'late.log'), append('more\n', 'b.log')),
    'several files with a line pattern': tailing({ ...MANY, 'Line Start Pattern': '#' }, { 'a.log': '#a\nb\n#c\n' }),
    'several files, looked up often': tailing(
      {
        ...MANY,
        'tailfile-recursive-lookup': true,
        'tailfile-lookup-frequency': '0 sec',
        'tailfile-maximum-age': '1 hour',
      },
      LOGS,
      create('seen\n', 'late.log'),
    ),
  },
  invalid: {
    'no file': {},
    'a name that is no pattern': { 'File to Tail': '{dir}/a(.log' },
    'several files without a directory': { 'tail-mode': 'Multiple files', 'File to Tail': 'a' },
    'an absent directory': { 'File to Tail': 'a', 'tail-base-directory': '{dir}/absent' },
    'a broken line pattern': { 'File to Tail': 'a', 'Line Start Pattern': '(' },
  },
};
