import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { findDaemon } from '../../src/docker/daemon';
import { Docker } from '../../src/docker/docker';
import * as needs from '../support/needs';
import { belongings, docker, envOf, extraDaemons, linux } from './daemons';

const IDLE = ['node', '-e', 'process.stdin.resume()'];

async function open(name?: string) {
  const id = randomUUID();
  const daemon = await Docker.connect(findDaemon(undefined, { ...process.env, ...envOf(name) }), { id });
  const image = await daemon.nodeImage(() => {});
  const create = (command, options) => daemon.createContainer({ image, command }, { hostname: 'box', ...options });
  return { id, daemon, image, create, [Symbol.asyncDispose]: () => daemon.removeAll() };
}

for (const [label, name, lack] of [
  ['Docker', undefined, needs.docker],
  ['Podman', 'podman', extraDaemons],
]) {
  needs.suite(`containers on ${label}`, [lack], () => {
    test('all output arrives, each time that one starts', async () => {
      await using run = await open(name);
      const program = `console.error('e'); process.stdout.write('o'.repeat(1e6)); process.exitCode = 7`;
      const container = await run.create(['node', '-e', program], { network: await run.daemon.createNetwork() });
      for (const _ of [1, 2]) {
        const { stdio, stderr, exit } = await container.start();
        const [out, error] = await Promise.all([text(stdio), text(stderr)]);
        expect([out.length, error, (await exit).exitCode]).toEqual([1e6, 'e\n', 7]);
      }
    });

    test('one ends with another, and removal takes running and paused ones alike', async () => {
      await using run = await open(name);
      const network = await run.daemon.createNetwork();
      const forever = ['node', '-e', 'setInterval(() => {}, 1000)'];
      const anchor = await run.create(IDLE, { network, init: true });
      const lifeline = await anchor.start();
      const follower = await (await run.create(forever, { network, dieWith: anchor })).start();
      lifeline.stdio.destroy();
      expect((await follower.exit).exitCode).toBe(137);

      await anchor.start();
      const paused = await run.create(forever, { network, dieWith: anchor });
      await paused.start();
      await paused.pause();
      await run.daemon.createVolume();
      expect((await run.daemon.removeAll()).problems).toEqual([]);
      expect(await belongings(name, run.id)).toEqual([]);
      await expect(run.daemon.createVolume()).rejects.toMatchObject({ code: 'DISPOSED' });
    });

    test("a sweep spares a live run, and a user's container that has a dead run's label", async () => {
      await using live = await open(name);
      await using other = await open(name);
      await live.daemon.createNetwork();
      const label = `--label=nifi-testkit.owner=${randomUUID()}`;
      const users = await docker(name, 'create', label, '--network=none', live.image, 'node');
      const before = await belongings(name, live.id);
      await other.daemon.sweep();
      expect(await docker(name, 'rm', users)).toBe(users);
      expect(before).toHaveLength(2);
      expect(await belongings(name, live.id)).toEqual(before);
    });
  });
}

needs.suite('networks', [needs.docker, linux], () => {
  test("a listener on the host answers on Docker's own internal networks, and not on ours", async () => {
    const server = createServer((socket) => socket.end('reached')).listen(0);
    await once(server, 'listening');
    await using run = await open();
    const probe = (gateway) => [
      'node',
      '-e',
      `net.connect(${server.address().port}, '${gateway}').on('error', (e) => console.log(e.code)).pipe(process.stdout)`,
    ];
    const plain = await docker(undefined, 'network', 'create', '--internal', `plain-${run.id}`);
    try {
      const gateway = await docker(undefined, 'network', 'inspect', '-f', '{{(index .IPAM.Config 0).Gateway}}', plain);
      expect(await docker(undefined, 'run', '--rm', `--network=${plain}`, run.image, ...probe(gateway))).toBe(
        'reached',
      );

      const container = await run.create(IDLE, { network: await run.daemon.createNetwork() });
      await container.start();
      const ours = container.address.replace(/\d+$/, (last) => String((Number(last) & ~31) + 1));
      expect((await container.exec(probe(ours))).stdout).toMatch(/UNREACH/);
    } finally {
      server.close();
      await docker(undefined, 'network', 'rm', plain);
    }
  });
});
