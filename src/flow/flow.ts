import { TestkitError } from '../common/errors';
import { checkOptions, defined } from '../common/options';
import { buildGraph } from './build-graph';
import type { ConnectionSettings, FlowGraph, FlowSource, Retry } from './graph';
import {
  PROCESSOR_SETTINGS,
  type Fact,
  type FlowService,
  type ParameterValue,
  type Part,
  type Settings,
  type Step,
} from './parts';

/** The DSL's state: what was said so far, and the components at which a flow begins and ends. */
export interface Chain {
  readonly step: Step;
  readonly heads: readonly Part[];
  readonly tails: readonly { readonly part: Part; readonly settings: Settings }[];
}

/** A flow, whatever the relationships of its last component. */
export interface AnyFlow extends FlowSource {
  readonly chain: Chain;
}

export type Branch = AnyFlow | readonly AnyFlow[];
export type ScheduleOptions =
  { readonly period: string; readonly cron?: never } | { readonly cron: string; readonly period?: never };

export interface ProcessorSettings<Relationship extends string> extends Pick<
  Settings,
  (typeof PROCESSOR_SETTINGS)[number]
> {
  /** Runs a FlowFile again, up to `count` times (default 10), before it may take one of these relationships. */
  readonly retry?: Partial<Retry> & { readonly relationships: readonly Relationship[] };
}

const CONNECTION_SETTINGS = [
  'name',
  'backPressureObjectThreshold',
  'backPressureDataSizeThreshold',
  'flowFileExpiration',
  'prioritizers',
];

/**
 * An immutable flow. `Relationship` is that of its last component, on which the methods act.
 * One object used twice is one component, which is how a flow gets fan-in and loops.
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
    options: ConnectionSettings & { readonly relationships?: readonly Relationship[] } = {},
  ): Flow<Next> {
    checkOptions('.to()', options, [...CONNECTION_SETTINGS, 'relationships']);
    const { relationships = [], ...settings } = options;
    const target = chainOf(next, '.to()');
    const step = { after: [this.chain.step, target.step], facts: this.#links(target, relationships, settings) };
    return new Flow({ step, heads: this.chain.heads, tails: target.tails });
  }

  /** Adds branches by relationship. The last component stays the last. */
  route(branches: { readonly [Name in Relationship]?: Branch }, settings: ConnectionSettings = {}): Flow<Relationship> {
    checkOptions('.route()', settings, CONNECTION_SETTINGS);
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

  named(name: string): Flow<Relationship> {
    return this.#set(() => ({ name }));
  }

  /** A period such as `30 sec`, whose first run is immediate, or a cron expression with seconds. */
  schedule(options: ScheduleOptions): Flow<Relationship> {
    checkOptions('.schedule()', options, ['period', 'cron']);
    const { period, cron } = options;
    if (period !== undefined && cron === undefined)
      return this.#set(() => ({ schedule: { strategy: 'timer', period } }));
    if (cron !== undefined && period === undefined)
      return this.#set(() => ({ schedule: { strategy: 'cron', expression: cron } }));
    throw new TestkitError('BAD_ARGUMENT', '.schedule() takes either { period } or { cron }.');
  }

  /** Says that FlowFiles are expected to end on these relationships, so that a check does not report them as lost. */
  terminate(...relationships: readonly Relationship[]): Flow<Relationship> {
    return this.#set(({ excused = [] }) => ({ excused: [...new Set([...excused, ...relationships])] }));
  }

  configure(options: ProcessorSettings<Relationship>): Flow<Relationship> {
    checkOptions('.configure()', options, [...PROCESSOR_SETTINGS, 'retry']);
    const defaults = { count: 10, backoff: 'PENALIZE_FLOWFILE', maxBackoffPeriod: '10 mins' } as const;
    const retry = options.retry && { ...defaults, ...defined(options.retry) };
    return this.#set(() => defined({ ...options, retry }));
  }

  /** Gives values to `#{name}` references, in the whole flow. A later value replaces an earlier one. */
  withParameters(values: Readonly<Record<string, ParameterValue>>): Flow<Relationship> {
    const step: Step = { after: [this.chain.step], facts: [{ kind: 'parameters', values: { ...values } }] };
    return new Flow({ ...this.chain, step });
  }

  /** Adds services that no property refers to, such as a cache server. */
  withServices(...services: readonly FlowService[]): Flow<Relationship> {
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
