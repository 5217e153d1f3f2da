import type { Duplex } from 'node:stream';
import { TestkitError } from '../../common/errors';
import { clearTimeout, nextTurn, setTimeout } from '../../common/real-time';
import type { Listener } from '../../common/socket-like';
import type { Acceptor } from '../../sandbox/helper/helper';
import { byReference } from '../../rpc/peer';
import { fromSocketHandle } from '../../rpc/sockets';
import type { Sandbox } from '../../sandbox/sandbox';
import { Gate, type Serve } from './gate';

const MAX_GREETING_BYTES = 16 * 1024;
const GREETING_MS = 2000;

interface Line {
  readonly acceptor: Acceptor;
  readonly servers: Map<string, Serve>;
}

/** Hands the connections that flows make to the test's own servers. In Docker all their names have one address. */
export class ServerRouter {
  readonly #lines = new Map<number, Line>();
  readonly #onError: (message: string) => void;

  constructor(onError: (message: string) => void) {
    this.#onError = onError;
  }

  has(name: string): boolean {
    return [...this.#lines.values()].some(({ servers }) => servers.has(name.toLowerCase()));
  }

  async add(sandbox: Sandbox, names: readonly string[], port: number, serve: Serve): Promise<Gate> {
    const line = this.#lines.get(port) ?? this.#open(port);
    const taken = names.find((name) => line.servers.has(name.toLowerCase()));
    if (taken !== undefined) throw new TestkitError('BAD_ARGUMENT', `The test already serves ${taken}:${port}.`);
    const listen = (): Promise<Listener[]> =>
      Promise.all(names.map((name) => sandbox.listen(name, port, line.acceptor)));
    const gate = new Gate(`The stub ${names[0]}:${port}`, serve, listen);
    for (const name of names) line.servers.set(name.toLowerCase(), gate.accept);
    await gate.start();
    return gate;
  }

  #open(port: number): Line {
    const servers = new Map<string, Serve>();
    const acceptor = byReference<Acceptor>({
      accept: async (handle) => {
        const socket = fromSocketHandle(handle).on('error', () => {});
        const [only, another] = new Set(servers.values());
        if (another) this.#route(socket, port, servers);
        else only?.(socket);
      },
    });
    this.#lines.set(port, { acceptor, servers });
    return { acceptor, servers };
  }

  /** Reads until the client has named the host that it wants, and puts the bytes back. */
  #route(socket: Duplex, port: number, servers: ReadonlyMap<string, Serve>): void {
    let greeting = Buffer.alloc(0);
    const giveUp = (): void => {
      socket.destroy();
      this.#onError(
        `A flow connected to port ${port}, which ${[...servers.keys()].join(' and ')} share, and named none of them ` +
          'in a Host header or a TLS server name (Java sends one only if it has a dot). Give them different ports.',
      );
    };
    const timer = setTimeout(giveUp, GREETING_MS).unref();
    const read = (): void => {
      for (let chunk; (chunk = socket.read() as Buffer | null);) greeting = Buffer.concat([greeting, chunk]);
      const serve = [...servers].find(([name]) => isAskedFor(name, greeting))?.[1];
      if (!serve && greeting.length < MAX_GREETING_BYTES) return;
      clearTimeout(timer);
      socket.off('readable', read);
      if (!serve) return giveUp();
      socket.unshift(greeting);
      // A stream can be set flowing only once the removal of that listener has taken effect.
      void nextTurn().then(() => serve(socket));
    };
    socket.on('readable', read).on('close', () => clearTimeout(timer));
  }
}

function isAskedFor(name: string, greeting: Buffer): boolean {
  const text = greeting.subarray(0, MAX_GREETING_BYTES).toString('latin1');
  const isTls = text.startsWith('\x16');
  if (isTls) return text.toLowerCase().includes(`\0\0${String.fromCharCode(name.length).toLowerCase()}${name}`);
  return /\r\nhost: *([^:\r]+)[:\r]/i.exec(text)?.[1]?.toLowerCase() === name;
}
