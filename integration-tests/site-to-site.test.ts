import { createHash } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { connect } from 'node:tls';
import {
  createAuthority,
  DockerTestCluster,
  GetFile,
  InputPort,
  LocalTestCluster,
  LogAttribute,
  NamedFilesOutputValidator,
  NoOutputValidator,
  OutputPort,
  PutFile,
  RemoteProcessGroup,
  SingleFileOutputValidator,
  UpdateAttribute,
  type EngineName,
} from 'nifi-testkit';
import * as needs from './support/needs';
import { BRIEF, failureOf, onEach, PATIENT, type Target } from './support/targets';

/** For each engine as the client, a suite for each engine that can be its server. */
function onEachPair(body: (client: Target, server: EngineName) => void, clients?: Target['name'][]) {
  onEach((client) => {
    needs.suite('to embedded', [], () => body(client, 'embedded'));
    if (client.name !== 'local') needs.suite('to nifi', [needs.nifi], () => body(client, 'nifi'));
  }, clients);
}

const fromEdge = InputPort('from-minifi', RemoteProcessGroup('http://nifi:8080/nifi'));
const sender = GetFile('/tmp/input').to(LogAttribute()).to(fromEdge);
const receiver = fromEdge.to(LogAttribute()).to(PutFile('/tmp/output'));

onEachPair((client, engine) => {
  test('the receiver is deployed first', async () => {
    await using cluster = client.cluster(new SingleFileOutputValidator('test'));
    await cluster.putTestData('test');
    await cluster.deployFlow(receiver, { name: 'nifi', engine });
    await cluster.deployFlow(sender);
    await cluster.assertOutput(PATIENT);
  });

  test('a sender that is deployed first waits, with its input untouched', async () => {
    await using cluster = client.cluster(new SingleFileOutputValidator('test'));
    const input = await cluster.putTestData('test');
    await cluster.deployFlow(sender);
    expect(await failureOf(cluster.assertOutput(new NoOutputValidator(), { timeoutMs: 50 }))).toContain('is waiting');
    expect(String(await cluster.readFile(input))).toBe('test');
    await cluster.deployFlow(receiver, { name: 'nifi', engine });
    await cluster.assertOutput(PATIENT);
  });
});

onEach((target) => {
  test('a port that never appears fails the check, by name', async () => {
    await using cluster = target.cluster(new NoOutputValidator());
    await cluster.putTestData('test');
    await cluster.deployFlow(sender, { name: 'edge' });
    expect(await failureOf(cluster.assertOutput(BRIEF))).toContain(
      '"edge" is waiting for the input port "from-minifi" on "nifi", and no deployment has that name',
    );
  });
});

type Way = { transport: 'RAW' | 'HTTP'; compressed: boolean };
const WAYS: Way[] = [
  { transport: 'RAW', compressed: false },
  { transport: 'HTTP', compressed: true },
  { transport: 'RAW', compressed: true },
  { transport: 'HTTP', compressed: false },
];
const nameOf = ({ transport, compressed }: Way) => `${transport}${compressed ? '-compressed' : ''}`;

/** Sends each input by every way at once, and writes what arrives to a folder for each way. */
async function connected(client: Target, engine: EngineName, direction: string, tls: boolean, ways: Way[]) {
  const url = tls ? 'https://centre:8443/nifi' : 'http://centre:8080/nifi';
  const source = GetFile('/tmp/input');
  const ports = ways.map((way) =>
    (direction === 'push' ? InputPort : OutputPort)(
      nameOf(way),
      RemoteProcessGroup(url, { transport: way.transport }),
      { compressed: way.compressed },
    ),
  );
  const giving = ports.map((port) => source.to(port));
  const taking = ports.map((port, at) => port.to(PutFile(`/tmp/output/${nameOf(ways[at]!)}`)));
  const cluster = client.cluster();
  try {
    await cluster.deployFlow(direction === 'push' ? taking : giving, { name: 'centre', engine, tls });
    await cluster.deployFlow(direction === 'push' ? giving : taking);
    return cluster;
  } catch (error) {
    await cluster.dispose();
    throw error;
  }
}

function byEachWay(ways: Way[], files: object) {
  const entries = ways.flatMap((way) =>
    Object.entries(files).map(([name, content]) => [`${nameOf(way)}/${name}`, content]),
  );
  return new NamedFilesOutputValidator(Object.fromEntries(entries));
}

onEachPair((client, engine) => {
  // MiNiFi C++ 0.99 can neither pull nor compress.
  const isLimited = client.engine === 'minifi-cpp';
  const ways = WAYS.filter(({ compressed }) => !(compressed && isLimited));
  const cases = (isLimited ? ['push'] : ['push', 'pull']).flatMap((direction) =>
    [false, true].map((tls) => ({ direction, tls })),
  );

  test.each(cases)('$direction by every transport, TLS $tls', async ({ direction, tls }) => {
    const files = { empty: '', 'naïve.txt': 'héllo', 'blocks.bin': Buffer.alloc(200_000, 'more than one block') };
    await using cluster = await connected(client, engine, direction, tls, ways);
    for (const [name, content] of Object.entries(files)) await cluster.putTestData(content, { name });
    await cluster.assertOutput(byEachWay(ways, files), PATIENT);
  });

  if ((client.engine === 'nifi') === (engine === 'nifi')) return;
  const large = isLimited
    ? cases.slice(0, 1)
    : cases.filter(({ direction, tls }) => (direction === 'push') === (tls === (engine === 'nifi')));
  test.each(large)('$direction of 100 MB, TLS $tls', async ({ direction, tls }) => {
    const hash = createHash('sha256');
    async function* megabytes() {
      for (let count = 0; count < 100; count++) {
        const chunk = Buffer.alloc(1_000_000, `megabyte ${count}`);
        hash.update(chunk);
        yield chunk;
      }
    }
    const two = tls ? ways.slice(0, 2) : ways.slice(-2);
    await using cluster = await connected(client, engine, direction, tls, two);
    await cluster.putTestData(megabytes(), { name: 'large' });
    await cluster.assertOutput(byEachWay(two, { large: { sha256: hash.digest('hex') } }), PATIENT);
  });
});

onEachPair(
  (client, engine) => {
    test('attributes arrive, with those that NiFi adds', async () => {
      await using cluster = client.cluster();
      const centre = await cluster.deployFlow(fromEdge.to(LogAttribute()), { name: 'nifi', engine });
      const edge = await cluster.deployFlow(UpdateAttribute({}).to(fromEdge), { name: 'edge' });
      const attributes = { 'clé 🔑': 'line\nbreak', empty: '', long: 'x'.repeat(100_000) };
      await edge.send('UpdateAttribute', { content: 'test', attributes });

      const [arrived] = await centre.receive('from-minifi', { count: 1, ...PATIENT });
      const [sent] = await edge.receive('UpdateAttribute', PATIENT);
      expect(arrived!.attributes).toMatchObject({ ...attributes, 's2s.host': expect.any(String) });
      expect(arrived!.attributes['uuid']).not.toBe(sent!.attributes['uuid']);
    });

    test("a secured port refuses a client from another authority, the last test's included", async () => {
      const port = InputPort('secure', RemoteProcessGroup('https://centre:8443/nifi'));
      const earlier = await (async () => {
        await using cluster = client.cluster(new SingleFileOutputValidator('test'));
        const identity = await cluster.certificate('edge');
        await cluster.putTestData('test');
        await cluster.deployFlow(port.to(PutFile('/tmp/output')), { name: 'centre', engine, tls: true });
        await cluster.deployFlow(GetFile('/tmp/input').to(port), { tls: identity });
        await cluster.assertOutput(PATIENT);
        return identity;
      })();

      await using cluster = client.cluster();
      const { ca } = await cluster.certificate('edge');
      await cluster.putTestData('test');
      await cluster.deployFlow(port.to(PutFile('/tmp/output')), {
        name: 'centre',
        engine,
        tls: true,
        allowErrors: [{ message: /./ }],
      });
      const edge = await cluster.deployFlow(GetFile('/tmp/input').to(port), {
        tls: { ...earlier, ca },
        allowErrors: [{ message: /./ }],
      });
      await cluster.eventually(
        async () => (await edge.logs()).some(({ level }) => level === 'error' || level === 'warn'),
        PATIENT,
      );
      expect(await failureOf(cluster.assertOutput(new SingleFileOutputValidator('test'), BRIEF))).toMatch(
        /1 FlowFile (queued before|held by) secure/,
      );
    });
  },
  ['local', 'nifi'],
);

needs.suite('a reused NiFi', [needs.nifi], () => {
  test("does not resume the last test's TLS session", async () => {
    let session;
    const get = async (cluster, identity = {}) => {
      const options = { socket: await cluster.connect('centre', 8443), session, rejectUnauthorized: false };
      const socket = connect({ ...options, ...identity }).on('session', (given) => (session = given));
      socket.write('GET /nifi-api/flow/about HTTP/1.0\r\nHost: centre:8443\r\n\r\n');
      return text(socket).catch(String);
    };
    const options = { engine: 'nifi', keepWarmMs: 5000 + Math.random() } as const;
    const deploy = async (cluster) =>
      (await cluster.deployFlow(UpdateAttribute(), { name: 'centre', tls: true })).containerId();
    const engine = await (async () => {
      await using earlier = new DockerTestCluster(options);
      const id = await deploy(earlier);
      const { cert, key } = await earlier.certificate('edge');
      await get(earlier, { cert, key });
      expect(await get(earlier)).toContain('200 OK');
      return id;
    })();
    await using cluster = new DockerTestCluster(options);
    expect(await deploy(cluster)).toBe(engine);
    expect(await get(cluster)).not.toContain('200 OK');
  });

  test("does not call the last test's site", async () => {
    {
      await using earlier = new DockerTestCluster(undefined, { engine: 'nifi' });
      await earlier.deployFlow(sender);
    }
    await using cluster = new DockerTestCluster(undefined, { engine: 'nifi' });
    const site = await cluster.stub('nifi', 8080);
    const later = await cluster.deployFlow(GetFile('/tmp/input'));
    // NiFi refreshes a remote group three seconds after its import, and nothing announces that it has not.
    await setTimeout(3500);
    expect(site.requests).toEqual([]);
    expect(await later.logs()).toEqual([]);
  });
});

onEach(
  (target) => {
    test('a flow sends to itself, whatever port its URL names', async () => {
      const port = InputPort('balance', RemoteProcessGroup('http://localhost:9090/nifi/'));
      await using cluster = target.cluster(new SingleFileOutputValidator('test'));
      await cluster.putTestData('test');
      await cluster.deployFlow([GetFile('/tmp/input').to(port), port.to(PutFile('/tmp/output'))]);
      await cluster.assertOutput(PATIENT);
    });
  },
  ['local', 'nifi'],
);

describe('mistakes', () => {
  test('a misspelled port is answered with those that exist', async () => {
    await using cluster = new LocalTestCluster(new NoOutputValidator());
    await cluster.deployFlow(InputPort('from-edge').to(PutFile('/tmp/output')), { name: 'nifi' });
    await cluster.deployFlow(sender);
    expect(await failureOf(cluster.assertOutput(BRIEF))).toContain(
      '"from-minifi" on "nifi", which has only "from-edge"',
    );
  });

  test('a client and a server that disagree about TLS fail the later deployment', async () => {
    await using cluster = new LocalTestCluster();
    await cluster.deployFlow(sender);
    expect(await failureOf(cluster.deployFlow(receiver, { name: 'nifi', tls: true }))).toContain(
      '"nifi" uses TLS. Use https://nifi:8443/nifi',
    );

    await cluster.deployFlow(receiver, { name: 'nifi' });
    const secure = GetFile('/tmp/input').to(InputPort('from-minifi', RemoteProcessGroup('https://nifi:8443/nifi')));
    expect(await failureOf(cluster.deployFlow(secure))).toContain(
      '"nifi" does not use TLS. Deploy it with { tls: true }',
    );
  });

  test('a bad URL and a bad identity are refused', async () => {
    await using cluster = new LocalTestCluster();
    const lost = GetFile('/tmp/input').to(InputPort('in', RemoteProcessGroup('nifi:8080')));
    expect(await failureOf(cluster.deployFlow(lost))).toContain('must be like http://nifi:8080/nifi');

    const [one, other] = [createAuthority().issue(['nifi']), createAuthority().issue(['nifi'])];
    expect(await failureOf(cluster.deployFlow(receiver, { tls: { ...one, key: other.key } }))).toContain(
      '"key" is not the key of "cert"',
    );
    expect(await failureOf(cluster.deployFlow(receiver, { tls: { ...one, ca: '/tmp/ca.pem' } }))).toContain(
      '"ca" holds no certificate',
    );
  });
});
