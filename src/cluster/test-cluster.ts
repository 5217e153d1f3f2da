import { randomUUID } from 'node:crypto';
import type { Duplex } from 'node:stream';
import { withDeadline } from '../common/deadline';
import { Batches } from '../common/batches';
import { TestkitError } from '../common/errors';
import { checkOptions, RECORD } from '../common/options';
import type { FlowProblem } from '../flow/problems';
import { flowPathOf, INPUT, RESOURCES } from '../common/shared-paths';
import type { SandboxEvents, SandboxLink } from '../sandbox/sandbox';
import { isValidator, type OutputFile, type OutputValidator } from '../validators/validator';
import { unreadFiles } from './check/unread';
import { ANSWER_GRACE_MS, observe } from './check/check';
import {
  bytesOf,
  explainFileError,
  holdErrors,
  outputFiles,
  pathIn,
  readWhole,
  writeWhole,
  type Contents,
} from './state/cluster-files';
import { ClusterNetwork, type Datagram } from './network/cluster-network';
import { startWhenLinked, removeDeployment, loadDeployment, problemsOf, type Deployable } from './deploy/deploy';
import { Deployment } from './deployment';
import { eventually } from './assert/eventually';
import { foldersOf } from './state/flow-folders';
import { setInternals } from './state/internals';
import { momentMs, type Moment } from '../flow/moments';
import { ClusterTime } from './state/cluster-time';
import { Clock } from './time/clock';
import {
  CHECK_LIMITS,
  type CheckLimits,
  type CheckOptions,
  type ClusterDefaults,
  type DeployOptions,
} from './state/options';
import type { ClusterState, OpenSandbox } from './state/cluster-state';
import { assertGoal, runCheck, type CheckResult } from './assert/assert-goal';
import { droppedResult, isResultDropped } from './assert/dropped-result';
import { announce, isWatched } from './assert/events';
import { JudgedState } from './assert/judged-state';
import { outputGoal } from './assert/goals';
import { stopPulling } from './links/pulls';
import type { CallOptions } from './network/calls';
import type { Certificate, CertificateOptions } from './network/certificates';
import type { Outages } from './network/outages';
import type { LocalAddress } from './network/relays';
import type { Service, ServiceOptions } from './network/services';
import type { Stub, StubHandler, StubOptions } from './network/stubs';
import { startKafka, type Kafka, type KafkaOptions } from './systems/kafka';
import { startPostgres, type Postgres, type PostgresOptions } from './systems/postgres';
import { startS3, type S3, type S3Options } from './systems/s3';
import { startSftp, type Sftp } from './systems/sftp';
import type { SystemOptions } from './systems/system';
import { historyOf } from './state/history';
import { GoldenCheck, type GoldenOptions } from './assert/golden';

const MOST_CALLS = 64;

/**
 * Flows on a private network, with files that they share. Dispose of it with `await using`, or call `dispose()`.
 *
 * @see node_modules/nifi-testkit/docs/clusters.md
 */
export abstract class TestCluster implements AsyncDisposable {
  /** The time that the cluster's flows see. */
  readonly clock: Clock;
  readonly #laterPuts = new Batches(MOST_CALLS);
  readonly #state: ClusterState;
  readonly #network: ClusterNetwork;
  readonly #validator: OutputValidator | undefined;
  readonly #defaults: ClusterDefaults;

  protected constructor(
    validator: OutputValidator | undefined,
    defaults: ClusterDefaults,
    lease: (events: SandboxEvents) => Promise<SandboxLink>,
  ) {
    if (validator !== undefined && !isValidator(validator)) throw notAValidator(new.target.name);
    this.#validator = validator;
    this.#defaults = defaults;
    const hooks = { lease, beforeRelease: (): Promise<unknown> => this.#beforeRelease() };
    const state = (this.#state = new JudgedState(hooks, new ClusterTime(defaults)));
    this.clock = new Clock(state);
    this.#network = new ClusterNetwork(state);
    announce({ kind: 'made', state });
    setInternals(this, { kind: 'cluster', state, validator });
  }

  /**
   * Writes a file to /tmp/input, and gives its path. The file appears whole or not at all. It refuses to replace a file
   * that is still there.
   *
   * @example
   * await cluster.putTestData('id,total\n1,12.50\n', { name: 'orders.csv' });
   */
  putTestData(
    contents: Contents,
    options: {
      /** The file's name, which may have folders, as in `eu/orders.csv`. Random by default. */
      readonly name?: string;
      /** The file's modification time. Default: the cluster's time. */
      readonly modifiedAt?: Moment;
    } = {},
  ): Promise<string> {
    holdErrors(contents);
    return this.#put(() =>
      this.#state.run('putTestData', (open) => {
        if (typeof options !== 'object')
          throw new TestkitError('BAD_ARGUMENT', 'putTestData takes the contents first, and then { name }.');
        checkOptions('putTestData', options, ['name', 'modifiedAt']);
        historyOf(this.#state).given.note(options.name);
        const { name = randomUUID() } = options;
        return this.#write(open, pathIn(INPUT, name), contents, false, modifiedMsOf(options));
      }),
    );
  }

  /** Writes or replaces a file under /tmp/resources. Gives its path. */
  putTestResource(name: string, contents: Contents): Promise<string> {
    holdErrors(contents);
    return this.#state.run('putTestResource', (open) => this.#write(open, pathIn(RESOURCES, name), contents, true));
  }

  /**
   * Writes a file at the path by which flows know it: an input such as /data/in/orders.csv or E:\in\orders.csv, or a
   * file that a flow needs, such as a key store. It replaces a file, unless that is an input.
   *
   * @example
   * await cluster.putFile('/data/in/orders.csv', readFileSync('samples/orders.csv'));
   * @see node_modules/nifi-testkit/docs/folders.md
   */
  putFile(
    path: string,
    contents: Contents,
    options: {
      /** The file's modification time. Default: the cluster's time. */
      readonly modifiedAt?: Moment;
    } = {},
  ): Promise<void> {
    holdErrors(contents);
    return this.#put(() =>
      this.#state.run('putFile', async (open) => {
        checkOptions('putFile', options, ['modifiedAt']);
        const folders = foldersOf(open);
        const place = folders.placeOf(path);
        await this.#state.input(() => folders.addFile(flowPathOf(place)));
        await this.#write(open, place, contents, !folders.isWatched(flowPathOf(place)), modifiedMsOf(options));
      }),
    );
  }

  /** Adds to the end of a file, given by the path that flows use, such as /tmp/input/app.log. */
  appendFile(path: string, contents: string | Uint8Array): Promise<void> {
    historyOf(this.#state).given.note(contents);
    return this.#state.run('appendFile', (open) =>
      this.#state
        .input(() => open.files.append(foldersOf(open).placeOf(path), bytesOf(contents), this.#state.time.fileTimeMs))
        .catch(explainFileError('append to', path)),
    );
  }

  /** Renames a file, as a log rotation does. Both paths are the ones that flows use. */
  renameFile(from: string, to: string): Promise<void> {
    return this.#state.run('renameFile', (open) =>
      this.#state
        .input(() => open.files.rename(foldersOf(open).placeOf(from), foldersOf(open).placeOf(to)))
        .then(() => historyOf(this.#state).noteRename(foldersOf(open).placeOf(from), foldersOf(open).placeOf(to)))
        .catch(explainFileError('rename', from)),
    );
  }

  /** The content of a file as it is now, given by the path that flows use. */
  readFile(path: string): Promise<Buffer> {
    return this.#state.run('readFile', (open) =>
      readWhole(open.files, foldersOf(open).placeOf(path)).catch(explainFileError('read', path)),
    );
  }

  /** The files under /tmp/output, and in the flows' own output folders, as they are now. It waits for nothing, so call it after a check. */
  readOutput(): Promise<OutputFile[]> {
    return this.#state.run('readOutput', outputFiles);
  }

  /** The paths of the input files that no flow has read to their end so far. */
  unreadInput(): Promise<string[]> {
    return this.#state.run('unreadInput', async ({ files }) =>
      (await unreadFiles(this.#state, await observe(this.#state, ANSWER_GRACE_MS), files)).map(({ path }) => path),
    );
  }

  /**
   * Gives a flow its own engine and host name, and resolves once it runs. A broken flow rejects with `INVALID_FLOW`. A
   * site-to-site client whose port does not exist yet resolves when it is valid, and starts when the port comes.
   *
   * @example
   * const flow = await cluster.deployFlow(await loadFlow('flows/orders.json'), { without: ['Write to S3'] });
   */
  deployFlow(flow: Deployable, options: DeployOptions = {}): Promise<Deployment> {
    return this.#state.deploy('deployFlow', async ({ sandbox }) => {
      const deployed = await loadDeployment(this.#state, sandbox, flow, options, this.#defaults);
      await startWhenLinked(this.#state, deployed);
      return new Deployment(this.#state, deployed);
    });
  }

  /** What `deployFlow` would refuse the flow for. No processor starts. */
  validateFlow(flow: Deployable, options: DeployOptions = {}): Promise<FlowProblem[]> {
    return this.#state.deploy('validateFlow', async ({ sandbox }) => {
      try {
        await removeDeployment(this.#state, await loadDeployment(this.#state, sandbox, flow, options, this.#defaults));
        return [];
      } catch (error) {
        const problems = problemsOf(error);
        if (problems) return this.#state.secrets.mask(problems);
        throw error;
      }
    });
  }

  /**
   * Waits until the flows are quiet, and tells whether the output is right, nothing was lost and nothing has died. If
   * the test ignores a `false`, the call throws.
   *
   * @example
   * expect(await cluster.checkOutput()).toBe(true);
   * @see node_modules/nifi-testkit/docs/checks.md
   */
  checkOutput(options?: CheckOptions): Promise<boolean>;
  /** The same check, with this validator in place of the cluster's own. */
  checkOutput(validator: OutputValidator, options?: CheckOptions): Promise<boolean>;
  checkOutput(first?: OutputValidator | CheckOptions, second?: CheckOptions): Promise<boolean> {
    const caller = new Error();
    return this.#state.run('checkOutput', async (open) => {
      const result = await this.#check(open, 'checkOutput', first, second);
      if (!result.pass && (await isResultDropped(caller))) throw droppedResult(result.error);
      // A bare `false` explains nothing, so the explanation is printed where no test runner adds it to the failure.
      if (!result.pass && !isWatched()) console.error(result.error.message);
      return result.pass;
    });
  }

  /** As `checkOutput`, but it throws the explanation. */
  assertOutput(options?: CheckOptions): Promise<void>;
  /**
   * The same check, with this validator in place of the cluster's own.
   *
   * @example
   * await cluster.assertOutput(new NamedFilesOutputValidator({ 'orders.json': /"id":1/ }));
   */
  assertOutput(validator: OutputValidator, options?: CheckOptions): Promise<void>;
  assertOutput(first?: OutputValidator | CheckOptions, second?: CheckOptions): Promise<void> {
    return this.#state.run('assertOutput', async (open) => {
      const result = await this.#check(open, 'assertOutput', first, second);
      if (!result.pass) throw result.error;
    });
  }

  /** As `toMatchGolden`, for any runner: the output files are those in the folder. */
  assertGolden(folder: string, options: GoldenOptions = {}): Promise<void> {
    return this.#state.run('assertGolden', async (open) => {
      const golden = new GoldenCheck(this.#state, folder, options);
      await assertGoal(this.#state, open, 'assertGolden', outputGoal(open, golden.validator), options);
      golden.save();
    });
  }

  /**
   * Calls the test's own assertion until an `expect` in it holds, or it returns something true or not empty, and gives
   * that. It is a check: lost data or a dead container fails it at once.
   *
   * @example
   * const api = await cluster.stub('api.example.com', 80);
   * await cluster.eventually(() => expect(api.requests).toHaveLength(1));
   */
  eventually<T>(assertion: () => T | Promise<T>, options: CheckLimits = {}): Promise<T> {
    return this.#state.run('eventually', (open) => {
      checkOptions('eventually', options, CHECK_LIMITS);
      return eventually(this.#state, open, assertion, options);
    });
  }

  /** Calls a deployment or a service by its name, as in `http://receiver:8081/contentListener`. */
  fetch(url: string | URL, options: CallOptions = {}): Promise<Response> {
    return this.#network.fetch(url, options);
  }

  /** A socket to a port of a deployment or a service. */
  connect(name: string, port: number): Promise<Duplex> {
    historyOf(this.#state).hasSideDoor = true;
    return this.#network.connect(name, port);
  }

  /** Opens a port on this machine's loopback that leads to `name`, for a client library that takes no socket. */
  forward(name: string, port: number): Promise<LocalAddress> {
    historyOf(this.#state).hasSideDoor = true;
    return this.#network.forward(name, port);
  }

  /**
   * Sends one UDP message, or a list of them, to a port of a deployment or a service. The messages go no faster than
   * the listener reads them, and the call rejects if nothing listens there.
   *
   * @example
   * await cluster.sendUdp(flow.name, 514, '<34>Oct 11 22:14:15 gate su: login failed');
   */
  sendUdp(name: string, port: number, messages: Datagram | readonly Datagram[]): Promise<void> {
    return this.#network.sendUdp(name, port, messages);
  }

  /**
   * Answers the HTTP requests that flows make to these host names.
   *
   * @example
   * await cluster.stub('api.example.com', 443, () => Response.json({ rate: 1.1 }), { tls: true });
   * @see node_modules/nifi-testkit/docs/services.md
   */
  stub(
    names: string | readonly string[],
    port: number,
    handler: StubHandler = () => {},
    options: StubOptions = {},
  ): Promise<Stub> {
    return this.#network.stub(names, port, handler, options);
  }

  /** Hands the test each TCP connection that flows make to these host names. A throw fails the cluster's checks. */
  stubTcp(names: string | readonly string[], port: number, handler: (socket: Duplex) => unknown): Promise<Outages> {
    historyOf(this.#state).hasSideDoor = true;
    return this.#network.stubTcp(names, port, handler);
  }

  /**
   * Lets flows reach one TCP address outside the cluster, through this process. They call it by its own host name and
   * port, or by the `name` given here, which `localhost` and an IP address need.
   */
  allowOutside(
    host: string,
    port: number,
    options: {
      /** The host name by which flows call it. Default: `host`. */
      readonly name?: string;
    } = {},
  ): Promise<void> {
    historyOf(this.#state).hasSideDoor = true;
    return this.#network.allowOutside(host, port, options);
  }

  /**
   * Starts PostgreSQL with an empty database. A flow's pool that names one of its `aliases` gets the JDBC driver and a
   * login. It needs the package `pg`.
   *
   * @example
   * const db = await cluster.postgres({ aliases: ['db.prod.example.com'], schema: 'CREATE TABLE orders (id int)' });
   * await cluster.deployFlow(exported);
   * await db.rows('SELECT id FROM orders', { equal: [{ id: 1 }] });
   * @see node_modules/nifi-testkit/docs/systems.md
   */
  postgres(options: PostgresOptions = {}): Promise<Postgres> {
    return startPostgres(this.#state, this.#defaults, options);
  }

  /**
   * Starts an empty SFTP server. A processor that names one of its `aliases` gets a login. It needs the package `ssh2`.
   *
   * @example
   * const sftp = await cluster.sftp({ aliases: ['sftp.partner.example.com'] });
   * await sftp.put('/outgoing/orders.csv', 'id\n1\n');
   */
  sftp(options: SystemOptions = {}): Promise<Sftp> {
    return startSftp(this.#state, this.#defaults, options);
  }

  /**
   * Starts an empty Kafka broker, which serves each connection service that names one of its `aliases`. It needs the
   * package `@platformatic/kafka`.
   *
   * @example
   * const kafka = await cluster.kafka({ aliases: ['broker-1.prod.example.com'] });
   * await cluster.deployFlow(exported);
   * await kafka.produce('orders', { key: '1', value: '{"id":1}' });
   * const [invoice] = await kafka.consume('invoices', { count: 1 });
   */
  kafka(options: KafkaOptions = {}): Promise<Kafka> {
    return startKafka(this.#state, this.#defaults, options);
  }

  /**
   * Starts an empty S3 server. A processor that is set for Amazon, or names one of its `aliases`, gets its endpoint and
   * a login. It needs the package `minio`.
   *
   * @example
   * const s3 = await cluster.s3({ buckets: ['archive'] });
   * await cluster.deployFlow(exported);
   * const [stored] = await s3.objects('archive', { count: 1 });
   */
  s3(options: S3Options = {}): Promise<S3> {
    return startS3(this.#state, this.#defaults, options);
  }

  /**
   * Puts any other container on the network, and resolves once it is ready. Its exit fails every later check.
   *
   * @example
   * await cluster.addService({ name: 'cache', image: 'redis:7', ready: { port: 6379 } });
   */
  addService(options: ServiceOptions): Promise<Service> {
    historyOf(this.#state).hasSideDoor = true;
    return this.#network.addService(options);
  }

  /**
   * Issues a certificate for these host names, good for a server and a client, and writes it under /tmp/resources.
   *
   * @see node_modules/nifi-testkit/docs/tls.md
   */
  certificate(names: string | readonly string[], options: CertificateOptions = {}): Promise<Certificate> {
    return this.#network.certificate(names, options);
  }

  /**
   * Ends the cluster, and fails the test for a loss or an error that no check has shown. It is safe to call twice, and
   * never throws.
   */
  dispose(): Promise<void> {
    return this.#state.dispose();
  }

  /** What `await using` calls at the end of the block. It is the same as `dispose`. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.dispose();
  }

  async #beforeRelease(): Promise<void> {
    const delays: Promise<unknown>[] = [];
    announce({ kind: 'disposing', state: this.#state, delay: (work) => delays.push(work) });
    await Promise.allSettled(delays);
    await withDeadline(stopPulling(this.#state.deployments), ANSWER_GRACE_MS, '').catch(() => {});
  }

  /** A test may put a hundred thousand files at once, and a call that is under way takes several kilobytes. */
  #put<T>(call: () => Promise<T>): Promise<T> {
    return historyOf(this.#state).calls < MOST_CALLS ? call() : this.#laterPuts.add(call);
  }

  async #write(
    { files }: OpenSandbox,
    path: string,
    contents: Contents,
    replace: boolean,
    modifiedMs = this.#state.time.fileTimeMs,
  ): Promise<string> {
    historyOf(this.#state).files.set(path, path);
    historyOf(this.#state).given.note(contents);
    await this.#state
      .input(() => writeWhole(files, path, contents, replace, modifiedMs))
      .catch(explainFileError('write', path));
    return path;
  }

  #check(
    open: OpenSandbox,
    call: string,
    first: OutputValidator | CheckOptions = {},
    second: CheckOptions = {},
  ): Promise<CheckResult> {
    const given = isValidator(first) ? { validator: first } : first;
    if (!RECORD.fits(given)) throw notAValidator(call);
    for (const options of [given, second]) checkOptions(call, options, [...CHECK_LIMITS, 'validator']);
    const { validator = this.#validator, ...wait }: CheckOptions = { ...second, ...given };
    if (!isValidator(validator)) throw notAValidator(call);
    return runCheck(this.#state, open, call, outputGoal(open, validator), wait);
  }
}

function modifiedMsOf({ modifiedAt }: { readonly modifiedAt?: Moment }): number | undefined {
  return modifiedAt === undefined ? undefined : momentMs(modifiedAt, 'The option "modifiedAt"');
}

function notAValidator(call: string): TestkitError {
  return new TestkitError('BAD_ARGUMENT', `${call} needs a validator, such as new SingleFileOutputValidator('text').`);
}
