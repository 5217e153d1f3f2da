import { randomUUID } from 'node:crypto';
import { TestkitError } from '../common/errors';
import { checkOptions, RECORD } from '../common/options';
import type { FlowProblem } from '../flow/problems';
import { INPUT, RESOURCES } from '../common/shared-paths';
import type { SandboxEvents, SandboxLink } from '../sandbox/sandbox';
import { isValidator, type OutputFile, type OutputValidator } from '../validators/validator';
import { unreadInputs } from './check/absence';
import { ANSWER_GRACE_MS, DEFAULT_TIMEOUT_MS, observe } from './check/check';
import {
  bytesOf,
  explainFileError,
  holdErrors,
  outputFiles,
  pathIn,
  readWhole,
  sharedPath,
  writeWhole,
  type Contents,
} from './state/cluster-files';
import { ClusterNetwork } from './cluster-network';
import { admit, dismiss, loadDeployment, problemsOf, type Deployable } from './deploy/deploy';
import { Deployment } from './deployment';
import { eventually } from './assert/eventually';
import { setInternals } from './state/internals';
import { milliseconds, type CheckOptions, type ClusterDefaults, type DeployOptions } from './state/options';
import { ClusterState, type OpenSandbox } from './state/cluster-state';
import { failureOf, isPass, outputGoal } from './assert/assert-goal';

/** Flows on a private network, with files that they share. Dispose of it with `await using`, or call `dispose()`. */
export abstract class TestCluster extends ClusterNetwork implements AsyncDisposable {
  readonly #state: ClusterState;
  readonly #validator: OutputValidator | undefined;
  readonly #defaults: ClusterDefaults;

  protected constructor(
    validator: OutputValidator | undefined,
    defaults: ClusterDefaults,
    lease: (events: SandboxEvents) => Promise<SandboxLink>,
  ) {
    const state = new ClusterState(lease);
    super(state);
    if (validator !== undefined && !isValidator(validator)) throw notAValidator(new.target.name);
    this.#validator = validator;
    this.#defaults = defaults;
    this.#state = state;
    setInternals(this, { kind: 'cluster', state, validator });
  }

  /** Writes a file to /tmp/input, under a random name unless one is given. It appears whole or not at all. Gives its path. */
  putTestData(contents: Contents, options: { readonly name?: string } = {}): Promise<string> {
    holdErrors(contents);
    return this.#state.run('putTestData', (open) => {
      if (typeof options !== 'object')
        throw new TestkitError('BAD_ARGUMENT', 'putTestData takes the contents first, and then { name }.');
      checkOptions('putTestData', options, ['name']);
      return this.#write(open, pathIn(INPUT, options.name ?? randomUUID()), contents, false);
    });
  }

  /** Writes or replaces a file under /tmp/resources. Gives its path. */
  putTestResource(name: string, contents: Contents): Promise<string> {
    holdErrors(contents);
    return this.#state.run('putTestResource', (open) => this.#write(open, pathIn(RESOURCES, name), contents, true));
  }

  /** Paths here and below are the ones that flows use, such as /tmp/input/app.log. */
  appendFile(path: string, contents: string | Uint8Array): Promise<void> {
    return this.#state.run('appendFile', ({ files }) =>
      this.#state
        .input(() => files.append(sharedPath(path), bytesOf(contents)))
        .catch(explainFileError('append to', path)),
    );
  }

  renameFile(from: string, to: string): Promise<void> {
    return this.#state.run('renameFile', ({ files }) =>
      this.#state.input(() => files.rename(sharedPath(from), sharedPath(to))).catch(explainFileError('rename', from)),
    );
  }

  readFile(path: string): Promise<Buffer> {
    return this.#state.run('readFile', ({ files }) =>
      readWhole(files, sharedPath(path)).catch(explainFileError('read', path)),
    );
  }

  /** The files under /tmp/output as they are now. It waits for nothing, so call it after a check. */
  readOutput(): Promise<OutputFile[]> {
    return this.#state.run('readOutput', ({ files }) => outputFiles(files));
  }

  /** The paths of the files under /tmp/input that no flow has read so far. */
  unreadInput(): Promise<string[]> {
    return this.#state.run('unreadInput', async ({ files }) =>
      unreadInputs(await observe(this.#state, ANSWER_GRACE_MS), files),
    );
  }

  /**
   * Gives a flow its own engine and host name, and resolves once it runs. A broken flow rejects with `INVALID_FLOW`.
   * A site-to-site client whose port does not exist yet resolves when it is valid, and starts when the port comes.
   */
  deployFlow(flow: Deployable, options: DeployOptions = {}): Promise<Deployment> {
    return this.#state.deploy('deployFlow', async ({ sandbox }) => {
      const deployed = await loadDeployment(this.#state, sandbox, flow, options, this.#defaults);
      await admit(this.#state, deployed);
      return new Deployment(this.#state, deployed);
    });
  }

  /** What `deployFlow` would refuse the flow for. No processor starts. */
  validateFlow(flow: Deployable, options: DeployOptions = {}): Promise<FlowProblem[]> {
    return this.#state.deploy('validateFlow', async ({ sandbox }) => {
      try {
        await dismiss(this.#state, await loadDeployment(this.#state, sandbox, flow, options, this.#defaults));
        return [];
      } catch (error) {
        const problems = problemsOf(error);
        if (problems) return this.#state.secrets.mask(problems);
        throw error;
      }
    });
  }

  /** Whether the output is right, nothing was lost and nothing has died. */
  checkOutput(options?: CheckOptions): Promise<boolean>;
  checkOutput(validator: OutputValidator, options?: CheckOptions): Promise<boolean>;
  checkOutput(first?: OutputValidator | CheckOptions, second?: CheckOptions): Promise<boolean> {
    return this.#state.run('checkOutput', async (open) =>
      isPass(await this.#check(open, 'checkOutput', first, second)),
    );
  }

  /** As `checkOutput`, but it throws the explanation. */
  assertOutput(options?: CheckOptions): Promise<void>;
  assertOutput(validator: OutputValidator, options?: CheckOptions): Promise<void>;
  assertOutput(first?: OutputValidator | CheckOptions, second?: CheckOptions): Promise<void> {
    return this.#state.run('assertOutput', async (open) => {
      const failure = await this.#check(open, 'assertOutput', first, second);
      if (failure) throw failure;
    });
  }

  /**
   * Calls the test's own assertion until it returns a truthy value or nothing, and gives that.
   * It is a check: lost data or a dead container fails it at once.
   */
  eventually<T>(assertion: () => T | Promise<T>, options: Pick<CheckOptions, 'timeoutMs'> = {}): Promise<T> {
    return this.#state.run('eventually', (open) => {
      checkOptions('eventually', options, ['timeoutMs']);
      return eventually(
        this.#state,
        open,
        assertion,
        milliseconds(options.timeoutMs ?? DEFAULT_TIMEOUT_MS, 'timeoutMs'),
      );
    });
  }

  /** Safe to call twice, and never throws. */
  dispose(): Promise<void> {
    return this.#state.dispose();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.dispose();
  }

  async #write({ files }: OpenSandbox, path: string, contents: Contents, replace: boolean): Promise<string> {
    await this.#state.input(() => writeWhole(files, path, contents, replace)).catch(explainFileError('write', path));
    return path;
  }

  #check(
    open: OpenSandbox,
    call: string,
    first: OutputValidator | CheckOptions = {},
    second: CheckOptions = {},
  ): Promise<TestkitError | undefined> {
    const given = isValidator(first) ? { validator: first } : first;
    if (!RECORD.fits(given)) throw notAValidator(call);
    for (const options of [given, second]) checkOptions(call, options, ['timeoutMs', 'validator']);
    const { validator = this.#validator, timeoutMs = DEFAULT_TIMEOUT_MS }: CheckOptions = { ...second, ...given };
    if (!isValidator(validator)) throw notAValidator(call);
    return failureOf(this.#state, open, call, outputGoal(open, validator), milliseconds(timeoutMs, 'timeoutMs'));
  }
}

function notAValidator(call: string): TestkitError {
  return new TestkitError('BAD_ARGUMENT', `${call} needs a validator, such as new SingleFileOutputValidator('text').`);
}
