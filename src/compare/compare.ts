import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { engineFromEnvironment } from '../cluster/state/options';
import { messageOf } from '../common/errors';
import { CAPABILITIES } from '../engines/capabilities';
import { casesOf, differsInEngine, sideNames, type Case } from './cases';
import { FlowPair } from './flow-pair';
import { Judge } from './judge';
import { checkCompareOptions, type CompareOptions } from './options';
import { comparisonPage, type DrawnFlow } from './page';
import { both, type Pair } from './pair';
import type { Recording } from './recording';
import type { ComparedCase, Comparison } from './result';
import { runSide, type Refused, type Side } from './run-side';

const DEFAULT_TIMEOUT_MS = 60_000;
/** Runs that start alike often read the same millisecond by chance, and a time would then not be seen to vary. */
const REPEAT_LATER_MS = 1500;
export const REPORT_FILE = 'compare.html';

/** A flow under comparison, and what its cases have shown of it. */
interface Subject {
  readonly flows: FlowPair;
  readonly parted: Set<string>;
  /** The secrets of its runs. */
  readonly masks: Recording['secrets'][];
}

type Outcome = Omit<ComparedCase, 'name'>;

/** `onCase` hears of each case as it ends. */
export async function compare(options: CompareOptions, onCase?: (result: ComparedCase) => void): Promise<Comparison> {
  checkCompareOptions(options);
  const cases = casesOf(options);
  const comparer = new Comparer(options);
  const results: ComparedCase[] = [];
  const queue = cases.entries();
  const work = async (): Promise<void> => {
    for (const [index, each] of queue) {
      results[index] = { name: each.name, ...(await comparer.compare(each).catch(unknown)) };
      onCase?.(results[index]);
    }
  };
  await Promise.all(Array.from({ length: Math.min(options.workers ?? 1, cases.length) }, work));
  const drawn = comparer.drawnFlows();
  const comparison: Comparison = {
    status:
      (['unknown', 'different'] as const).find((status) => results.some((each) => each.status === status)) ?? 'same',
    before: comparer.names[0],
    after: comparer.names[1],
    cases: results,
    unreached: drawn.flatMap(({ name, unreached }) =>
      [...unreached.values()].map((edits) => ({ flow: name, ...edits })),
    ),
    ignored: [...comparer.ignored].sort(),
  };
  if (options.report !== undefined) {
    await mkdir(options.report, { recursive: true });
    await writeFile(join(options.report, REPORT_FILE), comparisonPage(comparison, drawn));
  }
  return comparison;
}

function unknown(error: unknown): Outcome {
  return { status: 'unknown', differences: [], notes: [messageOf(error)] };
}

/** A short secret may be a part of the status, which must stay whole. */
function masked({ status, ...texts }: Outcome, mask: <T>(data: T) => T): Outcome {
  return { status, ...mask(texts) };
}

function startedLater(side: Side): Side {
  const { now } = side.settings;
  return now === undefined ? side : { ...side, settings: { ...side.settings, now: now + REPEAT_LATER_MS } };
}

function onlyOneSide(subject: string, reason: string): Outcome {
  const effects = [{ subject, lines: reason.split('\n') }];
  return { status: 'different', differences: [{ edits: [], effects, count: 1 }], notes: [] };
}

class Comparer {
  readonly names: Pair<string>;
  readonly ignored = new Set<string>();
  readonly #options: CompareOptions;
  readonly #subjects = new Map<string, Subject>();

  constructor(options: CompareOptions) {
    this.#options = options;
    this.names = sideNames(options);
  }

  async compare(each: Case): Promise<Outcome> {
    const sides = await each.sides();
    if (sides === 'new') return onlyOneSide('a new flow', `${this.names[0]} has no ${each.flow}`);
    if (sides === 'unchanged')
      return { status: 'same', differences: [], notes: ['The flow is unchanged, so it was not run.'] };
    if (!this.#subjects.has(each.flow))
      this.#subjects.set(each.flow, {
        flows: new FlowPair(both(sides, ({ flow }) => flow.toGraph())),
        parted: new Set(),
        masks: [],
      });
    const subject = this.#subjects.get(each.flow)!;
    const before = await this.#run(sides, 0);
    const after = await this.#run(sides, 1);
    if ('refusal' in before || 'refusal' in after)
      return masked(this.#refused([before, after], subject.flows), (data) => subject.flows.mask(data));
    return this.#judge(subject, sides, [before, after]);
  }

  drawnFlows(): DrawnFlow[] {
    return [...this.#subjects].map(([name, { flows, parted, masks }]) => {
      const mask = (text: string): string => masks.reduce((rest, secrets) => secrets.mask(rest), text);
      const unreached = [...flows.edits].flatMap(([id, all]) => {
        const edits = all.filter((edit) => !flows.reached.has(edit)).map((edit) => flows.describe(edit, id, mask));
        // A component at which the runs part was reached, though it may have given nothing on one side.
        return edits.length === 0 || (parted.has(id) && edits.length === all.length)
          ? []
          : [[id, { component: flows.label(id), edits }] as const];
      });
      return { name, flows, parted, unreached: new Map(unreached) };
    });
  }

  async #run(sides: Pair<Side>, side: 0 | 1): Promise<Recording | Refused> {
    try {
      return await runSide(sides[side], this.#options.timeoutMs ?? DEFAULT_TIMEOUT_MS);
    } catch (cause) {
      throw new Error(`With ${this.names[side]}: ${messageOf(cause)}`, { cause });
    }
  }

  #refused(runs: Pair<Recording | Refused>, flows: FlowPair): Outcome {
    const refusals = both(runs, (run, side) => ('refusal' in run ? [{ ...run, name: this.names[side] }] : [])).flat();
    const [{ name, refusal, isInvalid }] = refusals as [(typeof refusals)[number]];
    // With the same flow on both sides, a bad argument is one that an engine does not take.
    if (refusals.length === 1 && (isInvalid || !differsInEngine(this.#options) || flows.edits.size > 0))
      return onlyOneSide(`the flow ${isInvalid ? 'is refused' : 'does not fit the test'} only with ${name}`, refusal);
    const isAlike = refusals[1]?.refusal === refusal;
    return {
      ...unknown(''),
      notes: isAlike ? [`On both sides: ${refusal}`] : refusals.map((each) => `With ${each.name}: ${each.refusal}`),
    };
  }

  async #judge({ flows, parted, masks }: Subject, sides: Pair<Side>, runs: Pair<Recording>): Promise<Outcome> {
    flows.noteRuns(runs);
    if (flows.edits.size > 0) masks.push(...runs.map(({ secrets }) => secrets));
    const ignored = new Set<string>();
    const rules = { ignore: this.#options.ignore ?? [], differsInEngine: differsInEngine(this.#options), ignored };
    const judge = new Judge(flows, runs, this.names, rules);
    const { differences, doubts, notes } = await judge.judge(async () => {
      const again = await this.#run(both(sides, startedLater), 0);
      if ('refusal' in again) throw new Error(`The second run with ${this.names[0]} failed: ${again.refusal}`);
      return again;
    });
    for (const each of ignored) this.ignored.add(judge.mask(each));
    for (const { id } of differences) if (id !== undefined) parted.add(id);
    const isImitated =
      this.#options.versions &&
      sides.some(
        ({ settings }) => CAPABILITIES[settings.engine ?? engineFromEnvironment()].versionOf === 'imitated-nifi',
      );
    const imitation = isImitated
      ? ['The embedded engine imitates these versions, and has only the changes that the kit knows of.']
      : [];
    const outcome: Outcome = {
      status: differences.length > 0 ? 'different' : doubts.length > 0 ? 'unknown' : 'same',
      differences: differences.map(({ id: _id, ...difference }) => difference),
      notes: [...new Set([...doubts, ...notes, ...imitation])],
    };
    return masked(outcome, judge.mask);
  }
}
