/// <reference lib="esnext.disposable" />
import { Duplex } from 'node:stream';
import fc from 'fast-check';
import { nativeHost } from '../../embedded/native-host';
import { poll } from '../../common/poll';
import { EmbeddedEngine } from '../../engines/embedded/engine';
import { Funnel, InputPort, OutputPort, RemoteProcessGroup } from '../../flow/public';
import { localFolder } from './local-folder';
import { LocalNetwork } from './local-network';

const CONTENTS = ['first marked', '', 'third '.repeat(20)];

/** A socket whose bytes, in both directions, go through `tamper`. If that gives nothing, the connection breaks. */
function tampered(inner, tamper) {
  const outer = new Duplex({
    read() {},
    write(chunk, _, done) {
      const bytes = tamper(chunk);
      if (bytes) inner.write(bytes, done);
      else outer.destroy();
    },
    destroy(error, done) {
      inner.destroy();
      done(error);
    },
  });
  inner.on('data', (chunk) => {
    const bytes = tamper(chunk);
    if (bytes) outer.push(bytes);
    else outer.destroy();
  });
  inner.on('end', () => outer.push(null));
  return outer;
}

/** Two engines, with `CONTENTS` queued at the one that gives. */
async function transfer(direction, transport, { tamper = (bytes) => bytes, options = {}, isBlocked = false }) {
  const network = new LocalNetwork();
  const port = (direction === 'push' ? InputPort : OutputPort)(
    'port',
    RemoteProcessGroup('http://server:8080', { transport, yieldDuration: '1 ms' }),
    options,
  );
  const giving = Funnel().named('start').to(port);
  const taking = port.to(Funnel().named('end'));
  const load = async (name, flow) => {
    network.addHost(name);
    const engine = new EmbeddedEngine(
      {
        ...nativeHost(localFolder()),
        connect: async (host, to) => tampered(await network.connect(name, host, to), tamper),
        listen: (at, accept) => network.listen(name, at, accept),
      },
      { engine: 'embedded' },
    );
    let graph = flow.toGraph();
    if (isBlocked && flow === taking) {
      const components = graph.components.map((node) => (node.name === 'end' ? { ...node, disabled: true } : node));
      graph = {
        ...graph,
        components,
        connections: graph.connections.map((each) => ({ ...each, backPressureObjectThreshold: 1 })),
      };
    }
    const loaded = await engine.load({ graph, name, attachments: [] });
    return { engine, loaded, id: (component) => loaded.graph.components.find((node) => node.name === component).id };
  };
  const server = await load('server', direction === 'push' ? taking : giving);
  const client = await load('client', direction === 'push' ? giving : taking);
  const [giver, taker] = direction === 'push' ? [client, server] : [server, client];
  await server.engine.start({});
  await client.engine.start({ [client.id('port')]: server.loaded.publicPortIds[server.id('port')] });
  await giver.engine.send(
    giver.id('start'),
    CONTENTS.map((text) => ({ attributes: {}, content: Buffer.from(text) })),
  );
  const arrived = async () =>
    (await taker.engine.flowFiles({ componentId: taker.id('port'), relationship: '' }, 0)).map(({ content }) =>
      String(content),
    );
  const until = (isDone) =>
    poll(
      async () => isDone(await arrived()),
      60_000,
      () => 'The FlowFiles did not arrive.',
    );
  return {
    arrived,
    until,
    queued: async () => (await giver.engine.snapshot()).queues.reduce((sum, { count }) => sum + count, 0),
    logs: async () => JSON.stringify([await server.engine.logs(), await client.engine.logs()]),
    [Symbol.asyncDispose]: () => client.engine.unload().then(() => server.engine.unload()),
  };
}

const hasAll = (arrived) => CONTENTS.every((content) => arrived.includes(content));

describe.each(['push', 'pull'])('%s', (direction) => {
  describe.each(['RAW', 'HTTP'])('over %s', (transport) => {
    test('a connection that breaks at any step loses nothing', async () => {
      const property = fc.asyncProperty(fc.nat(24), fc.boolean(), async (step, compressed) => {
        await using run = await transfer(direction, transport, {
          tamper: (bytes) => (step-- === 0 ? undefined : bytes),
          options: { compressed },
        });
        await run.until(hasAll);
        expect(new Set(await run.arrived())).toEqual(new Set(CONTENTS));
      });
      const everyStep = Array.from({ length: 25 }, (_, step): [number, boolean] => [step, false]);
      await fc.assert(property, { seed: 20_270_102, examples: everyStep, numRuns: 35 });
    });

    test('a changed byte is caught by the checksum, and the data is sent again', async () => {
      let isSpent = false;
      const tamper = (bytes) => {
        if (isSpent || !bytes.includes('marked')) return bytes;
        isSpent = true;
        return Buffer.from(bytes.toString('latin1').replace('marked', 'marred'), 'latin1');
      };
      await using run = await transfer(direction, transport, { tamper });
      await run.until(hasAll);
      expect(await run.arrived()).toEqual(CONTENTS);
      expect(await run.logs()).toContain('The data changed on its way');
    });

    test('back pressure leaves all but the first batch with the giver', async () => {
      await using run = await transfer(direction, transport, { options: { batch: { count: 1 } }, isBlocked: true });
      await run.until((arrived) => arrived.length > 0);
      for (let look = 0; look < 20; look++) await run.queued();
      expect(await run.arrived()).toEqual(CONTENTS.slice(0, 1));
      expect(await run.queued()).toBe(2);
      expect(await run.logs()).toBe('[[],[]]');
    });
  });
});
