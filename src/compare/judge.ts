import { groupBy } from '../common/collections';
import { listed, SHOWN_ITEMS } from '../common/text';
import { both, type Pair } from './pair';
import { describeChange } from './describe';
import { isRewiring } from './edits';
import type { FlowPair } from './flow-pair';
import { entryOf, paired, unmatched, type Entry, type Mismatch } from './match';
import { fixedTexts, normalizer, type NormalRules } from './normalize';
import { Tracer } from './parting';
import type { Item, Recording } from './recording';
import type { FlowDifference, ItemChange } from './result';
import { Variation } from './variation';

export interface Judgement {
  /** Each with the id of its component. */
  readonly differences: readonly (FlowDifference & { readonly id: string | undefined })[];
  /** Why the lack of a difference would prove nothing. */
  readonly doubts: readonly string[];
  readonly notes: readonly string[];
}

interface Parting {
  readonly id: string | undefined;
  readonly entry?: Entry;
}

const isOutput = ({ kind }: Item): boolean => kind !== 'passed';

/** Compares the two runs of one case. */
export class Judge {
  readonly #flows: FlowPair;
  readonly #runs: Pair<Recording>;
  readonly #names: Pair<string>;
  readonly #rules: NormalRules;
  readonly #fixed: readonly string[];
  readonly #normal: Pair<(item: Item) => Item>;
  #variation: Variation | undefined;

  constructor(flows: FlowPair, runs: Pair<Recording>, names: Pair<string>, rules: NormalRules) {
    this.#flows = flows;
    this.#runs = runs;
    this.#names = names;
    this.#rules = rules;
    this.#fixed = fixedTexts(runs);
    this.#normal = both(runs, (run) => normalizer(run, this.#fixed, rules));
  }

  readonly mask = <T>(data: T): T =>
    this.#runs.reduce((masked, { secrets }) => secrets.mask(masked), this.#flows.mask(data));

  /** `runAgain` runs the first side once more. It is called only if the runs differ, since it can only take differences away. */
  async judge(runAgain: () => Promise<Recording>): Promise<Judgement> {
    const doubts = this.#doubts();
    const outputs = both(this.#runs, ({ items }, side) => this.#entries(items.filter(isOutput), side));
    if (unmatched(outputs).every(({ length }) => length === 0))
      return { differences: [], doubts, notes: this.#sharedFaults() };

    const again = await runAgain();
    const normal = normalizer(again, this.#fixed, this.#rules);
    const inner = both(this.#runs, ({ items }, side) =>
      this.#entries(
        items.filter((item) => !isOutput(item)),
        side,
      ),
    );
    const repeated = this.#entries(again.items, 0, normal);
    const variation = (this.#variation = new Variation([[...outputs[0], ...inner[0]], repeated], this.#rules.ignored));
    const hidden = (entries: readonly Entry[]): readonly Entry[] =>
      variation.isEmpty
        ? entries
        : entries.map(({ raw, item, id, place }) => entryOf(raw, variation.hide(item, place), id));
    const entries = both(outputs, (own, side) => hidden([...own, ...inner[side]]));
    const unsteady = unmatched([entries[0], hidden(repeated)])
      .flat()
      .filter(({ raw }) => isOutput(raw));
    const kinds = new Set(unsteady.map(({ place }) => place));
    const odd = unmatched(entries);
    const mismatches = paired(odd);
    const leaving = mismatches.filter((pair) => isOutput(anyOf(pair).raw));
    const certain = leaving.filter((pair) => !kinds.has(anyOf(pair).place));
    if (certain.length < leaving.length) {
      const subjects = new Set(unsteady.map((entry) => this.#describe([entry, undefined]).subject));
      doubts.push(
        `Two runs with ${this.#names[0]} differ in ${listed([...subjects])}, so that cannot be compared. Ignore what varies there.`,
      );
    }
    if (certain.length === 0) return { differences: [], doubts, notes: this.#sharedFaults() };
    const isTraced = this.#runs.every((run) => run.isTraced);
    const notes = isTraced
      ? []
      : ['Not all FlowFiles inside the flow could be read, so the runs may part before the component that is named.'];
    return { differences: this.#explain(certain, mismatches, entries, isTraced ? odd : [[], []]), doubts, notes };
  }

  #entries(items: readonly Item[], side: 0 | 1, normal = this.#normal[side]): Entry[] {
    return items.map((raw) =>
      entryOf(raw, normal(raw), raw.componentId && this.#flows.identity(side, raw.componentId)),
    );
  }

  #doubts(): string[] {
    const [before, after] = both(this.#runs, ({ items }) =>
      items.filter(({ kind, attributes }) => kind === 'step' && attributes!['outcome'] === 'fails'),
    );
    return [
      ...both(this.#runs, ({ gaps }, side) => gaps.map((gap) => `With ${this.#names[side]}, ${gap}.`)).flat(),
      ...before
        .filter(({ name }) => after.some((other) => other.name === name))
        .map(({ name }) => `The step ${name} fails on both sides, so what it looks at was not compared.`),
      ...(this.#runs.every(({ outlets }) => outlets.length === 0)
        ? ['No FlowFile moved on either side, so there is nothing to compare.', ...this.#sharedFaults()]
        : []),
    ];
  }

  /** A flow that fails in the same way on both sides is the same, but its reader must know. */
  #sharedFaults(): string[] {
    const faults = this.#runs[1].items.filter(
      ({ kind, isLost }) => isLost || /^(error|unread|expired|queued)$/.test(kind),
    );
    const subjects = new Set(this.#entries(faults, 1).map((entry) => this.#describe([undefined, entry]).subject));
    return subjects.size === 0 ? [] : [`Both sides have ${listed([...subjects])}.`];
  }

  #explain(
    leaving: readonly Mismatch[],
    all: readonly Mismatch[],
    entries: Pair<readonly Entry[]>,
    odd: Pair<readonly Entry[]>,
  ): Judgement['differences'] {
    const flows = this.#flows;
    const tracers = both(this.#runs, (run, side) => {
      const isOwn = (id: string): boolean => flows.edits.get(flows.identity(side, id))?.[0]?.key === 'presence';
      return new Tracer(run, entries[side], odd[side], isOwn);
    });
    const isEdited = ({ id }: Parting): boolean =>
      id !== undefined && flows.editsAt(id).some((edit) => !isRewiring(edit));
    const partingOf = (pair: Mismatch): Parting => {
      const trails = both(pair, (entry, side) => entry && { side, ...tracers[side].trailOf(entry) }).filter(
        (trail) => trail !== undefined,
      );
      const [first] = trails
        .flatMap(({ side, partings }) =>
          partings.map((entry) => ({ id: entry.id, entry, depth: tracers[side].depthOf(entry.raw.componentId!) })),
        )
        .sort((one, other) => one.depth - other.depth || Number(isEdited(other)) - Number(isEdited(one)));
      if (first && isEdited(first)) return first;
      const rewired = trails
        .flatMap(({ passed }) => passed)
        .find(({ id, raw }) =>
          flows.edits.get(id!)?.some((edit) => isRewiring(edit) && edit.relationship === raw.relationship),
        );
      const exit = trails.findLast((trail) => trail.exit !== undefined);
      return rewired ? { id: rewired.id } : (first ?? { id: exit && flows.identity(exit.side, exit.exit!) });
    };
    const pairOf = new Map(all.flatMap((pair) => pair.map((entry) => [entry, pair] as const)));
    const parted = leaving.map((pair) => ({ pair, ...partingOf(pair) }));
    return [...groupBy(parted, ({ id }) => id)].map(([id, own]) => {
      const entry = own.find((each) => each.entry)?.entry;
      const effects = own.slice(0, SHOWN_ITEMS).map(({ pair }) => this.#describe(pair));
      const there = entry && this.#describe(pairOf.get(entry)!);
      const isTold = effects.some((effect) => effect.subject.replace(' lost on ', ' on ') === there?.subject);
      return {
        id,
        component: id && flows.label(id),
        edits: id === undefined ? [] : flows.editsAt(id).map((edit) => flows.describe(edit, id, this.mask)),
        there: isTold ? undefined : there,
        effects,
        count: own.length,
      };
    });
  }

  /** Secrets are masked first, since cutting a text or hiding a word of it could leave a part of one. */
  #describe(pair: Mismatch): ItemChange {
    const shown = both(pair, (entry, side) => {
      if (!entry) return undefined;
      const item = this.#normal[side]({ ...this.mask(entry.raw), content: Buffer.from(this.mask(entry.raw.content)) });
      return this.#variation?.forReader(item, entry.place) ?? item;
    });
    return describeChange(shown, this.#flows.label(anyOf(pair).id ?? ''), this.#names);
  }
}

function anyOf([before, after]: Mismatch): Entry {
  return (after ?? before)!;
}
