import { execFile } from 'node:child_process';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import { GetFile, loadFlow, PutFile, SingleFileOutputValidator } from 'nifi-testkit';
import { serveRegistry } from './docker/registry';
import * as needs from './support/needs';
import { failureOf, onEach, PATIENT } from './support/targets';

/** GetFile, ReplaceText, LogAttribute and PutFile at their defaults, as NiFi 2.11.0 exports them. */
const EXPORT = resolve('fixtures/flows/exported-by-2.11.0.json');

onEach((target) => {
  // CI has no NiFi but 2.3.0.
  const version = target.engine === 'nifi' && !process.env['NIFI_TESTKIT_NIFI_IMAGE'] ? '2.3.0' : undefined;

  test('an export of NiFi 2.11.0 reads input that is put later, without 30 s of waiting', async () => {
    await using cluster = target.cluster(new SingleFileOutputValidator('Utah'));
    await cluster.deployFlow(await loadFlow(EXPORT), { version });
    await cluster.putTestData('Arizona');
    expect(await cluster.checkOutput({ timeoutMs: 20_000 })).toBe(true);
  });

  test('in real time, a check does not pass while input waits for the next poll', async () => {
    await using cluster = target.cluster(new SingleFileOutputValidator('Utah'));
    await cluster.putTestData('Arizona');
    const flow = await cluster.deployFlow(await loadFlow(EXPORT), { version, timings: 'as-written' });
    await flow.receive('PutFile', { count: 1, ...PATIENT });
    await cluster.putTestData('late', { name: 'late' });
    expect(await failureOf(cluster.assertOutput({ timeoutMs: 1500 }))).toMatch(/late/);
  });
});

onEach(
  (target) => {
    test('the DSL on a later NiFi reads input that is put later', async () => {
      await using cluster = target.cluster(new SingleFileOutputValidator('test'));
      const version = target.engine === 'embedded' ? '2.11.0' : undefined;
      await cluster.deployFlow(GetFile('/tmp/input').to(PutFile('/tmp/output')), { version });
      await cluster.putTestData('test');
      expect(await cluster.checkOutput({ timeoutMs: 20_000 })).toBe(true);
    });
  },
  ['local', 'nifi'],
);

onEach(
  (target) => {
    test('a failure says so if the engine is older than the export', async () => {
      const failureOn = async (version) => {
        await using cluster = target.cluster(new SingleFileOutputValidator('other'));
        await cluster.putTestData('Arizona');
        await cluster.deployFlow(await loadFlow(EXPORT), { version });
        return await failureOf(cluster.assertOutput({ timeoutMs: 400 }));
      };
      expect(await failureOn('2.3.0')).toContain('exported by NiFi 2.11.0, but ran on the older NiFi 2.3.0');
      expect(await failureOn(undefined)).not.toContain('older');
    });
  },
  ['local'],
);

needs.suite('on the command line', [needs.docker], () => {
  const validate = (env, ...args) =>
    promisify(execFile)(
      process.execPath,
      ['dist/cli/main.js', 'validate', 'fixtures/flows/exported-by-2.11.0.json', ...args],
      {
        env: { ...process.env, NIFI_TESTKIT_NIFI_IMAGE: '', ...env },
      },
    );

  test("the export's image is pulled, and the error says how to choose another", async () => {
    const registry = await serveRegistry();
    const message = await failureOf(validate({ NIFI_TESTKIT_IMAGE_MIRROR: registry.host }, '--engine', 'nifi')).finally(
      () => registry.close(),
    );
    expect(message).toMatch(/exported by NiFi 2\.11\.0.*apache\/nifi:2\.11\.0.*use --nifi-version or --image/s);
  });

  test('--nifi-version reaches the engine', async () => {
    expect((await validate({}, '--engine', 'embedded', '--nifi-version', '2.3.0')).stdout).toContain('is valid');
    expect(await failureOf(validate({}, '--engine', 'embedded', '--nifi-version', '1.0.0'))).toContain('1.0.0');
  });
});
