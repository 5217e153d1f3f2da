import { messageOf } from '../../../common/errors';
import { monotonicMs, sleep } from '../../../common/real-time';
import { FLOW_ROOT } from '../../../common/shared-paths';
import type { AgentChannel } from '../agent/channel';
import { USER_AGENT, type Rest } from '../rest';
import * as rules from './rules';

/** A thread or a port that a stopped component is still closing gets this long. */
const GRACE_MS = 2000;

/** The answers of the agent's commands of these names. */
interface Mark {
  readonly settings: Readonly<Record<string, string>>;
  readonly ports: readonly number[];
}
interface Sweep extends Mark {
  readonly hadProcesses: boolean;
  readonly threads: readonly string[];
  readonly files: readonly string[];
  readonly properties: readonly string[];
  readonly patchedClasses: readonly string[];
  readonly scripts: readonly string[];
  readonly request: string | null;
  readonly seesRequests: boolean;
  readonly loadedClasses: number;
}

/** Finds what a test has left in NiFi's JVM and container, beside its flow, and undoes what can be undone. */
export class Traces {
  readonly #agent: AgentChannel;
  readonly #volumes: readonly string[];
  #watching: Promise<unknown> | undefined;
  /** How NiFi was before its tests, or why that is not known. */
  #mark: Mark | string | undefined;

  /** What a test writes in the user's own `volumes` stays. */
  constructor(agent: AgentChannel, volumes: readonly string[]) {
    this.#agent = agent;
    this.#volumes = volumes;
  }

  /** Takes NiFi as it is for what each test must leave. Where nothing can be watched a test still runs, and is the engine's last. */
  async mark(rest: Rest): Promise<void> {
    const requests = [rules.REQUEST_LOGGER, USER_AGENT, rules.CHANGING_REQUEST];
    const files = [FLOW_ROOT, ...rules.UNWATCHED_FOLDERS, ...this.#volumes];
    // The web server starts some of its threads with its first request, which also shows whether its log is heard.
    this.#watching ??= this.#agent.askWith('WatchTraces', [...requests, ...files]).then(() => rest.get('/flow/about'));
    this.#mark = await this.#watching
      .then(() => this.#agent.askWith<Mark>('Mark', rules.DEFAULT_FIELDS))
      .catch((error: unknown) => `what its test left could not be seen (${messageOf(error)})`);
  }

  /** Frees what keeps a flow from stopping: a process that it waits for, and a start that NiFi means to try again. */
  async unblock(): Promise<void> {
    if (typeof this.#mark === 'object') await Promise.all([this.#agent.ask('KillProcesses'), this.#agent.ask('Hurry')]);
  }

  /** For a flow that has stopped. Gives what could not be undone. */
  async sweep(): Promise<string[]> {
    const mark = this.#mark;
    if (typeof mark !== 'object') return mark === undefined ? [] : [mark];
    const startedAt = monotonicMs();
    for (;;) {
      const sweep = await this.#agent.askWith<Sweep>('Sweep', rules.EMPTIED_MAPS);
      const [lasting, running] = [lastingTraces(mark, sweep), runningTraces(mark, sweep)];
      const elapsedMs = monotonicMs() - startedAt;
      if (lasting.length > 0 || running.length === 0 || elapsedMs > GRACE_MS) return [...lasting, ...running];
      await sleep(elapsedMs / 4);
    }
  }
}

function lastingTraces(mark: Mark, sweep: Sweep): string[] {
  const settings = Object.keys(mark.settings).filter((name) => mark.settings[name] !== sweep.settings[name]);
  const properties = sweep.properties.filter((name) => rules.LATCHED_PROPERTY.test(name));
  return [
    ...first(sweep.files, (path) => `its test changed ${path}, which belongs to the image`),
    ...first(properties, (name) => `its test set the system property ${name}`),
    ...first(settings, (name) => `its test changed the JVM's ${name}`),
    ...first(sweep.patchedClasses, (name) => `a Groovy script changed the methods of ${name}`),
    ...first(sweep.scripts, (deed) => `a script ${deed}`),
    ...(sweep.request === null ? [] : [`its test called NiFi's REST API with ${sweep.request}`]),
    ...(sweep.seesRequests ? [] : ["NiFi's request log does not tell who called its REST API"]),
    ...(sweep.loadedClasses > rules.MAX_CLASSES ? ['its JVM holds too many classes of earlier tests'] : []),
  ];
}

function runningTraces(mark: Mark, sweep: Sweep): string[] {
  const ports = sweep.ports.filter((port) => !mark.ports.includes(port));
  const threads = sweep.threads.filter((name) => !rules.UPKEEP_THREAD.test(name));
  return [
    ...[...new Set(threads)].slice(0, 3).map((name) => `its test left the thread "${name}" running`),
    ...first(ports, (port) => `its test left port ${port} open`),
    ...(sweep.hadProcesses ? ['its test left a process that could not be ended'] : []),
  ];
}

function first<T>(found: readonly T[], describe: (each: T) => string): string[] {
  return found.slice(0, 1).map(describe);
}
