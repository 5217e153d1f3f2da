import { JavaException, refusal } from '../java/errors';
import { compileJavaRegex } from '../java/regex';
import { hashBucket, inHashOrder, trim } from '../java/strings';
import { lookUp, namesIn } from './scope';
import { chainOf, remembered, type Run, type Term } from './term';

/** The subject of an expression that runs once for each of several values. */
export interface Selector extends Term<'STRING'> {
  readonly quantifier: 'any' | 'all';
  hasMore(run: Run): boolean;
}

interface Cursor {
  values: readonly (string | null)[] | undefined;
  next: number;
}

function selector(
  quantifier: Selector['quantifier'],
  select: (run: Run) => readonly (string | null)[] | undefined,
  failsPastEnd = false,
): Selector {
  const cursorOf = (run: Run): Cursor => remembered(run, select, () => ({ values: undefined, next: 0 }));
  return {
    type: 'STRING',
    quantifier,
    hasMore: (run) => cursorOf(run).next < (cursorOf(run).values?.length ?? 0),
    evaluate(run) {
      const cursor = cursorOf(run);
      const values = (cursor.values ??= select(run)) ?? [];
      if (cursor.next < values.length) return values[cursor.next++] ?? null;
      if (failsPastEnd && values.length > 0) throw new JavaException('delineated values can be read only once');
      return null;
    },
  };
}

export function namedAttributes(quantifier: Selector['quantifier'], names: readonly (string | null)[]): Selector {
  if (names.some((name) => !trim(name ?? ''))) throw new JavaException('the name of an attribute cannot be blank');
  return selector(quantifier, ({ scope }) => names.map((name) => lookUp(scope, name!)));
}

export function matchingAttributes(
  quantifier: Selector['quantifier'],
  patterns: readonly (string | null)[],
  isJoined: boolean,
): Selector {
  if (patterns.includes(null)) throw new JavaException('a pattern for attributes cannot be null');
  const regexes = patterns.map((pattern) => compileJavaRegex(pattern!));
  return selector(quantifier, ({ scope }) => {
    const all = inHashOrder(namesIn(scope));
    return regexes.flatMap((regex) => {
      const names = all.filter((name) => regex.matches(name));
      const values = names.map((name) => lookUp(scope, name));
      // Names in one bucket keep the order in which they came, which depends on the FlowFile's history inside NiFi.
      const clash = names.findIndex(
        (name, index) =>
          index > 0 &&
          values[index] !== values[index - 1] &&
          hashBucket(name, all.length) === hashBucket(names[index - 1]!, all.length),
      );
      if (isJoined && clash > 0) {
        throw refusal(`the order in which allMatchingAttributes joins "${names[clash - 1]}" and "${names[clash]}"`);
      }
      return values;
    });
  });
}

export function delineatedValues(
  quantifier: Selector['quantifier'],
  text: Term<'STRING'>,
  delimiter: Term<'STRING'>,
): Selector {
  const select = (run: Run): string[] | undefined => {
    const value = text.evaluate(run);
    const pattern = value === null ? null : delimiter.evaluate(run);
    return pattern === null ? undefined : compileJavaRegex(pattern).split(value!);
  };
  return selector(quantifier, select, true);
}

/** Runs `chain` once for each value of its selector, and combines the results. */
export function overEach(source: Selector, chain: Term): Term {
  if (chain.type === 'BOOLEAN') {
    const decisive = source.quantifier === 'any';
    return {
      type: 'BOOLEAN',
      evaluate(run) {
        let result = chain.evaluate(run);
        if (result === null) return false;
        while (result !== decisive && source.hasMore(run)) result = chain.evaluate(run);
        return result ?? !decisive;
      },
    };
  }
  if (source.quantifier === 'any' || chain.role !== 'reducer') {
    const ending = source.quantifier === 'any' ? 'a true or false' : 'a true or false, join() or count()';
    throw new JavaException(`an expression over several values must end in ${ending}`);
  }
  return {
    type: chain.type,
    role: 'reduction',
    evaluate(run) {
      let result = chain.evaluate(run);
      while (source.hasMore(run)) result = chain.evaluate(run);
      return result;
    },
  };
}

/** NiFi applies this rule to outermost expressions only. */
export function checkNothingFollowsReducer(chain: Term): void {
  if (chainOf(chain).some((link) => link !== chain && link.role === 'reducer')) {
    throw new JavaException('no function can follow join() or count(); wrap the expression in literal() first');
  }
}
