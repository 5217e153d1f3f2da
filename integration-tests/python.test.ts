import { execFileSync, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { zipSync } from 'fflate';
import {
  DockerTestCluster,
  Funnel,
  JsonRecordSetWriter,
  JsonTreeReader,
  LocalTestCluster,
  LogAttribute,
  parseFlow,
  Processor,
  toFlowDefinition,
} from 'nifi-testkit';
import * as needs from './support/needs';
import { BRIEF, failureOf, PATIENT } from './support/targets';

const SHOUT = 'fixtures/python';
const root = mkdtempSync(join(tmpdir(), 'python-'));
afterAll(() => rmSync(root, { recursive: true }));

function folderOf(files) {
  const folder = mkdtempSync(join(root, 'code-'));
  for (const [name, content] of Object.entries<any>(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

const source = (name, body, { kind = 'FlowFileTransform', head = '', dependencies = [] as string[] } = {}) => `
from nifiapi.${kind.toLowerCase()} import ${kind}, ${kind}Result as Result
${head}
class ${name}(${kind}):
    class Java:
        implements = ['org.apache.nifi.python.processor.${kind}']
    class ProcessorDetails:
        version = '1.0.0'
        dependencies = ${JSON.stringify(dependencies)}
    def __init__(self, **kwargs):
        super().__init__()
${body}
`;
const giving = (expression) =>
  `    def transform(self, context, flowfile): return Result('success', contents=${expression})`;

const WHEEL = zipSync({
  'greetings.py': Buffer.from('WORD = "hello"'),
  'greetings-1.0.dist-info/METADATA': Buffer.from('Metadata-Version: 2.1\nName: greetings\nVersion: 1.0\n'),
  'greetings-1.0.dist-info/WHEEL': Buffer.from('Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n'),
  'greetings-1.0.dist-info/RECORD': Buffer.from(''),
});
const wheels = folderOf({ 'greetings-1.0-py3-none-any.whl': WHEEL });
const GREET = source('Greet', giving('greetings.WORD'), { head: 'import greetings', dependencies: ['greetings==1.0'] });

const nifi = () => new DockerTestCluster({ engine: 'nifi' });

/** What one FlowFile becomes in a test of its own, and the container that the test had. */
async function through(type, python, content = 'hi') {
  await using cluster = nifi();
  const flow = await cluster.deployFlow(Processor(type), { python });
  await flow.send(type, { content });
  const [{ text, attributes }] = await flow.receive(type, { count: 1, ...PATIENT });
  return { text, attributes, container: await flow.containerId() };
}

async function refusalOf(type, python) {
  await using cluster = nifi();
  return await failureOf(cluster.deployFlow(Processor(type), { python }));
}

test('the option refuses what it cannot load', async () => {
  await using cluster = new LocalTestCluster();
  expect(await failureOf(cluster.deployFlow(LogAttribute(), { python: [SHOUT] }))).toContain("engine: 'nifi'");
});

needs.suite('Python processors', [needs.nifi], () => {
  test('the next test has the same engine, and nothing that a module held', async () => {
    const [first, second] = [await through('Shout', [SHOUT]), await through('Shout', [SHOUT])];
    expect(first).toMatchObject({ text: 'HI!', attributes: { seen: '1' } });
    expect(second).toMatchObject({ text: 'HI!', attributes: { seen: '1' }, container: first.container });
  });

  test('an exception is explained with its traceback, in the file as the test named it', async () => {
    await using cluster = nifi();
    const flow = await cluster.deployFlow(Processor('Shout'), { python: [SHOUT] });
    await flow.send('Shout', { content: '' });
    const failure = await failureOf(flow.receive('Shout', { count: 1, ...PATIENT }));
    expect(failure).toContain('1 FlowFile lost on "failure" of Shout');
    expect(failure).toMatch(
      /Traceback.*\n +File "fixtures\/python\/Shout.py", line 27, in transform\n +raise .*\n +ValueError: there is nothing to shout/,
    );
  });

  test('NiFi judges their properties', async () => {
    await using cluster = nifi();
    const deploy = (properties) => cluster.deployFlow(Processor('Shout', properties), { python: [SHOUT] });
    expect(await failureOf(deploy({ Ending: '' }))).toMatch(/Shout: "Ending".*cannot be empty/);
    expect(await failureOf(deploy({ Endng: '?' }))).toContain('Did you mean "Ending"?');
  });

  test('a YAML test takes them, and an export that lacks them says how to give them', async () => {
    const exported: any = toFlowDefinition(Funnel().to(Processor('Shout', { Ending: '?' })));
    const bundle = { group: 'org.apache.nifi', artifact: 'python-extensions', version: '1.0.0' };
    Object.assign(exported.flowContents.processors[0], {
      bundle,
      autoTerminatedRelationships: ['success', 'failure', 'original'],
    });
    const folder = folderOf({
      'flow.json': JSON.stringify(exported),
      'a.flowtest.yaml': `{ flow: flow.json, engine: nifi, python: ${resolve(SHOUT)}, tests: [{ name: shouts, steps: [
        { send: Shout, content: a }, { expect: Shout, flowFiles: [{ content: "A?" }], timeoutMs: 60000 }] }] }`,
    });
    const { stdout, stderr } = spawnSync(process.execPath, [resolve('dist/cli/main.js'), 'test'], {
      cwd: folder,
      encoding: 'utf8',
    });
    expect(stdout + stderr).toContain('1 passed');
    await using cluster = nifi();
    const failure = await failureOf(cluster.deployFlow(parseFlow(JSON.stringify(exported)), { python: [] }));
    expect(failure).toContain('It is written in Python: load its code with the option "python"');
  });

  test('changed code takes the place of the old, in the same engine', async () => {
    const changed = folderOf({ 'Shout.py': readFileSync(`${SHOUT}/Shout.py`, 'utf8').replace('upper', 'title') });
    const [first, second] = [await through('Shout', [SHOUT]), await through('Shout', [changed])];
    expect([first.text, second.text, second.container]).toEqual(['HI!', 'Hi!', first.container]);
  });

  test.each([
    ['beside its code', 'os.path.dirname(__file__)'],
    ['in its environment', 'sys.prefix'],
    ["in NiFi's home", "'.'"],
  ])('a file that a processor writes %s is gone in the next test', async (_, place) => {
    const head = `import os, sys
def count():
    with open(${place} + '/count', 'a+') as file:
        file.write('x'); file.seek(0)
        return file.read()`;
    const folder = folderOf({ 'Count.py': source('Count', giving('count()'), { head }) });
    expect([(await through('Count', [folder])).text, (await through('Count', [folder])).text]).toEqual(['x', 'x']);
  });

  test('a source, a package with a relationship of its own, and a record processor work together', async () => {
    const once = `    given = False
    def create(self, context):
        if self.given: return None
        self.given = True
        return Result('success', contents='[{"n":1},{"n":2}]')`;
    const sorting = `    def getRelationships(self): return [Relationship('long', ''), Relationship('short', '')]
    def transform(self, context, flowfile): return Result('long' if flowfile.getSize() > LIMIT else 'short')`;
    const doubling = `    def transform(self, context, record, schema, attributes):
        return Result(record={'n': record['n'] * 2}, relationship='success')`;
    const folder = folderOf({
      'Make.py': source('Make', once, { kind: 'FlowFileSource' }),
      'sorting/__init__.py': '',
      'sorting/limits.py': 'LIMIT = 5',
      'sorting/Sort.py': source('Sort', sorting, {
        head: 'from nifiapi.relationship import Relationship\nfrom limits import LIMIT',
      }),
      'Double.py': source('Double', doubling, { kind: 'RecordTransform' }),
    });
    const double = Processor('Double', { 'Record Reader': JsonTreeReader(), 'Record Writer': JsonRecordSetWriter() });
    await using cluster = nifi();
    const flow = await cluster.deployFlow(Processor('Make').to(Processor('Sort').route({ long: double })), {
      python: [folder],
    });
    const [doubled] = await flow.receive('Double', { count: 1, ...PATIENT });
    expect(await doubled.records()).toEqual([{ n: 2 }, { n: 4 }]);
  });

  test('a missing dependency fails the deployment with advice, and wheels bring it', async () => {
    const folder = folderOf({ 'Greet.py': GREET });
    const failure = await refusalOf('Greet', [folder]);
    expect(failure).toContain('Greet: NiFi could not install greetings');
    expect(failure).toMatch(/pip download --dest wheels .*--python-version 3\.\d+ .*"greetings/);
    expect((await through('Greet', [folder, wheels])).text).toBe('hello');
  });

  test('an import that fails is shown with its traceback', async () => {
    const folder = folderOf({ 'Greet.py': source('Greet', giving("''"), { head: 'import greetings' }) });
    expect(await refusalOf('Greet', [folder])).toMatch(
      /Greet.py", line 3, in <module>\n +import greetings\n +ModuleNotFoundError: No module named 'greetings'\n.*\n +pip download/,
    );
  });

  test('an exception at the start fails the deployment with its traceback', async () => {
    const folder = folderOf({
      'Greet.py': source('Greet', `    def onScheduled(self, context): {}['key']\n${giving("''")}`),
    });
    expect(await refusalOf('Greet', [folder])).toMatch(
      /did not start[^]*Greet.py", line 12, in onScheduled[^]*KeyError: 'key'/,
    );
  });

  test('those in a NAR load with the dependencies that it holds', async () => {
    const manifest =
      'Manifest-Version: 1.0\nNar-Group: com.example\nNar-Id: greet\nNar-Version: 1.0.0\nBuild-Timestamp: 2026-01-01T00:00:00Z\n';
    const nar = zipSync({
      'META-INF': { 'MANIFEST.MF': Buffer.from(manifest) },
      'Greet.py': Buffer.from(GREET),
      'NAR-INF': { 'bundled-dependencies': { 'greetings.py': Buffer.from('WORD = "bundled"') } },
    });
    await using cluster = nifi();
    const flow = await cluster.deployFlow(Processor('Greet'), {
      python: [],
      nars: [join(folderOf({ 'greet.nar': nar }), 'greet.nar')],
    });
    await flow.send('Greet', {});
    expect((await flow.receive('Greet', { count: 1, ...PATIENT }))[0].text).toBe('bundled');
  });

  test('one that hangs is named, and does not cost the next test its engine', async () => {
    const folder = folderOf({ 'Hang.py': source('Hang', giving('time.sleep(600)'), { head: 'import time' }) });
    let container;
    {
      await using cluster = nifi();
      const flow = await cluster.deployFlow(Processor('Hang'), { python: [folder] });
      await flow.send('Hang', {});
      expect(await failureOf(flow.receive('Hang', BRIEF))).toMatch(/1 FlowFile (held by|queued before) Hang/);
      container = await flow.containerId();
    }
    expect((await through('Shout', [SHOUT])).container).toBe(container);
  });

  test('a syntax error or a byte order mark fails the deployment, with file and line', async () => {
    const folder = folderOf({ 'Bad.py': '\n\ndef broken(:\n', 'Marked.py': '\ufeffimport os\r\n' });
    const failure = await refusalOf('Bad', [folder]);
    expect(failure).toMatch(/code-\w+\/Bad.py, line 3: SyntaxError/);
    expect(failure).toMatch(/Marked.py, line 1: .*no byte order mark/);
  });

  test('paths that give nothing, or the same name twice, are refused', async () => {
    expect(await refusalOf('Shout', ['absent'])).toContain('Could not read the Python code in absent');
    expect(await refusalOf('Shout', [folderOf({ 'a.txt': '' })])).toContain('has no .py or .whl file');
    expect(await refusalOf('Shout', [SHOUT, folderOf({ 'Shout.py': '' })])).toContain('only one "Shout.py"');
  });

  test("those in an image's python_extensions load, with the wheels that the image names", async () => {
    const assembled = 'nifi-testkit/nifi:2.3.0';
    const base = process.env['NIFI_TESTKIT_NIFI_IMAGE'] || (needs.image(assembled) ? 'apache/nifi:2.3.0' : assembled);
    const image = `nifi-testkit-test/own-nifi:${randomUUID()}`;
    const folder = folderOf({
      'Greet.py': GREET,
      'wheels/greetings-1.0-py3-none-any.whl': WHEEL,
      Dockerfile: `FROM ${base}\nCOPY *.py python_extensions/\nCOPY wheels /wheels\nENV PIP_FIND_LINKS=/wheels UV_FIND_LINKS=/wheels`,
    });
    copyFileSync(`${SHOUT}/Shout.py`, join(folder, 'Shout.py'));
    const docker = (...args) => execFileSync('docker', args, { stdio: 'pipe' }).toString().trim();
    const label = `nifi-testkit-test=${randomUUID()}`;
    docker('build', '--network', 'none', '--label', label, '--tag', image, folder);
    try {
      await using cluster = new DockerTestCluster({ engine: 'nifi', image, isolation: 'fresh' });
      const flow = await cluster.deployFlow(Processor('Greet').to(Processor('Shout')));
      await flow.send('Greet', {});
      expect((await flow.receive('Shout', { count: 1, ...PATIENT }))[0].text).toBe('HELLO!');
    } finally {
      // A primed image has the label too.
      docker(
        'rmi',
        '--force',
        ...docker('images', '--filter', `label=${label}`, '--format', '{{.Repository}}:{{.Tag}}').split('\n'),
      );
    }
  });
});
