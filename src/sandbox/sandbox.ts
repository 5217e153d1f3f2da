import type { Listener } from '../common/socket-like';
import type { Topic } from '../common/trace';
import type { ContainerPlan, ExecResult } from '../docker/types';
import type { Engine, EngineSpec } from '../engines/engine';
import type { SocketHandle } from '../rpc/sockets';
import type { SandboxFiles } from './files';
import type { Acceptor } from './helper/helper';
import type { ServerSpec } from './servers';

/**
 * Where one cluster's flows run: a private network and a shared /tmp, in Docker or in this process.
 * It may live in another process, so every method is asynchronous and takes plain data or handles.
 */
export interface Sandbox {
  files(): Promise<SandboxFiles>;
  /** An engine with no flow, which answers to `name` until it is released. */
  startEngine(name: string, spec: EngineSpec, options: EngineOptions): Promise<EngineParts>;
  /** Starts a container that is not an engine. Its first name is the one that messages use. */
  startService(names: readonly string[], plan: ContainerPlan): Promise<ServiceParts>;
  /** An empty ready-made server. With `fresh` it is a new one, which no later test gets. */
  startServer<Client>(names: readonly string[], spec: ServerSpec, fresh: boolean): Promise<ServerParts<Client>>;
  connect(name: string, port: number): Promise<SocketHandle>;
  /** Rejects unless the socket at that port has taken every datagram. */
  sendUdp(name: string, port: number, datagrams: readonly Uint8Array[]): Promise<void>;
  /**
   * Hands the test the connections that flows make to `name`. A port keeps its first acceptor, whatever the name, and
   * stays open until all its listeners are closed.
   */
  listen(name: string, port: number, acceptor: Acceptor): Promise<Listener>;
  /** Host names that flows looked up and did not find. */
  unknownNames(): Promise<string[]>;
  /** Ends the lease. */
  release(): Promise<void>;
}

export interface EngineOptions {
  /** A new container, which no later test gets. */
  readonly fresh: boolean;
  /** Swarm's placement constraints. */
  readonly placement?: readonly string[];
}

export interface EngineParts {
  readonly engine: Engine;
  readonly container: ContainerHandle;
  /** Absent without Docker. */
  readonly faults?: Faults;
}

export interface ServiceParts {
  readonly container: ContainerHandle;
  readonly faults: Faults;
}

/** Its `start` resolves once the server answers again. */
export interface ServerParts<Client> extends ServiceParts {
  readonly client: Client;
  /** A name that the container has for its whole life, besides those of the test. */
  readonly hostname: string;
}

/** Each fault is safe to repeat. An engine that has had a fault serves no other test. */
export interface Faults {
  /** `stop` and `kill` give the number of queued FlowFiles that are lost. Only `kill` is reported to `died`. */
  stop(): Promise<number>;
  kill(): Promise<number>;
  start(): Promise<void>;
  pause(): Promise<void>;
  unpause(): Promise<void>;
  disconnect(): Promise<void>;
  reconnect(): Promise<void>;
}

/** The container, or the stand-in for one, that holds an engine or a service. */
export interface ContainerHandle {
  /** Absent without Docker. */
  containerId(): Promise<string | undefined>;
  exec(command: readonly string[]): Promise<ExecResult>;
  /** Makes absolute paths lead into the shared volume, at `sharedPathOf` each. Gives those for which it cannot. */
  link(paths: readonly string[]): Promise<ImagePaths>;
  /** The TCP ports that its image declares. */
  exposedPorts(): Promise<number[]>;
  /** The last lines that it printed. */
  output(): Promise<string[]>;
  /** Resolves once that many lines have matched since it last started. */
  untilPrinted(wanted: string | Pick<RegExp, 'source' | 'flags'>, times: number): Promise<void>;
  kill(): Promise<void>;
  /** Releases the container before the cluster ends, and frees its names. */
  release(): Promise<void>;
}

/** The paths that a container's image has itself. A file counts as `filled`. */
export type ImagePaths = Readonly<Record<string, 'empty' | 'filled'>>;

export interface Death {
  readonly name: string;
  /** Such as `exited with code 137`. */
  readonly reason: string;
  readonly lastLines: readonly string[];
}

/** A sandbox as its cluster holds it. */
export interface SandboxLink {
  readonly sandbox: Sandbox;
  /** Cuts the cluster off. If the sandbox was not released, everything in it is destroyed. */
  close(): void;
}

/** What a sandbox reports to its cluster. */
export interface SandboxEvents {
  progress(line: string): Promise<void>;
  trace(topic: Topic, line: string): Promise<void>;
  /** Gives the text without the cluster's secrets. */
  mask(text: string): Promise<string>;
  died(death: Death): Promise<void>;
}
