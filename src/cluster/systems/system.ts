import type { SystemKind } from '../../catalog/systems';
import { TestkitError } from '../../common/errors';
import { checkOptions, defined, TEXT, TEXTS, type Kind } from '../../common/options';
import { SELECTORS, type Selector } from '../../flow/edit/find';
import type { ServerParts } from '../../sandbox/sandbox';
import type { ServerSpec } from '../../sandbox/servers';
import { outagesOf, type Outages } from '../network/outages';
import type { ClusterState, OpenSandbox } from '../state/cluster-state';
import { claimName } from '../state/names';
import type { ClusterDefaults } from '../state/options';
import { systemsOf, type SystemHooks } from '../state/systems';

/** What every ready-made server takes. Start a system before the flows that use it. */
export interface SystemOptions {
  /** The host names that flows use for it in production. A component that names one is given its login and its port. */
  readonly aliases?: readonly string[];
  /**
   * Processors or services to point at it, whatever their address, login and TLS settings are. This is for an IP
   * address, `localhost`, or a setting that the server cannot meet.
   */
  readonly components?: readonly Selector[];
  /** Its own host name. Default: the name of the call, such as `postgres`. */
  readonly name?: string;
  /** Default: a variable such as `NIFI_TESTKIT_POSTGRES_IMAGE`, else a pinned public image. */
  readonly image?: string;
}

/** A ready-made server on the cluster's network. It starts empty, and is used again by a later test unless it had an outage. */
export interface System extends Outages {
  /** Its host name on the cluster's network. */
  readonly name: string;
  /** The last lines that it printed. */
  logs(): Promise<string[]>;
}

/** How one kind of system is started. */
export interface SystemRecipe<Client, Calls> {
  readonly kind: SystemKind;
  /** Its options besides those of every system. */
  readonly options?: Readonly<Record<string, Kind>>;
  readonly settings?: ServerSpec['settings'];
  /** A host name that it takes unless something else has it. */
  readonly defaultAlias?: string;
  /** Readies the empty server for the test. */
  setUp(server: Server<Client>, open: OpenSandbox): Promise<{ readonly calls: Calls; readonly hooks: SystemHooks }>;
}

const OPTIONS = {
  name: TEXT,
  image: TEXT,
  aliases: TEXTS,
  components: SELECTORS,
};

/** A server as the calls of its kind use it. */
export class Server<Client> {
  readonly state: ClusterState;
  /** In lower case. */
  readonly names: readonly string[];
  readonly hostname: string;
  readonly served = new Map<string, Set<string>>();
  readonly outages: Outages;
  readonly #client: Client;
  readonly #absences = new Set<string>();

  constructor(state: ClusterState, names: readonly string[], { client, hostname, faults }: ServerParts<Client>) {
    this.state = state;
    this.names = names;
    this.hostname = hostname;
    this.#client = client;
    const begin = (absence: string, fault: () => Promise<unknown>) => async (): Promise<void> => {
      await fault();
      if (absence === 'stopped') this.#absences.delete('paused');
      this.#absences.add(absence);
    };
    const end = (absence: string, cure: () => Promise<unknown>) => async (): Promise<void> => {
      await cure();
      this.#absences.delete(absence);
    };
    this.outages = outagesOf(state, {
      stop: begin('stopped', () => faults.stop()),
      start: end('stopped', () => faults.start()),
      pause: begin('paused', () => faults.pause()),
      unpause: end('paused', () => faults.unpause()),
      disconnect: begin('cut off', () => faults.disconnect()),
      reconnect: end('cut off', () => faults.reconnect()),
    });
  }

  get name(): string {
    return this.names[0]!;
  }

  get isAway(): boolean {
    return this.#absences.size > 0;
  }

  /** Throws during an outage, in which a call would fail obscurely or hang. */
  get client(): Client {
    const [absence] = this.#absences;
    if (absence === undefined) return this.#client;
    throw new TestkitError('UNREACHABLE', `"${this.name}" is ${absence}, so the test cannot reach it either.`);
  }

  /** A public call that changes nothing. */
  read<T>(call: string, work: (client: Client) => Promise<T>): Promise<T> {
    return this.state.run(call, () => this.state.untilEnded(work(this.client)));
  }

  /** A public call that counts as input, and so ends any quiet. */
  write<T>(call: string, work: (client: Client) => Promise<T>): Promise<T> {
    return this.read(call, (client) => this.state.input(() => work(client)));
  }
}

/** Resolves once the server is ready. On failure its container and its names are free again. */
export function startSystem<Client, Calls>(
  state: ClusterState,
  { isolation }: ClusterDefaults,
  options: SystemOptions,
  recipe: SystemRecipe<Client, Calls>,
): Promise<System & Calls> {
  const { kind, settings, defaultAlias } = recipe;
  const { running, starting } = systemsOf(state);
  const start = state.deploy(kind, async (open) => {
    checkOptions(kind, options, { ...OPTIONS, ...recipe.options });
    const { name = freeName(state, kind), aliases = [], components = [] } = options;
    const image = options.image ?? (process.env[`NIFI_TESTKIT_${kind.toUpperCase()}_IMAGE`] || undefined);
    // The port of an address that was copied from a flow is no part of the name.
    const names = [...new Set([name, ...aliases].map((each) => each.replace(/:\d+$/, '').toLowerCase()))];
    if (defaultAlias && !names.includes(defaultAlias) && !state.names.has(defaultAlias)) names.push(defaultAlias);
    const claims: (() => void)[] = [];
    let parts: ServerParts<Client> | undefined;
    try {
      for (const each of names) claims.push(claimName(state, each));
      parts = await open.sandbox.startServer<Client>(names, defined({ kind, image, settings }), isolation === 'fresh');
      const { container } = parts;
      const server = new Server(state, names, parts);
      const { calls, hooks } = await state.untilEnded(recipe.setUp(server, open));
      running.push(Object.assign(server, { kind, components, hooks }));
      return {
        name: server.name,
        logs: () => state.run('logs', () => container.output()),
        ...server.outages,
        ...calls,
      };
    } catch (error) {
      if (!(await state.mayHaveDied(error))) await parts?.container.release();
      for (const free of claims) free();
      throw error;
    }
  });
  starting.add(start);
  return start;
}

function freeName({ names }: ClusterState, kind: string): string {
  let name = kind;
  for (let number = 2; names.has(name); number++) name = `${kind}-${number}`;
  return name;
}
