import { TestkitError } from '../../common/errors';
import { checkKinds, checkOptions, COUNT, oneOf, TEXTS } from '../../common/options';
import { counted } from '../../common/text';
import { checkRecords, show, type ExpectedRecord } from '../../records/compare';
import { valueOf, type Row } from '../../records/values';
import { rowListDifferences } from '../../validators/records';
import type { Mismatch } from '../../validators/validator';
import { assertGoal } from '../assert/assert-goal';
import type { Goal } from '../check/goal';
import { CHECK_LIMITS, type CheckLimits } from '../state/options';
import type { Server } from './system';

const SHOWN_ITEMS = 5;

/**
 * What a test waits for in a system. The wait is a check like `receive`: unless it has `atLeast` alone, it passes only
 * once the flows have read their input and are quiet. With no option it waits for just that.
 */
export interface SystemCheckOptions extends CheckLimits {
  /** Exactly this many. */
  readonly count?: number;
  /** This many or more. The flows may still be at work. */
  readonly atLeast?: number;
  /** Exactly these. A value may be a pattern, and a failure shows each field that differs. */
  readonly equal?: readonly object[];
  /** Whether `equal` goes by their order. */
  readonly order?: 'exact' | 'any';
  /** Fields that do not count for `equal`, such as `loaded_at`. */
  readonly ignore?: readonly string[];
}

/** The things that one call waits for. */
export interface Wanted<Client, Item> {
  /** What a message calls one, such as `row`. */
  readonly noun: string;
  /** Where they are, such as `from SELECT * FROM orders`. */
  readonly place: string;
  /** The default. */
  readonly order: 'exact' | 'any';
  /** The call's options besides `SystemCheckOptions`. */
  readonly options?: readonly string[];
  /** All that are there now. */
  read(client: Client, isQuiet: boolean): Promise<readonly Item[]>;
  /** An item as plain data, to compare with one of `equal`. `named` has the fields that any of those has. */
  recordOf(item: Item, named: ReadonlySet<string>): object;
}

/** How a YAML step makes a wait its own: by its name, and by a judge in place of `count` and `equal`. */
export interface StepCheck<Item> {
  readonly verb: string;
  readonly judge?: (items: readonly Item[]) => Mismatch | undefined;
}

const stepChecks = new WeakMap<object, StepCheck<never>>();

export function asStep<Item>(options: SystemCheckOptions, check: StepCheck<Item>): SystemCheckOptions {
  stepChecks.set(options, check);
  return options;
}

const KINDS = { count: COUNT, atLeast: COUNT, order: oneOf('exact', 'any'), ignore: TEXTS };

/** Waits as a check for rows, messages, objects or files, and gives them. `describe` may throw for a bad argument. */
export function waitFor<Client, Item>(
  server: Server<Client>,
  method: string,
  options: SystemCheckOptions,
  describe: () => Wanted<Client, Item>,
): Promise<Item[]> {
  const { state } = server;
  const { verb: call = method, judge } = (stepChecks.get(options) ?? {}) as Partial<StepCheck<Item>>;
  return state.run(call, async (open) => {
    const wanted = describe();
    const { noun, place } = wanted;
    checkOptions(call, options, [...Object.keys(KINDS), 'equal', ...CHECK_LIMITS, ...(wanted.options ?? [])]);
    checkKinds(call, options, KINDS);
    const { equal, count = equal?.length, atLeast, order = wanted.order, ignore } = options;
    if (equal !== undefined) checkRecords(`${call}: the option "equal"`, equal);
    if (equal !== undefined && count !== equal.length)
      throw new TestkitError('BAD_ARGUMENT', `${call}: "count" is ${count}, and "equal" has ${equal.length}.`);
    const named = new Set(equal?.flatMap(Object.keys));
    const rowOf = (item: Item): Row => valueOf(wanted.recordOf(item, named)) as Row;
    const amount = `${count === undefined ? 'at least' : 'exactly'} ${counted(count ?? atLeast ?? 0, noun)}`;
    let items: readonly Item[] = [];

    const goal: Goal = {
      atLeast: atLeast !== undefined && count === undefined,
      async judge({ isQuiet }) {
        items = await state.untilEnded(wanted.read(server.client, isQuiet));
        const own = judge?.(items);
        if (own) return { mismatch: { ...own, expected: `${own.expected} ${place}` } };
        const isCounted = items.length === (count ?? items.length) && items.length >= (atLeast ?? 0);
        const found = equal && items.map((item) => ({ row: rowOf(item), isText: false }));
        const differences = found ? rowListDifferences(equal as ExpectedRecord[], found, { noun, order, ignore }) : '';
        if (isCounted && differences === '') return { isEmpty: items.length === 0 };
        const shown =
          differences || items.slice(0, SHOWN_ITEMS).reduce((all, item) => `${all}\n  ${show(rowOf(item))}`, '');
        return { mismatch: { expected: `${amount} ${place}`, received: counted(items.length, noun) + shown } };
      },
    };
    await assertGoal(state, open, call, goal, options);
    return [...items];
  });
}
