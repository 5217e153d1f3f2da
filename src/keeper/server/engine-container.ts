import type { Duplex } from 'node:stream';
import type { ContainerFile, ExecResult } from '../../docker/types';
import type { EngineContainer } from '../../engines/driver';
import type { SandboxFiles } from '../../sandbox/files';
import type { Helper } from '../../sandbox/helper/helper';
import { fromSocketHandle } from '../../rpc/sockets';
import type { RunningContainer } from './running-container';

/** An engine's container as its driver sees it. */
export class SandboxContainer implements EngineContainer {
  readonly hostname: string;
  readonly shared: SandboxFiles;
  /** Where the helper reaches the engine. It changes when the engine is disconnected from the cluster's network. */
  address: string;
  readonly #running: RunningContainer;
  readonly #helper: Helper;
  readonly #sockets = new Set<Duplex>();

  constructor(running: RunningContainer, helper: Helper, shared: SandboxFiles) {
    this.hostname = running.hostname;
    this.shared = shared;
    this.address = running.container.address;
    this.#running = running;
    this.#helper = helper;
  }

  async connect(port: number): Promise<Duplex> {
    const socket = fromSocketHandle(await this.#helper.connect(this.address, port));
    this.#sockets.add(socket.once('close', () => this.#sockets.delete(socket)));
    return socket;
  }

  /** A container that loses its network closes nothing, so its sockets would hang. */
  closeSockets(): void {
    for (const socket of this.#sockets) socket.destroy();
  }

  onLine(listener: (line: string) => void): () => void {
    return this.#running.onLine(listener);
  }

  exec(command: readonly string[]): Promise<ExecResult> {
    return this.#running.container.exec(command);
  }

  putFiles(files: readonly ContainerFile[]): Promise<void> {
    return this.#running.container.putFiles(files);
  }
}
