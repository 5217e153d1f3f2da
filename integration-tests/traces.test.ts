import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import createDebug from 'debug';
import { unzipSync, zipSync } from 'fflate';
import {
  ControlRate,
  DBCPConnectionPool,
  DockerTestCluster,
  MapCacheClientService,
  MapCacheServer,
  merge,
  Processor,
  PutFile,
  PutSFTP,
  UpdateAttribute,
} from 'nifi-testkit';
import { driverPath } from '../src/cluster/systems/jdbc-driver';
import * as needs from './support/needs';
import { failureOf, PATIENT } from './support/targets';

const NAR = 'fixtures/salutation-nar/target/salutation-nar-1.0.0.nar';
const GROOVY = 'fixtures/salutation-nar/target/groovy.jar';
const JDBC_DRIVER = driverPath();
const HOME = '/opt/nifi/nifi-current';

// A keeper of its own, so that no other file's test can take the engine between two of ours.
const options = { engine: 'nifi', keepWarmMs: 5000 + Math.random() } as const;
const untidy = Processor('com.example.Untidy').named('Last');
const untouched = UpdateAttribute().named('Last');
const pool = (databaseDriverClassName, more = {}) =>
  DBCPConnectionPool({
    databaseConnectionUrl: 'jdbc:postgresql://database/postgres',
    databaseDriverClassName,
    ...more,
  });
const shell = (script) =>
  Processor('ExecuteStreamCommand', {
    'Command Path': 'sh',
    'Command Arguments': `-c|${script}`,
    'Argument Delimiter': '|',
    'Ignore STDIN': 'true',
    'Output Destination Attribute': 'printed',
  });

/** A whole test, which sends one FlowFile through a flow. `during` runs before its end. */
async function run(flow, first, { attributes = {}, relationship = 'success', during = async (_) => {}, ...more } = {}) {
  await using cluster = new DockerTestCluster(options);
  const source = typeof flow === 'function' ? await flow(cluster) : flow;
  const deployment = await cluster.deployFlow(source, { name: 'nifi', ...more });
  await deployment.send(first, { attributes });
  const [last] = await deployment.receive('Last', { relationship, count: 1, ...PATIENT });
  await during(cluster);
  return { attributes: last.attributes, engine: await deployment.containerId() };
}

const runShell = (script) => run(shell(script).named('Last'), 'Last', { relationship: 'original' });
const runUntidy = (leave) => run(untidy, 'Last', { attributes: { leave }, nars: [NAR] } as object);

/** The NAR with Groovy in it, under the name of one of NiFi's own, so that its classes outlive a test as ExecuteScript's do. */
async function scriptingNar() {
  let version;
  const during = async (cluster) => {
    ({ version } = (await (await cluster.fetch('http://nifi:8080/nifi-api/flow/about')).json()).about);
  };
  await run(untouched, 'Last', { during });
  const files = {
    ...unzipSync(readFileSync(NAR)),
    'META-INF/MANIFEST.MF': Buffer.from(`Nar-Id: groovy-nar\nNar-Group: org.apache.nifi\nNar-Version: ${version}\n`),
    'META-INF/bundled-dependencies/groovy.jar': readFileSync(GROOVY),
  };
  mkdirSync('.cache', { recursive: true });
  writeFileSync('.cache/groovy.nar', zipSync(files, { level: 0 }));
  return '.cache/groovy.nar';
}

let scripting;
const runGroovy = async (groovy, flow = untidy as unknown) =>
  run(flow, 'Last', { attributes: { groovy }, nars: [await (scripting ??= scriptingNar())] } as object);

/** Gives a test's result, and what was said about the reuse of its engine. */
async function withReasons(test) {
  const lines: string[] = [];
  const log = jest.spyOn(createDebug, 'log').mockImplementation((...words) => void lines.push(words.join(' ')));
  createDebug.enable('nifi-testkit:reuse');
  try {
    return { ...(await test()), reasons: lines.join('\n') };
  } finally {
    createDebug.disable();
    log.mockRestore();
  }
}

const files = [NAR, GROOVY, JDBC_DRIVER].map((path) => needs.file(path, 'run npm run images'));

needs.suite('what a test leaves in NiFi', [needs.nifi, ...files], () => {
  test("a NAR's static fields, the JVM's defaults and temporary files start anew", async () => {
    const first = await runUntidy('property locale authenticator file');
    const second = await runUntidy('');
    expect(second.engine).toBe(first.engine);
    expect(second.attributes).toMatchObject({
      'found.runs': '0',
      'found.property': 'null',
      'found.locale': first.attributes['found.locale'],
      'found.authenticator': 'false',
      'found.file': 'false',
    });
  });

  test('a NAR is gone for a test that does not bring it', async () => {
    const { engine } = await runUntidy('');
    expect(await failureOf(run(untidy, 'Last'))).toContain('com.example.Untidy');
    expect((await runUntidy('')).engine).toBe(engine);
  });

  test('a file that a name led out of its folder is gone', async () => {
    const escapes = UpdateAttribute({ filename: '${path}../../var/tmp/left' }).to(PutFile('/tmp/output').named('Last'));
    const { engine } = await run(escapes, 'UpdateAttribute');
    expect(await runShell('ls /var/tmp')).toMatchObject({ engine, attributes: { printed: '' } });
  });

  test("a program's files, and the processes that it left behind, are gone", async () => {
    const places = `/var/tmp/left /dev/shm/left ${HOME}/left ${HOME}/conf/left`;
    const leaves = `for each in ${places}; do mkdir -p $each/in; touch $each/in/file; done; (sleep 7654 > /dev/null 2>&1 &)`;
    const looks = `ls -d ${places} 2> /dev/null; grep -ls '765[4]' /proc/[0-9]*/cmdline; true`;
    const first = await runShell(`${leaves}; sleep 0.1; ${looks}`);
    expect(first.attributes.printed).toMatch(/left\n[^]*cmdline/);
    expect(await runShell(looks)).toMatchObject({ engine: first.engine, attributes: { printed: '' } });
  });

  test('counters and nextInt() start from zero', async () => {
    const counts = Processor('UpdateCounter', { 'counter-name': 'seen' }).to(
      UpdateAttribute({ number: '${nextInt()}' }).named('Last'),
    );
    const during = async (cluster) => {
      const { counters } = await (await cluster.fetch('http://nifi:8080/nifi-api/counters')).json();
      expect(counters.aggregateSnapshot.counters.map(({ valueCount }) => valueCount)).toEqual([1, 1]);
    };
    const { engine } = await run(counts, 'UpdateCounter', { during });
    expect(await run(counts, 'UpdateCounter', { during })).toMatchObject({ engine, attributes: { number: '0' } });
  });

  test('a flow that stays imported keeps no field, state, yield, cache entry or FlowFile', async () => {
    const cache = MapCacheClientService({ serverHostname: 'localhost' });
    const flow = Processor('UpdateAttribute', {
      'Store State': 'Store state locally',
      'Stateful Variables Initial Value': '0',
      n: "${getStateValue('n'):plus(1)}",
    })
      .named('Count')
      .to(
        Processor('DetectDuplicate', { 'Cache Entry Identifier': 'same', 'Distributed Cache Service': cache }).route({
          'non-duplicate': ControlRate({
            rateControlCriteria: 'flowfile count',
            maximumRate: '1',
            timeDuration: '1 day',
          }).named('Last'),
        }),
      );
    const ids: string[] = [];
    for (const content of ['first', 'second']) {
      await using cluster = new DockerTestCluster(options);
      const deployment = await cluster.deployFlow(flow.withServices(MapCacheServer()), { name: 'nifi' });
      await deployment.send('Count', { content });
      const passed = await deployment.receive('Last', { count: 1, maxSkip: 0, ...PATIENT });
      expect(passed).toMatchObject([{ text: content, attributes: { n: '1' } }]);
      await deployment.send('Last', { content: 'stays queued' });
      const root = await (await cluster.fetch('http://nifi:8080/nifi-api/flow/process-groups/root')).json();
      ids.push(...root.processGroupFlow.flow.processGroups.map(({ id }) => id));
    }
    expect(ids).toEqual([ids[0], ids[0]]);
  });

  test('a flow stays imported when only the values of its parameters differ', async () => {
    const flow = Processor('RouteOnAttribute', { big: '${size:gt(#{limit})}' })
      .named('Route')
      .route({ big: UpdateAttribute({ limit: '#{limit}' }).named('Last') });
    const groups = new Set();
    const during = async (cluster) => {
      const root = await (await cluster.fetch('http://nifi:8080/nifi-api/flow/process-groups/root')).json();
      groups.add(root.processGroupFlow.flow.processGroups[0].id);
    };
    for (const limit of ['20', '2', '7']) {
      const attributes = { size: String(Number(limit) + 1) };
      expect((await run(flow.withParameters({ limit }), 'Route', { attributes, during })).attributes.limit).toBe(limit);
    }
    expect(groups.size).toBe(1);
  });

  test('a service or a processor that failed to start leaves the engine fit for the next test', async () => {
    const { engine } = await runShell('true');
    const listens = (name) => Processor('ListenTCP', { Port: '7001' }).named(name);
    const flows = [untouched.withServices(pool('no.such.Driver')), merge(listens('One'), listens('Two')).to(untouched)];
    for (const flow of flows) expect(await failureOf(run(flow, 'Last'))).toContain('failed to start');
    expect((await runShell('true')).engine).toBe(engine);
  });

  test('a JDBC driver is deregistered, and a tidy script keeps the engine', async () => {
    const withPool = async (cluster) => {
      const databaseDriverLocations = await cluster.putTestResource('driver.jar', readFileSync(JDBC_DRIVER));
      return untidy.withServices(pool('org.postgresql.Driver', { databaseDriverLocations }));
    };
    // DriverManager shows a driver only to code that can load its class, but it logs each one that it skips.
    const drivers = `def log = new StringWriter(); java.sql.DriverManager.logWriter = new PrintWriter(log)
      java.sql.DriverManager.drivers; java.sql.DriverManager.logWriter = null
      [groovy.grape.Grape.enableAutoDownload, log.toString().contains('skipping')]`;
    const first = await runGroovy(drivers, withPool);
    expect(first.attributes.result).toBe('[true, true]');
    expect(await runGroovy(drivers)).toMatchObject({ engine: first.engine, attributes: { result: '[true, false]' } });
  });

  test('the security provider that SFTP adds is gone, and SFTP adds it again', async () => {
    const providers = 'java.security.Security.providers*.getName()';
    const before = await runGroovy(providers);
    // The library adds it before it connects, so no server is needed.
    const upload = PutSFTP({ hostname: 'localhost', username: 'partner', password: 'open sesame' }).named('Upload');
    const flow = upload.route({ failure: untidy });
    for (let turn = 0; turn < 2; turn++) {
      const more = { attributes: { groovy: providers }, nars: [await scripting], allowErrors: ['Upload'] };
      const { engine, attributes } = await run(flow, 'Upload', more);
      expect([engine, attributes.result]).toEqual([before.engine, expect.stringContaining('BC')]);
    }
    expect(await runGroovy(providers)).toMatchObject({
      engine: before.engine,
      attributes: { result: before.attributes.result },
    });
  });

  test('what cannot be undone retires the engine, and each reason is told', async () => {
    const during = (cluster) =>
      cluster.fetch('http://nifi:8080/nifi-api/process-groups/root/funnels', {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify({ revision: { version: 0 }, component: {} }),
      });
    const attributes = {
      leave: 'jdk-property security port thread virtual-thread',
      groovy: 'String.metaClass.shout = { -> 1 }; groovy.grape.Grape.enableAutoDownload = false',
    };
    const flow = shell('echo changed >> conf/nifi.properties').route({ original: untidy });
    const nars = [await (scripting ??= scriptingNar())];
    const { engine, reasons } = await withReasons(() =>
      run(flow, 'ExecuteStreamCommand', { attributes, during, nars } as object),
    );
    for (const reason of [
      `changed ${HOME}/conf/nifi.properties`,
      'set the system property jdk.tls.client.protocols',
      "changed the JVM's security properties",
      'changed the methods of java.lang.String',
      'changed a static field of groovy.grape.Grape',
      'POST /nifi-api/process-groups/root/funnels',
      'left the thread "untidy platform"',
      'left the thread "untidy virtual"',
      'left port 9123 open',
    ])
      expect(reasons).toContain(reason);
    const next = await runShell('grep -c changed conf/nifi.properties; true');
    expect([next.engine === engine, next.attributes.printed]).toEqual([false, '0\n']);
  });
});
