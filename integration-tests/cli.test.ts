import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import {
  GenerateFlowFile,
  GetFile,
  InputPort,
  MergeContent,
  OutputPort,
  Processor,
  PutFile,
  ReplaceText,
  RouteOnAttribute,
  toFlowDefinition,
  UpdateAttribute,
} from 'nifi-testkit';
import * as needs from './support/needs';

let folder;
beforeEach(() => (folder = mkdtempSync(join(tmpdir(), 'cli-'))));
afterEach(() => rmSync(folder, { recursive: true }));

function cli(line, env = {}) {
  const args = [resolve('dist/cli/main.js'), ...(Array.isArray(line) ? line : line.split(' '))];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, {
    cwd: folder,
    encoding: 'utf8',
    env: { ...process.env, ...env },
  });
  return { status, stdout, stderr };
}

function put(files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(
      join(folder, name),
      typeof content === 'string' ? content : JSON.stringify(toFlowDefinition(content as never)),
    );
  }
}

function read(name) {
  const files = readdirSync(join(folder, name), { recursive: true, encoding: 'utf8' }).filter((each) =>
    statSync(join(folder, name, each)).isFile(),
  );
  return Object.fromEntries(files.map((each) => [each, readFileSync(join(folder, name, each), 'utf8')]));
}

const relocate = ReplaceText({ searchValue: 'Arizona', replacementValue: '#{state}' }).withParameters({
  state: 'Florida',
});
const production = GetFile('/data/in', { keepSourceFile: true })
  .schedule({ period: '1 hour' })
  .to(relocate)
  .to([PutFile('/data/out/done'), PutFile('/data/out/archive')]);
const RUN = 'run flow.json --input in --output out --engine embedded';

describe('run', () => {
  beforeEach(() => put({ 'flow.json': production, 'in/a b.txt': 'Arizona' }));

  function expectResults(engine) {
    put({ 'want/done/a b.txt': 'Utah', 'want/archive/a b.txt': 'Utah' });
    expect(
      cli(`run flow.json --input in --output out --expect want --param state=Utah --engine ${engine}`),
    ).toMatchObject({
      status: 0,
      stdout: 'Wrote 2 files to out.\nThey match want.\n',
      stderr: expect.stringContaining('in stands for /data/in'),
    });
    expect(read('out')).toEqual(read('want'));
    expect(read('in')).toEqual({ 'a b.txt': 'Arizona' });
  }

  test('points a production flow at the folders, and leaves the input untouched', () => expectResults('embedded'));
  needs.suite('on nifi', [needs.nifi], () => test('does the same', () => expectResults('nifi')));

  test('a difference exits with 1, says what differs, and still writes the results', () => {
    put({ 'want/done/a b.txt': 'Texas', 'want/archive/a b.txt': 'Florida' });
    expect(cli(`${RUN} --expect want`)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('wrong content: done/a b.txt'),
    });
    expect(read('out')['done/a b.txt']).toBe('Florida');
  });

  test('an input that the flow passes over exits with 1', () => {
    put({ 'in/.hidden': 'x' });
    expect(cli(RUN)).toMatchObject({ status: 1, stderr: expect.stringContaining('no flow read /data/in/.hidden') });
  });

  test('the flow runs at --now, and a wait past --max-skip exits with 1', () => {
    const merge = MergeContent({ minimumNumberOfEntries: 9, maxBinAge: '2 hours' });
    const name = UpdateAttribute({ filename: "${now():format('yyyy-MM-dd-HH')}" });
    put({ 'flow.json': GetFile('/in').to(merge).to(name).to(PutFile('/out')) });
    expect(cli(RUN)).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/--max-skip.*--waiting "MergeContent"/),
    });
    const clock = '--now 2026-03-28T23:00:00Z --time-zone Europe/Berlin --max-skip 3h';
    expect(cli(`run flow.json --input in --output again --engine embedded ${clock}`).status).toBe(0);
    expect(read('again')).toEqual({ '2026-03-29-03': 'Arizona' });
  });

  test('a loss exits with 1, unless it is excused', () => {
    put({
      'flow.json': GetFile('/in')
        .to(UpdateAttribute({ filename: 'same' }))
        .to(PutFile('/out')),
      'in/b.txt': 'Arizona',
    });
    expect(cli(RUN)).toMatchObject({ status: 1, stderr: expect.stringContaining('lost on "failure" of PutFile') });
    expect(cli('run flow.json --input in --output again --engine embedded --terminate PutFile:failure').status).toBe(0);
  });

  test('a flow with ports is fed and read through them, and no name leaves the folder or is lost', () => {
    put({
      'flow.json': InputPort('in')
        .to(relocate)
        .to(UpdateAttribute({ filename: '../same' }))
        .to(OutputPort('out')),
      'in/b.txt': 'Ohio',
    });
    expect(cli(RUN)).toMatchObject({ status: 0 });
    expect(read('out')).toEqual({ '.._same': 'Florida', '.._same.2': 'Ohio' });
  });

  test('what leaves an output port is saved although the flow also writes files', () => {
    const route = RouteOnAttribute({ big: '${fileSize:gt(4)}' }).route({
      big: OutputPort('out'),
      unmatched: PutFile('/small'),
    });
    put({ 'flow.json': InputPort('in').to(route), 'in/b.txt': 'Ohio' });
    expect(cli(RUN)).toMatchObject({ status: 0 });
    expect(read('out')).toEqual({ 'a b.txt': 'Arizona', 'b.txt': 'Ohio' });
  });

  test('a file that an attribute leads out of the results exits with 1', () => {
    const sorted = UpdateAttribute({ kind: '#{kind}' }).to(PutFile('/out/${kind}'));
    put({ 'flow.json': GetFile('/in').to(sorted).withParameters({ kind: 'text' }) });
    expect(cli(`${RUN} --param kind=../away`)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('wrote /away/'),
    });
    expect(cli(RUN).status).toBe(0);
  });

  test.each([
    ['alike', '/data/stage', '/data/stage'],
    ['nested', '/data/stage/today', '/data/stage'],
    ['by a parameter', '#{stage}', '/data/stage'],
    ['spelled in two ways', '/data//stage/', '/data/in/../stage'],
  ])('a folder that is written and read again, %s, leads to the second stage', (_, written, folder) => {
    const stages = (second) => [
      GetFile('/data/in').to(PutFile(written)).withParameters({ stage: '/data/stage' }),
      GetFile(folder).to(second).to(PutFile('/data/out')),
    ];
    put({ 'flow.json': stages(relocate), 'lossy.json': stages(Processor('FetchFile', { 'File to Fetch': '/nope' })) });
    expect(cli(RUN)).toMatchObject({ status: 0 });
    expect(read('out')).toEqual({ 'out/a b.txt': 'Florida' });
    expect(cli('run lossy.json --input in --output again --engine embedded')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('lost on "not.found"'),
    });
  });

  const dropAll = GetFile('/in').to(RouteOnAttribute({ never: "${a:equals('b')}" }).route({ never: PutFile('/out') }));
  test.each([
    ['drops every input', dropAll, 'No input led to a result. FlowFiles ended: 1 on "unmatched"'],
    [
      'drops every input, while another source writes a file',
      [dropAll, GenerateFlowFile().schedule({ period: '1 day' }).to(PutFile('/out'))],
      'No input led to a result',
    ],
    [
      'passes over all that it has written for its second stage',
      [GetFile('/in').to(PutFile('/stage')), GetFile('/stage', { fileFilter: '.*csv' }).to(PutFile('/out'))],
      'read none of the files that the flow wrote to /stage',
    ],
    [
      'has no source for an input',
      [GetFile('/data/eu').to(PutFile('/out')), GetFile('/data/us').to(PutFile('/out'))],
      'would not read a b.txt. The input stands for /data',
    ],
  ])('a flow that %s exits with 1', (_, flow, told) => {
    put({ 'flow.json': flow });
    expect(cli(RUN)).toMatchObject({ status: 1, stderr: expect.stringContaining(told) });
  });

  test('an empty folder to expect says that no results are right', () => {
    put({ 'flow.json': dropAll, 'want/.gitkeep': '' });
    expect(cli(`${RUN} --expect want`)).toMatchObject({ status: 0 });
  });

  test('what a file manager leaves is no input or result, and a name may be in Latin-1', () => {
    put({ 'flow.json': GetFile('/in').to(PutFile('/out')), 'want/a b.txt': 'Arizona', 'want/café': '1' });
    for (const each of ['in/.DS_Store', 'in/._a', 'in/__MACOSX/a', 'want/Thumbs.db', 'out/desktop.ini'])
      put({ [each]: 'x' });
    writeFileSync(Buffer.concat([Buffer.from(folder), Buffer.from('/in/café', 'latin1')]), '1');
    expect(cli(`${RUN} --expect want`)).toMatchObject({ status: 0, stdout: expect.stringContaining('Wrote 2 files') });
  });

  test('an empty input folder proves nothing', () => {
    rmSync(join(folder, 'in/a b.txt'));
    expect(cli(RUN)).toMatchObject({ status: 2, stderr: expect.stringContaining('has no files') });
  });

  test('a reader that has gone does not change the exit code', async () => {
    put({ 'want/other': 'x' });
    const child = spawn(process.execPath, [resolve('dist/cli/main.js'), ...`${RUN} --expect want`.split(' ')], {
      cwd: folder,
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    child.stdout.destroy();
    expect(await once(child, 'exit')).toEqual([1, null]);
  });

  test('any components can be the two ends', () => {
    const route = RouteOnAttribute({ big: '${fileSize:gt(4)}' }).named('Sort');
    put({ 'flow.json': Processor('com.example.Consume').named('Kafka').to(route), 'in/b.txt': 'Ohio' });
    expect(cli(`${RUN} --without Kafka --into Sort --from Sort:big --from Sort:unmatched`)).toMatchObject({
      status: 0,
    });
    expect(read('out')).toEqual({ 'Sort-big/a b.txt': 'Arizona', 'Sort-unmatched/b.txt': 'Ohio' });
  });

  test.each([
    ['run flow.json --input in --output in/out', 'lies inside in'],
    ['run flow.json --input in --output .', 'has files in it'],
    ['run flow.json --input nowhere --output out', 'nowhere is not a folder'],
    ['run flow.json --input in --output out --timeout Infinity', 'It must be a number above 0, and at most'],
    ['run nothing.json --input in --output out', 'nothing.json'],
    ['run flow.json --input in', "'--output <dir>'"],
    [`${RUN} --param stat=Utah`, 'Did you mean "state"?'],
    [`${RUN} --secret state=NO_SUCH_VARIABLE`, 'is not set'],
  ])('%s exits with 2', (line, told) => {
    expect(cli(line)).toMatchObject({ status: 2, stderr: expect.stringContaining(told) });
    expect(existsSync(join(folder, 'out'))).toBe(false);
  });
});

test('validate tells a valid flow from an invalid one', () => {
  put({ 'good.json': production.to(PutFile('/x')), 'bad.json': UpdateAttribute({ a: '${b:nope()}' }) });
  expect(cli('validate good.json --engine embedded')).toMatchObject({ status: 0, stdout: 'good.json is valid.\n' });
  expect(cli('validate bad.json --engine embedded')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('nope'),
  });
});

test.each([
  ['nifi', '"flowContents"'],
  ['minifi-cpp', 'Flow Controller'],
  ['minifi-java', '"rootGroup"'],
  ['dsl', "from 'nifi-testkit'"],
])('convert writes %s', (format, mark) => {
  put({ 'flow.json': GetFile('/in').to(PutFile('/out')) });
  expect(cli(`convert flow.json --to ${format}`)).toMatchObject({ status: 0, stdout: expect.stringContaining(mark) });
  expect(cli(`convert flow.json --to ${format} --output flow.json`)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('exists'),
  });
});

test.each(['run', 'validate', 'convert', 'graph', 'codegen', 'images', 'doctor', 'prune', 'init'])(
  '%s has help',
  (command) => {
    expect(cli([command, '--help'])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(`Usage: nifi-testkit ${command}[^]*Exit codes`),
    });
  },
);

test('graph draws a flow', () => {
  put({ 'flow.json': GetFile('/in').named('<b>Read</b>').to(PutFile('/out')) });
  expect(cli('graph flow.json')).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/<svg[^]*(&lt;|&#60;|&#x3C;)b/),
  });
});

test.each(['doctor', 'images', 'prune'])('%s exits with 2 where no daemon answers', (command) => {
  const env = { DOCKER_HOST: `unix://${folder}/none.sock` };
  expect(cli(command, env)).toMatchObject({ status: 2, stderr: expect.stringContaining('none.sock') });
});

needs.suite('with a daemon', [needs.docker], () => {
  test('doctor runs a test in containers', () => {
    expect(cli('doctor')).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/^Daemon: .*embedded engine: passed$/ms),
    });
  });

  test('images names what it made ready', () => {
    expect(cli('images embedded')).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/^nifi-testkit\/runtime:\w+\n$/),
    });
  });
});
