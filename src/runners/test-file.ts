import { createHash } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { inspect, stripVTControlCharacters } from 'node:util';
import { nextTurn } from '../common/real-time';
import { refreshSnapshots, type DeploymentRecord } from '../cluster/explain/record';
import type { ClusterState } from '../cluster/state/cluster-state';
import { watchClusters, type ClusterEvent } from '../cluster/assert/events';
import { holdSetting } from '../cluster/state/hold-setting';
import { addCoverage, addTest, record } from '../report/recorder';
import { findSpool, REPORT_FOLDER } from '../report/spool';
import { bootEarly } from './early-boot';
import { amend, FailureCollector, type Reported } from './failure-collector';
import { Holds } from './holds';
import { inWordsOf, type UserInterface } from '../common/advice';

/** One attempt at a test, or a `beforeAll` or `afterAll` hook. */
export class Attempt {
  readonly collector = new FailureCollector();
  readonly records = new Map<ClusterState, readonly DeploymentRecord[]>();
  isFinished = false;
}

export interface Outcome {
  /** Unique in the file. */
  readonly id: string;
  readonly title: string;
  /** As thrown, so not always an `Error`. */
  readonly errors: readonly unknown[];
  readonly isTimeOut: boolean;
  readonly isRetry?: boolean;
  /** The report lists a hook only if it failed. */
  readonly isHook?: boolean;
  /** Whose words the report's advice is in. Default: the library's. */
  readonly words?: UserInterface;
}

let stopWatching: (() => void) | undefined;

/** The clusters of one test file, and what its tests did with them. */
export class TestFile {
  readonly #rootDir: string;
  readonly #name: string;
  readonly #evidence: string;
  readonly #spool = findSpool();
  /** Each live cluster, with the attempt that made it. */
  readonly #makers = new Map<ClusterState, Attempt | undefined>();
  readonly #outsideTests = new FailureCollector();
  readonly #holds = new Holds<Attempt>();
  readonly #recording: Promise<unknown>[] = [];

  constructor(rootDir: string, path: string) {
    bootEarly(path);
    this.#rootDir = rootDir;
    this.#name = relative(rootDir, path);
    this.#evidence = join(rootDir, REPORT_FOLDER, 'failures', slug(this.#name));
    rmSync(this.#evidence, { recursive: true, force: true });
  }

  /** Follows all clusters until `close`. `running` gives the attempt that the calling code belongs to. */
  watch(running: () => Attempt | undefined): void {
    // A worker runs one file at a time, and a file whose tests were all skipped is never closed.
    stopWatching?.();
    stopWatching = watchClusters((event) => this.#hear(event, running()));
  }

  /** Adds what the clusters know to the attempt's errors. Gives further errors, which the runner must add to them. */
  async finish(attempt: Attempt, outcome: Outcome): Promise<Error[]> {
    const { collector } = attempt;
    if (outcome.errors.length === 0) await this.#holds.release(attempt, outcome.title);
    const own = [...this.#makers].flatMap(([state, maker]) => (maker === attempt ? [state] : []));
    const used = [...this.#makers.keys()].filter((state) => own.includes(state) || collector.checks.has(state));
    if (outcome.isTimeOut) await Promise.all(used.map((state) => collector.noteTimeOut(state)));

    const added = collector.takeFailures(outcome.errors.length > 0);
    const errors = (): unknown[] => [...outcome.errors, ...added];
    const hasFailed = errors().length > 0;
    const folder = join(this.#evidence, slug(outcome.title, outcome.id));
    if (outcome.isRetry) rmSync(folder, { recursive: true, force: true });
    const folderOf = (index: number): string => (index === 0 ? folder : join(folder, `cluster-${index + 1}`));
    const explanation = hasFailed && collector.explain(errors().map(textOf).join('\n'), folderOf);
    const amendable = errors().find(isAmendable);
    if (explanation && amendable) amend(amendable, explanation);
    else if (explanation) added.push({ name: '', message: explanation, stack: explanation });

    if (this.#spool && (!outcome.isHook || hasFailed)) {
      await Promise.allSettled([
        ...this.#recording.splice(0),
        ...used.map((state) => this.#record(attempt, state, hasFailed)),
      ]);
      const entry = {
        id: `${this.#name} ${outcome.id}`,
        file: this.#name,
        title: outcome.title,
        errors: errors().map((error) =>
          inWordsOf(outcome.words ?? 'library', textOf(error)).replaceAll(this.#rootDir + sep, ''),
        ),
      };
      if (attempt.records.size > 0) addTest(this.#spool, entry, attempt.records);
    }
    if (hasFailed && holdSetting()) await this.#hold(attempt, outcome.title, errors());
    if (outcome.isTimeOut) await Promise.all(own.map((state) => state.dispose()));
    await this.#holds.release(attempt, outcome.title);
    attempt.isFinished = true;
    return [...added, ...collector.takeFailures(true)];
  }

  /** Disposes of the clusters that are left. Gives the errors that belong to no test, which must fail the file. */
  async disposeAll(): Promise<Error[]> {
    this.#holds.close();
    const disposals = [...this.#makers.keys()].map((state) => state.dispose());
    await Promise.allSettled([...disposals, ...this.#recording]);
    // A check that nobody awaited rejects now. The runner must hear of it while it listens, or the process crashes.
    if (disposals.length > 0) await nextTurn();
    return this.#outsideTests.takeFailures(true);
  }

  /** As `disposeAll`, and ends the watch. */
  close(): Promise<Error[]> {
    return this.disposeAll().finally(stopWatching);
  }

  #hear(event: ClusterEvent, running: Attempt | undefined): void {
    const attempt = this.#holds.attemptOf(event.state) ?? (running?.isFinished ? undefined : running);
    this.#holds.hear(event, attempt);
    (attempt?.collector ?? this.#outsideTests).hear(event);
    // No test's error could carry this explanation.
    if (!attempt && event.kind === 'checked' && event.failed) console.error(event.failed.message);
    if (event.kind === 'made') this.#makers.set(event.state, attempt);
    if (event.kind !== 'disposing' || !this.#makers.delete(event.state) || !this.#spool) return;
    const { state } = event;
    const isDue = attempt && !attempt.records.has(state);
    const work = (isDue ? this.#record(attempt, state, false) : refreshSnapshots(state)).then(() =>
      addCoverage(this.#spool!, state),
    );
    event.delay(work);
    this.#recording.push(work);
  }

  /** Holds the attempt's own clusters, and those that no test under way has made. */
  #hold(attempt: Attempt, title: string, errors: readonly unknown[]): Promise<void> {
    const held = [...this.#makers].filter(([, maker]) => maker === attempt || maker?.isFinished !== false);
    const clusters = held.map(([state]) => state);
    const error = errors.map((each) => stripVTControlCharacters(textOf(each))).join('\n');
    return this.#holds.hold({ title, error, clusters, shared: clusters });
  }

  async #record(attempt: Attempt, state: ClusterState, hasFailed: boolean): Promise<void> {
    const isSuspect = hasFailed || attempt.collector.checks.get(state) !== undefined;
    attempt.records.set(state, await record(this.#spool!, state, isSuspect));
  }
}

function isAmendable(error: unknown): error is Reported {
  return typeof (error as Partial<Reported> | undefined)?.message === 'string' && Object.isExtensible(error);
}

function textOf(error: unknown): string {
  return typeof error === 'string' ? error : isAmendable(error) ? (error.stack ?? error.message) : inspect(error);
}

/** A name for a folder. The digest keeps apart two titles that shorten to the same text. */
function slug(name: string, salt = ''): string {
  const digest = createHash('sha256')
    .update(name + salt)
    .digest('hex');
  return `${name
    .replace(/[^\p{L}\p{N}]+/gu, '-')
    .slice(0, 50)
    .replace(/^-|-$/g, '')}-${digest.slice(0, 6)}`;
}
