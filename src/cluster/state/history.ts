import type { Selector } from '../../flow/edit/find';
import type { ClusterState } from './cluster-state';
import { Given } from './given';

/** Calls after which the flows are as they were. */
const READS = /^(read[A-Z].*|logs|provenance|config|unreadInput|containerId|queued)$/;

const histories = new WeakMap<ClusterState, History>();

export function historyOf(state: ClusterState): History {
  if (!histories.has(state)) histories.set(state, new History(new Given(state.time.nowMs)));
  return histories.get(state)!;
}

export interface SentStream {
  /** The deployment's name, in lower case. */
  readonly host: string;
  readonly port: number;
  /** The last bytes that were written. */
  end: Buffer;
}

/** What the test has done with its cluster so far, as far as a verdict depends on it. */
export class History {
  readonly given: Given;
  /** The files that the test has written, each with the path at which it first was. */
  readonly files = new Map<string, string>();
  /** The connections on which the test has written to a deployment. */
  readonly streams = new Set<SentStream>();
  /** The uploads that a deployment refused, and whose status the test has not read. */
  readonly refusals = new Set<string>();
  /** The keys of the losses and errors that a failed check has shown to the test. */
  readonly shown = new Set<string>();
  /** By the key of a loss: how far a check that passed has received it. What is lost there later is a new loss. */
  readonly received = new Map<string, { readonly count: number; readonly inputVersion?: number }>();
  /** The calls that gave `false`, and that nothing has awaited. */
  readonly ignored = new Set<object>();
  /** The test has stopped, killed, paused or disconnected something. */
  hasFault = false;
  /** The test holds a socket into the cluster, or has run a command there, so input can come by no call. */
  hasSideDoor = false;
  /** The calls under way, and how many of them nothing awaits yet. */
  calls = 0;
  unawaitedCalls = 0;
  checks = 0;
  lastCheck:
    | {
        readonly outcome: 'exact pass' | 'at-least pass' | 'failure';
        readonly waiting: readonly Selector[];
        readonly inputVersion: number;
      }
    | undefined;
  /** No call since the last check began could have changed anything. */
  isAsChecked = false;

  constructor(given: Given) {
    this.given = given;
  }

  noteRename(from: string, to: string): void {
    for (const [path, origin] of [[from, from] as const, ...this.files]) {
      if (path !== from && !path.startsWith(`${from}/`)) continue;
      this.files.set(to + path.slice(from.length), origin);
    }
    this.files.delete(from);
  }

  /** Counts a call while it is under way. */
  follow<T>(call: string, work: Promise<T>): Promise<T> {
    this.calls++;
    this.unawaitedCalls++;
    if (!READS.test(call)) this.isAsChecked = false;
    let isCounted = true;
    const uncount = (): void => {
      if (isCounted) this.unawaitedCalls--;
      isCounted = false;
    };
    const ended = work.finally(() => {
      this.calls--;
      uncount();
    });
    let isAwaited = false;
    const onAwait = (): void => {
      isAwaited = true;
      this.ignored.delete(work);
      uncount();
    };
    const note = (value: T): T => {
      if (value === false && !isAwaited) this.ignored.add(work);
      return value;
    };
    return Object.assign(new Call<T>((resolve, reject) => void ended.then(note).then(resolve, reject)), { onAwait });
  }
}

/** `await` calls the `then` of a subclass, which it does not do for a plain promise. */
class Call<T> extends Promise<T> {
  declare onAwait: (() => void) | undefined;

  static override get [Symbol.species](): PromiseConstructor {
    return Promise;
  }

  // oxlint-disable-next-line unicorn/no-thenable
  override then<A = T, B = never>(
    fulfilled?: ((value: T) => A | PromiseLike<A>) | null,
    rejected?: ((reason: unknown) => B | PromiseLike<B>) | null,
  ): Promise<A | B> {
    this.onAwait?.();
    return super.then(fulfilled, rejected);
  }
}
