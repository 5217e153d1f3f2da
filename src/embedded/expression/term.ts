import type { ExpressionScope } from './scope';
import type { Versioned } from '../java/versions';

/** The values of each of NiFi's result types. A date is epoch milliseconds, an instant epoch nanoseconds. */
export interface ValueTypes {
  STRING: string;
  BOOLEAN: boolean;
  WHOLE_NUMBER: bigint;
  DECIMAL: number;
  NUMBER: bigint | number;
  DATE: bigint;
  INSTANT: bigint;
}

export type ResultType = keyof ValueTypes;

/** One evaluation of a property value. */
export interface Run extends Versioned {
  readonly scope: ExpressionScope;
  /** How many calls of `evaluateELString` enclose this run. */
  readonly depth: number;
  memory?: Map<object, unknown>;
}

/** Where a part of an expression is compiled. */
export interface Place extends Versioned {
  /** How many expressions enclose it. */
  readonly depth: number;
}

/** A compiled part of an expression. */
export interface Term<T extends ResultType = ResultType> {
  readonly type: T;
  readonly evaluate: (run: Run) => ValueTypes[T] | null;
  /** The term that this one is a call on. */
  readonly subject?: Term;
  /** The text of a string without expressions in it. NiFi checks some of these when it validates. */
  readonly literal?: string | null;
  /** NiFi's rules single these out: a plain attribute, `join` or `count`, and a whole expression that ends in one. */
  readonly role?: 'attribute' | 'reducer' | 'reduction';
}

/** What `owner` keeps between the rounds of a run over several attributes. */
export function remembered<T>(run: Run, owner: object, create: () => T): T {
  run.memory ??= new Map();
  if (!run.memory.has(owner)) run.memory.set(owner, create());
  return run.memory.get(owner) as T;
}

export function constant<T extends ResultType>(type: T, value: ValueTypes[T] | null): Term<T> {
  return { type, evaluate: () => value };
}

/** `term` and the terms before it in its chain of calls. */
export function chainOf(term: Term): Term[] {
  const chain: Term[] = [];
  for (let link: Term | undefined = term; link; link = link.subject) chain.push(link);
  return chain;
}
