import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect as connectHttp2 } from 'node:http2';
import type { Duplex } from 'node:stream';
import { connect as connectTls } from 'node:tls';
import type Dockerode from 'dockerode';
import { withDeadline } from '../../common/deadline';
import { TestkitError, messageOf } from '../../common/errors';
import { Api } from '../api';
import { OWNER_LABEL } from '../owner';
import { TunnelAgent, dialSession } from '../tunnel';

const PORT = 7000;

/** Joins standard input and output to a relay, which may still be booting. */
const PIPE = `(function dial() {
  const socket = net.connect({ host: process.argv[1], port: ${PORT}, noDelay: true }, () => {
    socket.off('error', again).on('close', () => process.exit()).pipe(process.stdout);
    process.stdin.pipe(socket);
  });
  const again = () => (process.uptime() < 60 ? setTimeout(dial, 50) : process.exit(1));
  socket.on('error', again);
})()`;

/**
 * A manager's API cannot attach to a task, copy files into it or remove its volumes. A relay gives this run the API
 * of the node on which it was scheduled, over TLS with a key of its own.
 */
export class Relay {
  private readonly key = randomBytes(32);

  spec(image: string, ownerId: string): Dockerode.ContainerSpec {
    const program = readFileSync(require.resolve('./in-container/main'), 'utf8');
    return {
      Image: image,
      Command: ['node', '-e', program, String(PORT), `${OWNER_LABEL}=${ownerId}`],
      User: '0',
      Env: [`RELAY_KEY=${this.key.toString('hex')}`],
      Mounts: [{ Type: 'bind', Source: '/var/run/docker.sock', Target: '/docker.sock' }],
      StopSignal: 'SIGKILL',
    };
  }

  /** The command of a container on the relay's network, whose standard input and output go to `connect`. */
  pipeCommand(address: string): string[] {
    return ['node', '-e', PIPE, address];
  }

  async connect(pipe: Duplex, hostname: string): Promise<Api> {
    const socket = connectTls({
      socket: pipe,
      ALPNProtocols: ['h2'],
      pskCallback: () => ({ psk: this.key, identity: 'run' }),
      checkServerIdentity: () => undefined,
    });
    await withDeadline(once(socket, 'secureConnect'), 90_000, 'no answer').catch((cause: unknown) => {
      throw new TestkitError(
        'NO_DAEMON',
        `Cannot reach the Swarm node "${hostname}" over an overlay network (${messageOf(cause)}). ` +
          'Check that ports 7946 (TCP and UDP) and 4789 (UDP) are open between the nodes.',
        { cause },
      );
    });
    const session = connectHttp2('http://relay', {
      createConnection: () => socket,
      settings: { initialWindowSize: 2 ** 20 },
      maxSessionMemory: 100,
    });
    session.on('error', () => {}).once('connect', () => session.setLocalWindowSize(2 ** 24));
    const agent = new TunnelAgent(() => dialSession(session));
    return new Api({ url: `node "${hostname}"`, source: 'the Swarm', options: { host: 'docker', agent } });
  }
}
