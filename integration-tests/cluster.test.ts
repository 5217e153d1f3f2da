import { createHash, randomBytes } from 'node:crypto';
import { createReadStream, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import {
  DockerTestCluster,
  GenerateFlowFile,
  GetFile,
  LocalTestCluster,
  NamedFilesOutputValidator,
  NoOutputValidator,
  outputValidator,
  Processor,
  PutFile,
  SingleFileOutputValidator,
} from 'nifi-testkit';
import { failureOf, onEach, PATIENT } from './support/targets';

const passThrough = GetFile('/tmp/input').to(PutFile('/tmp/output'));

onEach((target) => {
  test('text, bytes, a stream and an empty file arrive intact', async () => {
    const large = randomBytes(2.5 * 1024 * 1024);
    await using cluster = target.cluster();
    await cluster.deployFlow(passThrough);
    await cluster.putTestData('grüße 🙂', { name: 'tëxt $(x) a.txt' });
    await cluster.putTestData(new Uint8Array([0, 255, 13, 10]), { name: 'bytes' });
    await cluster.putTestData(Readable.from([large.subarray(0, 5), large.subarray(5)]), { name: 'stream' });
    await cluster.putTestData('', { name: 'empty' });
    const sha256 = createHash('sha256').update(large).digest('hex');
    const expected = {
      'tëxt $(x) a.txt': 'grüße 🙂',
      bytes: Buffer.from([0, 255, 13, 10]),
      stream: { sha256 },
      empty: '',
    };
    await cluster.assertOutput(new NamedFilesOutputValidator(expected), PATIENT);
    expect((await cluster.readFile('/tmp/output/stream')).equals(large)).toBe(true);
  });

  test('a stream that fails midway leaves no file', async () => {
    async function* broken() {
      yield randomBytes(3 * 1024 * 1024);
      throw new Error('the disk fell off');
    }
    await using cluster = target.cluster(new NoOutputValidator());
    await cluster.deployFlow(passThrough);
    expect(await failureOf(cluster.putTestData(broken()))).toBe('the disk fell off');
    expect(await failureOf(cluster.putTestData(createReadStream('no/such/file')))).toContain('no/such/file');
    await cluster.assertOutput(PATIENT);
  });

  test('a missing property fails the deployment, and the name is free again', async () => {
    await using cluster = target.cluster(new SingleFileOutputValidator('test'));
    const error = await cluster
      .deployFlow(Processor('GetFile').to(PutFile('/tmp/output')), { name: 'edge' })
      .catch((thrown) => thrown);
    expect(error).toMatchObject({
      code: 'INVALID_FLOW',
      details: [{ component: 'GetFile', subject: 'Input Directory' }],
    });
    expect(error.message).toContain('required');

    await cluster.putTestData('test');
    await cluster.deployFlow(passThrough, { name: 'edge' });
    await cluster.assertOutput(PATIENT);
  });

  test.each([
    ['a misspelled type', Processor('GetFiel'), 'Did you mean "GetFile"?'],
    [
      'a misspelled property',
      Processor('GetFile', { 'Input Directory': '/tmp/input', 'Batch Sise': 1 }),
      'Did you mean "Batch Size"?',
    ],
    [
      'a bad value',
      Processor('GetFile', { 'Input Directory': '/tmp/input', 'Batch Size': 'ten' }),
      '"Batch Size" = "ten"',
    ],
    ['a missing folder', GetFile('/tmp/nowhere'), '/tmp/nowhere'],
    [
      'a misspelled relationship',
      Processor('GetFile', { 'Input Directory': '/tmp/input' }).route({ sucess: PutFile('/tmp/output') }),
      'Did you mean "success"?',
    ],
    ['a bad period', GetFile('/tmp/input').schedule({ period: 'daily' }), '"schedule" = "daily"'],
    ['a bad cron expression', GetFile('/tmp/input').schedule({ cron: 'at noon' }), 'at noon'],
    ['a missing parameter', GetFile('#{folder}'), 'no parameter "folder"'],
    ['input to a source', GenerateFlowFile().to(GetFile('/tmp/input')), 'takes no input'],
  ])('%s fails the deployment', async (_, flow, told) => {
    await using cluster = target.cluster();
    expect(await failureOf(cluster.deployFlow(flow))).toContain(told);
  });
});

onEach(
  (target) => {
    test('files can be appended to, renamed and read', async () => {
      await using cluster = target.cluster();
      const path = await cluster.putTestResource('logs/app.log', 'one\n');
      await cluster.appendFile(path, 'two\n');
      await cluster.renameFile(path, '/tmp/output/old/app.log');
      const [file] = await cluster.readOutput();
      expect([file.name, await file.text()]).toEqual(['old/app.log', 'one\ntwo\n']);
      expect(await failureOf(cluster.readFile(path))).toBe(
        'Could not read /tmp/resources/logs/app.log: there is no such file. A flow may have taken it.',
      );
    });

    test('an input that no flow has taken is not overwritten', async () => {
      await using cluster = target.cluster();
      const path = await cluster.putTestData('first', { name: 'a' });
      expect(await failureOf(cluster.putTestData('second', { name: 'a' }))).toContain('Use another name');
      expect(String(await cluster.readFile(path))).toBe('first');
    });

    test('a check wakes on input that comes while it waits', async () => {
      await using cluster = target.cluster(outputValidator('one file', (files) => files.length === 1));
      await cluster.deployFlow(passThrough);
      const checking = cluster.checkOutput(PATIENT);
      await cluster.putTestData('test');
      expect(await checking).toBe(true);
    });

    test.each(['../escape', '/etc/passwd', 'a/../../input/b', '..\\escape', '', '.'])(
      'the resource name %j is refused',
      async (name) => {
        await using cluster = target.cluster();
        expect(await failureOf(cluster.putTestResource(name, 'x'))).toContain('does not stay inside /tmp/resources');
      },
    );

    test.each(['under_score', '-edge', 'localhost', '10.0.0.1', '', 'a'.repeat(64)])(
      'the deployment name %j is refused',
      async (name) => {
        await using cluster = target.cluster();
        expect(await failureOf(cluster.deployFlow(passThrough, { name }))).toContain('cannot be a host name');
      },
    );

    test('a name is given once, whatever its case', async () => {
      await using cluster = target.cluster();
      await cluster.deployFlow(passThrough, { name: 'edge' });
      expect(await failureOf(cluster.deployFlow(passThrough, { name: 'Edge' }))).toContain(
        'already has a host named "Edge"',
      );
    });

    test('a disposed cluster refuses work, and the stack points at the caller', async () => {
      const cluster = target.cluster(new NoOutputValidator());
      await cluster.deployFlow(passThrough);
      await cluster.dispose();
      await cluster.dispose();
      const error = await cluster.checkOutput().catch((thrown) => thrown);
      expect(error.code).toBe('DISPOSED');
      expect(error.stack.split('\n')[1]).toContain('cluster.test.ts');
    });

    test('disposal ends a check that is still waiting', async () => {
      const cluster = target.cluster(new SingleFileOutputValidator('never'));
      await cluster.deployFlow(passThrough);
      const checking = cluster.checkOutput({ timeoutMs: 3_600_000 }).catch((error) => error.code);
      await cluster.dispose();
      expect(await checking).toBe('DISPOSED');
    });
  },
  ['local', 'embedded'],
);

test("a local flow's paths stay inside its cluster", async () => {
  const outside = mkdtempSync(join(tmpdir(), 'outside-'));
  try {
    await using cluster = new LocalTestCluster(new NoOutputValidator());
    await cluster.putTestData('test');
    await cluster.deployFlow(
      GetFile('/tmp/input').to([PutFile(outside), PutFile(`${'../'.repeat(30)}${outside}/deep`)]),
    );
    await cluster.assertOutput(PATIENT);
    expect(readdirSync(outside)).toEqual([]);
    expect(existsSync(join(outside, 'deep'))).toBe(false);
  } finally {
    rmSync(outside, { recursive: true });
  }
});

test('a local cluster refuses a real engine, and never swaps it for its own', async () => {
  await using cluster = new LocalTestCluster();
  expect(await failureOf(cluster.deployFlow(passThrough, { engine: 'nifi' }))).toContain('Use DockerTestCluster');
});

test('a misspelled engine or option is refused', () => {
  expect(() => new DockerTestCluster(undefined, { engine: 'embeded' as never })).toThrow('Did you mean "embedded"?');
  expect(() => new DockerTestCluster(undefined, { isolaton: 'fresh' } as never)).toThrow('Did you mean "isolation"?');
});
