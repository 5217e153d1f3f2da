import { JavaException } from '../../java/errors';
import { cast } from '../casts';
import type { ResultType, Run, Term, ValueTypes } from '../term';

/** The fewest and the most arguments. */
export type Arity = readonly [number, number];

/** A function that is called on a subject. */
export interface Method {
  readonly arity: Arity;
  build(subject: Term, args: readonly Term[]): Term;
}

/** A function that begins an expression. */
export interface Source {
  readonly arity: Arity;
  build(args: readonly Term[]): Term;
}

/** Arguments are evaluated on demand, because NiFi skips them, and their failures, when it needs no value. */
export type Argument<T extends ResultType> = () => ValueTypes[T] | null;

type Arguments<Types extends readonly ResultType[]> = { readonly [Index in keyof Types]: Argument<Types[Index]> };

interface Signature<On, Takes, Optional, Gives extends ResultType> {
  readonly on: On;
  readonly takes?: Takes;
  readonly optional?: Optional;
  readonly gives: Gives;
  /** The result for a null subject, if that is not null. */
  readonly ifNull?: ValueTypes[Gives];
  /** Sees the arguments that are plain strings, when the expression is compiled. */
  readonly check?: (...literals: (string | null | undefined)[]) => void;
}

/** Defines a method by its types. `apply` sees only subjects that are not null. */
export function method<
  On extends ResultType,
  Gives extends ResultType,
  const Takes extends readonly ResultType[] = [],
  const Optional extends readonly ResultType[] = [],
>(
  { on, takes, optional, gives, ifNull, check }: Signature<On, Takes, Optional, Gives>,
  apply: (
    subject: ValueTypes[On],
    args: readonly [...Arguments<Takes>, ...Partial<Arguments<Optional>>],
    run: Run,
  ) => ValueTypes[Gives] | null,
): Method {
  const types = [...(takes ?? []), ...(optional ?? [])];
  return {
    arity: [takes?.length ?? 0, types.length],
    build(input, inputs) {
      const subject = cast(input, on);
      const args = inputs.map((argument, index) => cast(argument, types[index]!));
      check?.(...args.map(({ literal }) => literal));
      return {
        type: gives,
        subject,
        evaluate(run) {
          const value = subject.evaluate(run);
          if (value === null) return ifNull ?? null;
          const deferred = args.map((argument) => () => argument.evaluate(run));
          return apply(value, deferred as unknown as Parameters<typeof apply>[1], run);
        },
      };
    },
  };
}

/** A method from text to text, without arguments. */
export function mapping(apply: (text: string) => string, ifNull?: string): Method {
  return method({ on: 'STRING', gives: 'STRING', ifNull }, (text) => apply(text));
}

/** Defines a method that has a use for a null subject. */
export function nullable<On extends ResultType, Takes extends ResultType, Gives extends ResultType>(
  { on, takes, gives, arity }: { on: On; takes: Takes; gives: Gives; arity: Arity },
  apply: (subject: ValueTypes[On] | null, args: readonly Term<Takes>[], run: Run) => ValueTypes[Gives] | null,
): Method {
  return {
    arity,
    build(input, inputs) {
      const subject = cast(input, on);
      const args = inputs.map((argument) => cast(argument, takes));
      return { type: gives, subject, evaluate: (run) => apply(subject.evaluate(run), args, run) };
    },
  };
}

/** Fails where NiFi meets a `NullPointerException`. */
export function present<T>(value: T | null, what: string): T {
  if (value === null) throw new JavaException(`${what} is null`);
  return value;
}

export function checkArity(name: string, [min, max]: Arity, count: number): void {
  if (count >= min && count <= max) return;
  const range = max === Infinity ? `at least ${min}` : `${min} to ${max}`;
  throw new JavaException(`${name}() takes ${min === max ? min : range} argument${max === 1 ? '' : 's'}, not ${count}`);
}
