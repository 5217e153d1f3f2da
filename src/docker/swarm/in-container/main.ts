// The program of a relay: a service that lends its node's Docker socket to the one run that knows its key. It is passed
// to `node -e`, so it imports only Node's own modules. Its arguments are the port and the label of the run's resources.
import { request } from 'node:http';
import { createServer as createHttp2Server } from 'node:http2';
import { connect } from 'node:net';
import { pipeline } from 'node:stream';
import { text } from 'node:stream/consumers';
import { createServer as createTlsServer } from 'node:tls';

const [port, label] = process.argv.slice(1);
const socketPath = '/docker.sock';
const key = Buffer.from(process.env.RELAY_KEY ?? '', 'hex');
const unclaimed = setTimeout(() => process.exit(1), 120_000);

function ask(method: string, path: string): Promise<string> {
  return new Promise((resolve, reject) =>
    request({ socketPath, method, path }, (response) => resolve(text(response)))
      .on('error', reject)
      .end(),
  );
}

/** Swarm leaves volumes behind, and a service outlives the client that made it. */
async function cleanUp(): Promise<void> {
  const list = async <T>(path: string, filters = {}): Promise<T> =>
    JSON.parse(
      await ask('GET', `${path}filters=${encodeURIComponent(JSON.stringify({ label: [label], ...filters }))}`),
    ) as T;
  for (let round = 0; round < 20; round++) {
    const containers = await list<{ Id: string }[]>('/containers/json?all=1&');
    await Promise.all(containers.map(({ Id }) => ask('DELETE', `/containers/${Id}?force=1&v=1`)));
    const { Volumes } = await list<{ Volumes: { Name: string }[] | null }>('/volumes?');
    const networks = await list<{ Id: string }[]>('/networks?', { driver: ['bridge'] });
    const rest = [
      ...(Volumes ?? []).map(({ Name }) => `/volumes/${Name}`),
      ...networks.map(({ Id }) => `/networks/${Id}`),
    ];
    if (containers.length + rest.length === 0) return;
    await Promise.all(rest.map((path) => ask('DELETE', path)));
    await new Promise((resolve) => setTimeout(resolve, 250));
  }
}

const streams = createHttp2Server({ settings: { initialWindowSize: 2 ** 20 }, maxSessionMemory: 100 });
streams.on('stream', (stream) => {
  stream.respond();
  pipeline(stream, connect({ path: socketPath, allowHalfOpen: true }), stream, () => {});
});
streams.on('session', (session) => {
  clearTimeout(unclaimed);
  session.on('error', () => {}).on('close', () => void cleanUp().finally(() => process.exit(0)));
});

createTlsServer(
  { pskCallback: () => key, ALPNProtocols: ['h2'], keepAlive: true, keepAliveInitialDelay: 5000, noDelay: true },
  (socket) => streams.emit('connection', socket),
).listen(Number(port));
