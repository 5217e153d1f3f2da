import type { Duplex } from 'node:stream';
import { TestkitError } from '../../common/errors';
import type { Listener } from '../../common/socket-like';
import { Turns } from '../../common/turns';
import { fromSocketHandle, toSocketHandle } from '../../rpc/sockets';
import type { Outages } from './outages';

export type Serve = (socket: Duplex) => void;

/** Stands between the flows and a server in the test's process, and gives that server its outages. */
export class Gate implements Outages {
  readonly #label: string;
  readonly #serve: Serve;
  readonly #listen: () => Promise<Listener[]>;
  readonly #turns = new Turns();
  readonly #sockets = new Set<Duplex>();
  /** A flow cannot tell these two apart: under each, its bytes wait until the outage ends. */
  readonly #holds = new Set<'paused' | 'disconnected'>();
  readonly #waiting: (() => void)[] = [];
  #listeners: Listener[] = [];
  #isStopped = true;

  constructor(label: string, serve: Serve, listen: () => Promise<Listener[]>) {
    this.#label = label;
    this.#serve = serve;
    this.#listen = listen;
  }

  readonly accept: Serve = (socket) => {
    // Another server may keep the port open.
    if (this.#isStopped) return void socket.destroy();
    this.#sockets.add(socket.on('close', () => this.#sockets.delete(socket)));
    const handle = toSocketHandle(socket);
    const gated = fromSocketHandle({
      read: () => handle.read().finally(() => this.#untilOpen()),
      write: (bytes) => this.#untilOpen().then(() => handle.write(bytes)),
      end: () => this.#untilOpen().then(() => handle.end()),
      destroy: () => this.#untilOpen().then(() => handle.destroy()),
    }).on('error', () => {});
    socket.on('close', () => socket.readableEnded || gated.destroy());
    void this.#untilOpen().then(() => gated.destroyed || this.#serve(gated));
  };

  start(): Promise<void> {
    return this.#turns.take(async () => {
      if (!this.#isStopped) return;
      this.#isStopped = false;
      this.#listeners = await this.#listen();
    });
  }

  stop(): Promise<void> {
    return this.#turns.take(async () => {
      this.#isStopped = true;
      for (const socket of this.#sockets) socket.destroy();
      await Promise.all(this.#listeners.splice(0).map((listener) => listener.close()));
      this.#release('paused');
    });
  }

  pause(): Promise<void> {
    return this.#hold('paused');
  }

  unpause(): Promise<void> {
    return this.#turns.take(async () => this.#release('paused'));
  }

  disconnect(): Promise<void> {
    return this.#hold('disconnected');
  }

  reconnect(): Promise<void> {
    return this.#turns.take(async () => this.#release('disconnected'));
  }

  #hold(state: 'paused' | 'disconnected'): Promise<void> {
    return this.#turns.take(async () => {
      if (this.#isStopped)
        throw new TestkitError('BAD_ARGUMENT', `${this.#label} cannot be ${state} while it is stopped.`);
      this.#holds.add(state);
    });
  }

  #release(state: 'paused' | 'disconnected'): void {
    this.#holds.delete(state);
    if (this.#holds.size === 0) for (const resume of this.#waiting.splice(0)) resume();
  }

  async #untilOpen(): Promise<void> {
    if (this.#holds.size > 0) await new Promise<void>((resolve) => this.#waiting.push(resolve));
  }
}
