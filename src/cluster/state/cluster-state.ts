import { Deadlines, withDeadline } from '../../common/deadline';
import { codeOf, TestkitError } from '../../common/errors';
import { monotonicMs } from '../../common/real-time';
import { withoutOwnFrames } from '../../common/stack';
import type { SandboxFiles } from '../../sandbox/files';
import type { Death, Sandbox, SandboxEvents, SandboxLink } from '../../sandbox/sandbox';
import { createAuthority, type Authority } from '../../tls/authority';
import type { ClusterTime } from './cluster-time';
import type { DeployedFlow, Refusal } from './deployed-flow';
import { Secrets } from './secrets';
import { printerOf, type Trace } from '../../common/trace';

/** Long enough to pull a large image. Every step inside has a deadline of its own. */
const OPERATION_TIMEOUT_MS = 30 * 60_000;
const RELEASE_TIMEOUT_MS = 30_000;
/** A call to a container fails a moment before the daemon tells of its exit. */
const EXIT_NOTICE_MS = 3000;

export interface OpenSandbox {
  readonly sandbox: Sandbox;
  readonly files: SandboxFiles;
}

/** What the test has put into the cluster so far. */
export interface Inputs {
  /** Changes with every write or send by the test. */
  readonly version: number;
  readonly isWriting: boolean;
  readonly lastAt: number;
  /** Whether a shared folder holds a file. Asked only where it matters. */
  areLeft(folder: string): Promise<boolean>;
}

export interface ClusterHooks {
  lease(events: SandboxEvents): Promise<SandboxLink>;
  /** Runs on disposal, while the engines are still there. It must not throw. */
  beforeRelease(): Promise<unknown>;
}

/** What the parts of one cluster share: its sandbox, its deployments, and whether anything has died. */
export class ClusterState {
  readonly deployments: DeployedFlow[] = [];
  readonly refusals: Refusal[] = [];
  readonly secrets = new Secrets();
  readonly time: ClusterTime;
  /** The DNS names in use, in lower case. */
  readonly names = new Set<string>();
  /** Deployments under way. A check waits for them. */
  readonly deploying = new Set<Promise<unknown>>();
  /** Run on disposal. */
  readonly cleanUps: (() => void)[] = [];
  /** Resolves on a death, or on disposal. */
  ended: Promise<void>;
  #deaths: Death[] = [];
  #problem: string | undefined;
  readonly #hooks: ClusterHooks;
  readonly #deadlines = new Deadlines(OPERATION_TIMEOUT_MS);
  #end!: () => void;
  #link: Promise<SandboxLink> | undefined;
  #open: Promise<OpenSandbox> | undefined;
  #authority: Authority | undefined;
  #inputVersion = 0;
  #lastInputAt = -Infinity;
  #writes = 0;
  #isDisposed = false;
  #disposal: Promise<void> | undefined;

  constructor(hooks: ClusterHooks, time: ClusterTime) {
    this.time = time;
    this.#hooks = hooks;
    this.ended = new Promise((resolve) => (this.#end = resolve));
  }

  get isDisposed(): boolean {
    return this.#isDisposed;
  }

  get lastInputAt(): number {
    return this.#lastInputAt;
  }

  get inputVersion(): number {
    return this.#inputVersion;
  }

  /** The test is writing input or deploying, or a stub has yet to answer. */
  get isBusy(): boolean {
    return this.#writes > 0 || this.deploying.size > 0 || this.time.openCalls > 0;
  }

  get death(): Death | undefined {
    return this.#deaths[0];
  }

  /** What fails every check from now on: a death, or the first problem that was reported. */
  get damage(): string | undefined {
    return this.death ? `"${this.death.name}" ${this.death.reason}` : this.#problem;
  }

  /** For what goes wrong between checks, such as a stub that throws. */
  reportProblem(problem: string): void {
    this.#problem ??= problem;
  }

  /** Every line of the trace comes through here, the keeper's too, because only a cluster knows its secrets. */
  readonly trace: Trace = (topic, line) => {
    const print = printerOf(topic);
    if (print.enabled) print('%s', this.secrets.mask(line));
  };

  /** Forgets the death of a deployment that the test killed. */
  revive(name: string): void {
    const others = this.#deaths.filter((death) => death.name !== name);
    const isClear = this.#deaths.length > 0 && others.length === 0 && !this.#isDisposed;
    if (isClear) this.ended = new Promise((resolve) => (this.#end = resolve));
    this.#deaths = others;
  }

  get authority(): Authority {
    return (this.#authority ??= createAuthority());
  }

  /** The sandbox is leased on first use, so that a constructor neither waits nor fails. */
  open(): Promise<OpenSandbox> {
    this.#link ??= this.#hooks.lease({
      progress: async (line) => void process.stderr.write(`nifi-testkit: ${line}\n`),
      trace: async (topic, line) => this.trace(topic, line),
      mask: async (text) => this.secrets.mask(text),
      died: async (death) => {
        if (!this.#isDisposed) this.#deaths.push(death);
        this.#end();
      },
    });
    this.#open ??= this.#link.then(async ({ sandbox }) => ({ sandbox, files: await sandbox.files() }));
    return this.#open;
  }

  /** Runs one call of the public API. Its error has no secrets, and a stack that starts at the user's line. */
  async run<T>(call: string, work: (open: OpenSandbox) => Promise<T>, caller = new Error()): Promise<T> {
    try {
      if (this.#isDisposed) throw disposed(call);
      return await this.#deadlines.within(this.open().then(work), call);
    } catch (error) {
      throw this.#presentable(await this.#realCause(call, error), caller);
    }
  }

  /** As `run`, for a call that checks wait for. */
  deploy<T>(call: string, work: (open: OpenSandbox) => Promise<T>): Promise<T> {
    const running: Promise<T> = this.run(call, work).finally(() => this.deploying.delete(running));
    this.deploying.add(running);
    return running;
  }

  /** Inside `run`: gives up on `work` when a container dies, so that the death is the error. */
  untilEnded<T>(work: Promise<T>): Promise<T> {
    const ended = this.ended.then(() => Promise.reject(new TestkitError('DISCONNECTED', 'The cluster has ended.')));
    return Promise.race([work, ended]);
  }

  /** Counts `work` as input, which ends any quiet. */
  async input<T>(work: () => Promise<T>): Promise<T> {
    this.#writes++;
    try {
      return await work();
    } finally {
      this.#writes--;
      this.#inputVersion++;
      this.#lastInputAt = monotonicMs();
    }
  }

  inputs(files: SandboxFiles): Inputs {
    const areLeft = async (folder: string): Promise<boolean> => (await files.names(folder)).length > 0;
    return { version: this.#inputVersion, isWriting: this.#writes > 0, lastAt: this.#lastInputAt, areLeft };
  }

  /** Whether an error may be the first sign of a death. If so, waits a little for the news. */
  async mayHaveDied(error: unknown): Promise<boolean> {
    const isCutOff = /^(DISCONNECTED|ECONN\w+|EPIPE|EHOSTUNREACH|ERR_STREAM_\w+)$/.test(codeOf(error) ?? '');
    if (isCutOff) await withDeadline(this.ended, EXIT_NOTICE_MS, '').catch(() => {});
    return isCutOff && this.death !== undefined;
  }

  /** Never throws, since a throwing disposal hides the test's own failure. */
  dispose(): Promise<void> {
    return (this.#disposal ??= this.#dispose());
  }

  async #dispose(): Promise<void> {
    this.#isDisposed = true;
    this.#end();
    for (const cleanUp of this.cleanUps) cleanUp();
    const isMidway = this.deploying.size > 0 || this.#writes > 0;
    await this.#hooks.beforeRelease();
    const closing = this.#link?.then(async (link) => {
      // A deployment or a write that is midway could still touch the sandbox, so no other test may get that sandbox.
      if (isMidway) this.trace('reuse', 'the sandbox is destroyed: it was disposed during a deployment or a write');
      const release = isMidway ? Promise.resolve() : link.sandbox.release();
      await withDeadline(release, RELEASE_TIMEOUT_MS, '').finally(() => link.close());
    });
    await withDeadline(closing ?? Promise.resolve(), RELEASE_TIMEOUT_MS, '').catch(() => {});
  }

  async #realCause(call: string, error: unknown): Promise<unknown> {
    if (!(await this.mayHaveDied(error)))
      return this.#isDisposed && codeOf(error) === 'DISCONNECTED' ? disposed(call) : error;
    const { name, reason, lastLines } = this.death!;
    return new TestkitError('ENGINE_FAILED', [`${call} failed: "${name}" ${reason}.`, ...lastLines].join('\n  '), {
      cause: error,
    });
  }

  #presentable(error: unknown, caller: Error): unknown {
    if (!(error instanceof TestkitError)) return error;
    const [message, details] = this.secrets.mask([error.message, error.details] as const);
    const shown = new TestkitError(error.code, message, {
      details,
      ...(message === error.message && error.cause !== undefined && { cause: error.cause }),
    });
    const frames = withoutOwnFrames(caller.stack!).split('\n').slice(1);
    shown.stack = [`${shown.name}: ${message}`, ...frames].join('\n');
    return shown;
  }
}

function disposed(call: string): TestkitError {
  return new TestkitError(
    'DISPOSED',
    `${call} was called on a cluster that has been disposed. Await every call inside its \`await using\` block, or make a new cluster.`,
  );
}
