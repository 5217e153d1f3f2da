import { createHash } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { inspect } from 'node:util';
import { nextTurn } from '../common/real-time';
import { refreshSnapshots, type DeploymentRecord } from '../cluster/explain/record';
import type { ClusterState } from '../cluster/state/cluster-state';
import type { ClusterEvent } from '../cluster/assert/events';
import { addCoverage, addTest, record } from '../report/recorder';
import { findSpool, REPORT_FOLDER } from '../report/spool';
import { amend, FailureCollector, type Reported } from './failure-collector';

/** One attempt at a test, or a `beforeAll` or `afterAll` hook. */
export class Attempt {
  readonly collector = new FailureCollector();
  readonly records = new Map<ClusterState, readonly DeploymentRecord[]>();
}

export interface Outcome {
  /** Unique in the file. */
  readonly id: string;
  readonly title: string;
  /** As thrown. A time-out is a string. */
  readonly errors: readonly unknown[];
  readonly isRetry?: boolean;
}

/** The clusters of one test file, and what its tests did with them. */
export class TestFile {
  readonly #rootDir: string;
  readonly #name: string;
  readonly #evidence: string;
  readonly #spool = findSpool();
  /** Each live cluster, with the attempt that made it. */
  readonly #makers = new Map<ClusterState, Attempt | undefined>();
  readonly #recording: Promise<unknown>[] = [];

  constructor(rootDir: string, path: string) {
    this.#rootDir = rootDir;
    this.#name = relative(rootDir, path);
    this.#evidence = join(rootDir, REPORT_FOLDER, 'failures', slug(this.#name));
    rmSync(this.#evidence, { recursive: true, force: true });
  }

  hear(event: ClusterEvent, attempt: Attempt | undefined): void {
    attempt?.collector.hear(event);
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

  /** Adds to a failure what its clusters know. Gives text that no error could take. */
  async finish(attempt: Attempt, outcome: Outcome, isTest: boolean): Promise<string | undefined> {
    const { id, title, errors } = outcome;
    const hasFailed = errors.length > 0;
    const isTimeOut = errors.some((error) => typeof error === 'string' && error.startsWith('Exceeded timeout'));
    const own = [...this.#makers].flatMap(([state, maker]) => (maker === attempt ? [state] : []));
    const used = [...this.#makers.keys()].filter((state) => own.includes(state) || attempt.collector.checks.has(state));
    if (isTimeOut) await Promise.all(used.map((state) => attempt.collector.noteTimeOut(state)));

    const folder = join(this.#evidence, slug(title, id));
    if (outcome.isRetry) rmSync(folder, { recursive: true, force: true });
    const testimony = hasFailed
      ? attempt.collector.testify(errors.map(textOf).join('\n'), (index) =>
          index === 0 ? folder : join(folder, `cluster-${index + 1}`),
        )
      : '';
    const host = errors.find(isAmendable);
    if (testimony && host) amend(host, testimony);
    const rest = testimony && !host ? testimony : undefined;

    if (this.#spool && (isTest || hasFailed)) {
      await Promise.allSettled([
        ...this.#recording.splice(0),
        ...used.map((state) => this.#record(attempt, state, hasFailed)),
      ]);
      const entry = {
        id: `${this.#name} ${id}`,
        file: this.#name,
        title,
        errors: [...errors.map(textOf), ...(rest ? [rest] : [])].map((text) =>
          text.replaceAll(this.#rootDir + sep, ''),
        ),
      };
      if (attempt.records.size > 0) addTest(this.#spool, entry, attempt.records);
    }
    if (isTimeOut) await Promise.all(own.map((state) => state.dispose()));
    return rest;
  }

  async disposeAll(): Promise<void> {
    const disposals = [...this.#makers.keys()].map((state) => state.dispose());
    await Promise.allSettled([...disposals, ...this.#recording]);
    // A check that nobody awaited rejects now. Jest must hear of it while it still listens, or the process crashes.
    if (disposals.length > 0) await nextTurn();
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

/** A name for a folder. The digest keeps apart two that differ only in what is left out. */
function slug(name: string, salt = ''): string {
  const digest = createHash('sha256')
    .update(name + salt)
    .digest('hex');
  return `${name
    .replace(/[^\p{L}\p{N}]+/gu, '-')
    .slice(0, 50)
    .replace(/^-|-$/g, '')}-${digest.slice(0, 6)}`;
}
