import type { Duplex } from 'node:stream';
import { codeOf, messageOf, TestkitError } from '../../common/errors';
import { checkOptions } from '../../common/options';
import { STUB_AUTHORITIES } from '../../common/shared-paths';
import { didYouMean, quoted } from '../../common/suggest';
import { fromSocketHandle, type SocketHandle } from '../../rpc/sockets';
import type { Sandbox } from '../../sandbox/sandbox';
import { call, type CallOptions } from './calls';
import { writeCertificate, type Certificate, type CertificateOptions } from './certificates';
import { bytesOf } from '../state/cluster-files';
import { claimName } from '../state/names';
import { portNumber } from '../state/options';
import { Relays, type LocalAddress } from './relays';
import { asInput, noteRefusal } from './sent-input';
import { startService, type Service, type ServiceOptions } from './services';
import type { ClusterState } from '../state/cluster-state';
import { stubServer, type Stub, type StubHandler, type StubOptions } from './stubs';
import type { Serve } from './gate';
import { outagesOf, type Outages } from './outages';
import { ServerRouter } from './server-router';
import { historyOf } from '../state/history';

/** The content of one UDP message. */
export type Datagram = string | Uint8Array;

const MAX_DATAGRAM_BYTES = 65_507;

/** How a test joins its cluster's private network. `TestCluster` describes each call. */
export class ClusterNetwork {
  readonly #state: ClusterState;
  readonly #router = new ServerRouter((message) => this.#fail(message));
  readonly #relays = new Relays();

  constructor(state: ClusterState) {
    this.#state = state;
    state.cleanUps.push(() => this.#relays.close());
  }

  fetch(url: string | URL, options: CallOptions): Promise<Response> {
    const state = this.#state;
    return state.run('fetch', ({ sandbox }) => {
      const exchange = (): Promise<Response> =>
        state.untilEnded(
          call(
            async (host, port) => this.#socketOf(await this.#dial(sandbox, host, port)),
            String(url),
            options,
            () => state.authority.ca,
          ),
        );
      if (/^(get|head)$/i.test(options.method ?? 'GET')) return exchange();
      return state.input(async () => noteRefusal(state, await exchange(), new URL(url)));
    });
  }

  connect(name: string, port: number): Promise<Duplex> {
    return this.#state.run('connect', ({ sandbox }) => this.#state.untilEnded(this.#open(sandbox, name, port)));
  }

  forward(name: string, port: number): Promise<LocalAddress> {
    return this.#state.run('forward', ({ sandbox }) => {
      this.#checkAddress(name, port);
      return this.#relays.inward(() => this.#open(sandbox, name, port));
    });
  }

  sendUdp(name: string, port: number, messages: Datagram | readonly Datagram[]): Promise<void> {
    const state = this.#state;
    return state.run('sendUdp', async ({ sandbox }) => {
      this.#checkAddress(name, port);
      const datagrams = [messages].flat().map(datagramOf);
      for (const datagram of datagrams) historyOf(state).given.note(datagram);
      await state
        .input(() => state.untilEnded(sandbox.sendUdp(name, port, datagrams)))
        .catch((cause: unknown) => {
          if (/^(BAD_ARGUMENT|UNSUPPORTED|DISCONNECTED)$/.test(codeOf(cause) ?? '')) throw cause;
          throw new TestkitError('UNREACHABLE', `Could not send UDP to ${name}:${port}: ${messageOf(cause)}.`, {
            cause,
          });
        });
    });
  }

  stub(names: string | readonly string[], port: number, handler: StubHandler, options: StubOptions): Promise<Stub> {
    return this.#state.run('stub', async ({ sandbox, files }) => {
      checkOptions('stub', options, ['tls']);
      const own = [names].flat().map((name) => String(name).toLowerCase());
      const answer = checkHandler('stub', handler);
      const { time } = this.#state;
      const { requests, serve } = stubServer({
        address: `${own[0]}:${port}`,
        handler: async (request) => {
          time.openCalls++;
          try {
            return await answer(request);
          } finally {
            time.openCalls--;
          }
        },
        tls: options.tls === true ? this.#state.authority.issue(own) : options.tls || undefined,
        isForeign: (name) => !own.includes(name) && this.#state.names.has(name),
        onError: (message) => this.#fail(message),
        onAnswer: (body) => historyOf(this.#state).given.note(body),
      });
      const outages = await this.#serve(sandbox, own, port, serve);
      for (const name of options.tls === true ? own : [])
        await files.write(`${STUB_AUTHORITIES}/${name}`, Buffer.from(this.#state.authority.ca), true);
      return { requests, ...outages };
    });
  }

  stubTcp(names: string | readonly string[], port: number, handler: (socket: Duplex) => unknown): Promise<Outages> {
    return this.#state.run('stubTcp', ({ sandbox }) => {
      checkHandler('stubTcp', handler);
      return this.#serve(sandbox, [names].flat(), port, (socket) => {
        new Promise((resolve) => resolve(handler(socket))).catch((error: unknown) => {
          socket.destroy();
          this.#fail(`The stub ${String(names)}:${port} threw: ${messageOf(error)}`);
        });
      });
    });
  }

  allowOutside(host: string, port: number, options: { readonly name?: string }): Promise<void> {
    return this.#state.run('allowOutside', async ({ sandbox }) => {
      checkOptions('allowOutside', options, ['name']);
      if (options.name === undefined && /^localhost$|^[\d.]+$|:/i.test(host)) {
        throw new TestkitError(
          'BAD_ARGUMENT',
          `Flows cannot call "${host}" by that address. Give it a host name: allowOutside(host, port, { name }).`,
        );
      }
      await this.#serve(
        sandbox,
        [options.name ?? host],
        port,
        this.#relays.outward(host, port, (message) => this.#fail(message)),
      );
    });
  }

  addService(options: ServiceOptions): Promise<Service> {
    const state = this.#state;
    return state.deploy('addService', async ({ sandbox }) => {
      const { container, outages } = await startService(state, sandbox, options);
      const { name } = options;
      return {
        name,
        ...outages,
        connect: (port) => this.connect(name, port),
        forward: (port) => this.forward(name, port),
        exec: (command) => state.run('exec', () => state.untilEnded(container.exec(command))),
        logs: () => state.run('logs', () => container.output()),
      };
    });
  }

  certificate(names: string | readonly string[], options: CertificateOptions): Promise<Certificate> {
    return this.#state.run('certificate', ({ files }) => {
      checkOptions('certificate', options, ['authority']);
      return writeCertificate(files, (options.authority ?? this.#state.authority).issue([names].flat()));
    });
  }

  /** A socket that the test writes to as it likes. */
  async #open(sandbox: Sandbox, name: string, port: number): Promise<Duplex> {
    return this.#socketOf(asInput(this.#state, name, port, await this.#dial(sandbox, name, port)));
  }

  #socketOf(handle: SocketHandle): Duplex {
    return this.#relays.hold(fromSocketHandle(handle));
  }

  async #dial(sandbox: Sandbox, name: string, port: number): Promise<SocketHandle> {
    this.#checkAddress(name, port);
    return sandbox.connect(name, port).catch((cause: unknown) => {
      throw new TestkitError('UNREACHABLE', `Could not connect to ${name}:${port}: ${messageOf(cause)}`, { cause });
    });
  }

  #checkAddress(name: string, port: number): void {
    portNumber(port);
    const names = [...this.#state.names];
    if (names.includes(String(name).toLowerCase())) return;
    const hint = didYouMean(String(name), names) || (names.length > 0 ? ` It has ${quoted(names)}.` : '');
    throw new TestkitError('BAD_ARGUMENT', `Nothing in this cluster is named "${name}".${hint}`);
  }

  async #serve(sandbox: Sandbox, names: readonly string[], port: number, serve: Serve): Promise<Outages> {
    portNumber(port);
    for (const name of names) if (!this.#router.has(String(name))) claimName(this.#state, name);
    return outagesOf(this.#state, await this.#router.add(sandbox, names, port, serve));
  }

  #fail(message: string): void {
    this.#state.reportProblem(message);
  }
}

function datagramOf(message: Datagram): Uint8Array {
  const bytes = bytesOf(message);
  if (bytes.length <= MAX_DATAGRAM_BYTES) return bytes;
  const limit = `A UDP message holds ${MAX_DATAGRAM_BYTES} bytes at most`;
  throw new TestkitError('BAD_ARGUMENT', `${limit}, and this one has ${bytes.length}. Give a list of messages.`);
}

function checkHandler<Handler>(call: string, handler: Handler): Handler {
  if (typeof handler === 'function') return handler;
  throw new TestkitError('BAD_ARGUMENT', `${call} takes a host name, a port and a function.`);
}
