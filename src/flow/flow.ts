import { TestkitError } from '../common/errors';
import { checkKind, checkObject, checkOptions, defined, type Kind } from '../common/options';
import { COUNT, FLAG, oneOf, RECORD, TEXT, TEXTS } from '../common/options';
import { buildGraph } from './build-graph';
import type { ConnectionSettings, FlowGraph, FlowSource, Retry } from './graph';
import {
  type ProcessorSetting,
  type Fact,
  type FlowService,
  type ParameterValue,
  type Part,
  type Settings,
  type Step,
} from './parts';

/** The DSL's state: what was said so far, and the components at which a flow begins and ends. */
export interface Chain {
  /** @internal */
  readonly step: Step;
  /** @internal */
  readonly heads: readonly Part[];
  /** @internal */
  readonly tails: readonly { readonly part: Part; readonly settings: Settings }[];
}

/** A flow, whatever the relationships of its last component. */
export interface AnyFlow extends FlowSource {
  /** What the DSL has recorded. A test has no use for it. */
  readonly chain: Chain;
}

/** Where a relationship leads: to one flow, or to several that each get every FlowFile. */
export type Branch = AnyFlow | readonly AnyFlow[];
/** When a processor runs: after each `period`, such as `30 sec`, or by a `cron` expression with seconds. */
export type ScheduleOptions =
  { readonly period: string; readonly cron?: never } | { readonly cron: string; readonly period?: never };

/** The settings of a processor that are not properties. */
export interface ProcessorSettings<Relationship extends string> extends Pick<Settings, ProcessorSetting> {
  /** Runs a FlowFile again, up to `count` times (default 10), before it may take one of these relationships. */
  readonly retry?: Partial<Retry> & { readonly relationships: readonly Relationship[] };
}

export const CONNECTION_KINDS = {
  name: TEXT,
  backPressureObjectThreshold: COUNT,
  backPressureDataSizeThreshold: TEXT,
  flowFileExpiration: TEXT,
  prioritizers: TEXTS,
};

const PROCESSOR_KINDS: Record<keyof ProcessorSettings<string>, Kind> = {
  concurrentTasks: {
    noun: 'a whole number from 1 to 1000',
    fits: (value) => COUNT.fits(value) && value !== 0 && Number(value) <= 1000,
  },
  runDurationMs: COUNT,
  penaltyDuration: TEXT,
  yieldDuration: TEXT,
  annotationData: TEXT,
  bulletinLevel: oneOf('TRACE', 'DEBUG', 'INFO', 'WARN', 'ERROR', 'NONE'),
  primaryNodeOnly: FLAG,
  disabled: FLAG,
  retry: RECORD,
};

const RETRY_KINDS: Record<keyof Retry, Kind> = {
  relationships: TEXTS,
  count: COUNT,
  backoff: oneOf('PENALIZE_FLOWFILE', 'YIELD_PROCESSOR'),
  maxBackoffPeriod: TEXT,
};

/**
 * An immutable flow. `Relationship` is that of its last component, on which the methods act. One object used twice is
 * one component, which is how a flow gets fan-in and loops.
 *
 * @example
 * const flow = GetFile('/tmp/input')
 *   .to(UpdateAttribute({ filename: 'result.csv' }).named('Rename'))
 *   .to(PutFile('/tmp/output'));
 * @see node_modules/nifi-testkit/docs/dsl.md
 */
export class Flow<Relationship extends string = string> implements AnyFlow {
  readonly chain: Chain;

  constructor(chain: Chain) {
    this.chain = chain;
    Object.freeze(this);
  }

  /** Connects the main relationship, or the given ones, to `next`. With several flows, each gets every FlowFile. */
  to<Next extends string>(
    next: Flow<Next> | readonly Flow<Next>[],
    options: ConnectionSettings & {
      /** The relationships to connect. Default: the main one, such as `success`. */
      readonly relationships?: readonly Relationship[];
    } = {},
  ): Flow<Next> {
    checkOptions('.to()', options, { ...CONNECTION_KINDS, relationships: TEXTS });
    const { relationships = [], ...settings } = options;
    const target = chainOf(next, '.to()');
    const step = { after: [this.chain.step, target.step], facts: this.#links(target, relationships, settings) };
    return new Flow({ step, heads: this.chain.heads, tails: target.tails });
  }

  /**
   * Adds branches by relationship. The last component stays the last.
   *
   * @example
   * RouteOnAttribute({ big: '${fileSize:gt(1000)}' }).route({
   *   big: PutFile('/tmp/output/big'),
   *   unmatched: PutFile('/tmp/output/small'),
   * });
   */
  route(branches: { readonly [Name in Relationship]?: Branch }, settings: ConnectionSettings = {}): Flow<Relationship> {
    if (!RECORD.fits(branches) || branches instanceof Flow)
      throw new TestkitError(
        'BAD_ARGUMENT',
        '.route() takes flows by relationship, such as { failure: LogAttribute() }.',
      );
    checkOptions('.route()', settings, CONNECTION_KINDS);
    const targets = Object.entries<Branch | undefined>(branches).map(([relationship, branch]) => ({
      relationship,
      target: chainOf(branch, `.route({ ${relationship} })`),
    }));
    const step = {
      after: [this.chain.step, ...targets.map(({ target }) => target.step)],
      facts: targets.flatMap(({ relationship, target }) => this.#links(target, [relationship], settings)),
    };
    return new Flow({ ...this.chain, step });
  }

  /** Gives the last component the name by which tests and messages call it. */
  named(name: string): Flow<Relationship> {
    checkKind('The name in .named()', name, TEXT);
    return this.#set(() => ({ name }));
  }

  /** Sets when the processor runs: a period such as `30 sec`, whose first run is immediate, or a cron with seconds. */
  schedule(options: ScheduleOptions): Flow<Relationship> {
    checkOptions('.schedule()', options, { period: TEXT, cron: TEXT });
    const { period, cron } = options;
    if (period !== undefined && cron === undefined)
      return this.#set(() => ({ schedule: { strategy: 'timer', period } }));
    if (cron !== undefined && period === undefined)
      return this.#set(() => ({ schedule: { strategy: 'cron', expression: cron } }));
    throw new TestkitError('BAD_ARGUMENT', '.schedule() takes either { period } or { cron }.');
  }

  /** Says that FlowFiles are expected to end on these relationships, so that a check does not report them as lost. */
  terminate(...relationships: readonly Relationship[]): Flow<Relationship> {
    for (const name of relationships) checkKind('Each argument of .terminate()', name, TEXT);
    return this.#set(({ excused = [] }) => ({ excused: [...new Set([...excused, ...relationships])] }));
  }

  /** Changes settings of the last processor, such as its penalty duration or its retries. */
  configure(options: ProcessorSettings<Relationship>): Flow<Relationship> {
    checkOptions('.configure()', options, PROCESSOR_KINDS);
    if (options.retry) {
      checkOptions('A retry', options.retry, RETRY_KINDS);
      checkKind('The relationships of a retry', options.retry.relationships, TEXTS);
    }
    const defaults = { count: 10, backoff: 'PENALIZE_FLOWFILE', maxBackoffPeriod: '10 mins' } as const;
    const retry = options.retry && { ...defaults, ...defined(options.retry) };
    return this.#set(() => defined({ ...options, retry }));
  }

  /** Gives values to `#{name}` references, in the whole flow. A later value replaces an earlier one. */
  withParameters(values: Readonly<Record<string, ParameterValue>>): Flow<Relationship> {
    checkObject('.withParameters()', 'values by name', values);
    const step: Step = { after: [this.chain.step], facts: [{ kind: 'parameters', values: { ...values } }] };
    return new Flow({ ...this.chain, step });
  }

  /** Adds services that no property refers to, such as a cache server. */
  withServices(...services: readonly FlowService[]): Flow<Relationship> {
    if (!services.every((service) => service?.part))
      throw new TestkitError(
        'BAD_ARGUMENT',
        '.withServices() takes controller services, each as an argument of its own.',
      );
    const facts = [{ kind: 'services', parts: services.map(({ part }) => part) } as const];
    return new Flow({ ...this.chain, step: { after: [this.chain.step], facts } });
  }

  toGraph(): FlowGraph {
    return buildGraph(this.chain.step);
  }

  #links(target: Chain, relationships: readonly string[], settings: ConnectionSettings): Fact[] {
    const link = { kind: 'link', relationships: [...relationships], settings: defined(settings) } as const;
    return this.chain.tails.flatMap(({ part }) => target.heads.map((to) => ({ ...link, from: part, to })));
  }

  #set(change: (current: Settings) => Settings): Flow<Relationship> {
    const facts = this.chain.tails.map(({ part, settings }) => ({
      kind: 'settings' as const,
      part,
      settings: { ...settings, ...change(settings) },
      replaces: settings,
    }));
    return new Flow({ heads: this.chain.heads, tails: facts, step: { after: [this.chain.step], facts } });
  }
}

/** One chain for flows that lie side by side. */
export function chainOf(branch: Branch | undefined, caller: string): Chain {
  const chains = [branch].flat().map((flow) => flow?.chain);
  if (chains.length === 0 || !chains.every((chain) => chain !== undefined)) {
    throw new TestkitError(
      'BAD_ARGUMENT',
      `${caller} takes a flow, such as PutFile('/tmp/output'), or an array of flows.`,
    );
  }
  return {
    step: { after: chains.map((chain) => chain.step), facts: [] },
    heads: [...new Set(chains.flatMap((chain) => chain.heads))],
    tails: [...new Map(chains.flatMap((chain) => chain.tails).map((tail) => [tail.part, tail])).values()],
  };
}

/** The graph of what a user gave to `caller`, which may be anything. */
export function graphOf(flow: FlowSource | readonly AnyFlow[], caller: string): FlowGraph {
  if (Array.isArray(flow)) return new Flow(chainOf(flow, caller)).toGraph();
  const given = flow as Partial<FlowSource & Promise<unknown>> | undefined;
  if (typeof given?.toGraph === 'function') return given.toGraph();
  const hint = typeof given?.then === 'function' ? ' This is a promise: await it first.' : '';
  throw new TestkitError('BAD_ARGUMENT', `${caller} takes a flow from the DSL or from loadFlow.${hint}`);
}
