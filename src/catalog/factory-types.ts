import type { Flow } from '../flow/flow';
import type { ParameterValue, PropertyValue } from '../flow/parts';

/** A value that holds `#{name}`, and so is known only once parameters are applied. */
export type ParameterReference = `${string}#{${string}}${string}`;
/** One of a property's allowed values, or a parameter that holds one. */
export type OneOf<Allowed> = Allowed | ParameterReference;
/** The value of a property that is true or false. */
export type Flag = OneOf<boolean | 'true' | 'false'>;
/** The value of a property that takes any text. */
export type Value = ParameterValue;

/** The options of a type that also takes properties of the user's naming. */
export interface Dynamic {
  /** Further properties, by their exact names. */
  readonly dynamicProperties?: Readonly<Record<string, PropertyValue>>;
}

/** The options may be left out when none is required. */
export type Factory<Options, Result> = {} extends Options
  ? (options?: Options) => Result
  : (options: Options) => Result;

/** The factory of a processor that is configured mainly by dynamic properties. They stand among its options. */
export type OpenFactory<Options, Relationship extends string> = <const Given extends Options & Open>(
  ...options: Arguments<Options, Given & Spelled<Given, Options>>
) => Flow<Relationship>;

/** An open factory in which each dynamic property is also a relationship. */
export type RoutingFactory<Options, Relationship extends string> = <const Given extends Options & Open>(
  options: Given & Spelled<Given, Options>,
) => Flow<Relationship | Routes<Given, Options>>;

type Open = Readonly<Record<string, unknown>>;
type Arguments<Options, Given> = {} extends Options ? [options?: Given] : [options: Given];

type Routes<Given, Options> = Given extends {
  readonly routingStrategy: `${string}'match${string}` | `Route On ${string}`;
}
  ? 'matched'
  : | Names<Omit<Given, keyof Options>>
    | (Given extends { readonly dynamicProperties: infer More } ? Names<More> : never);

type Names<Properties> = `${keyof Properties & (string | number)}`;

/** Turns a key that is one slip away from an option into an error that names the option. */
type Spelled<Given, Options> = {
  readonly [Key in keyof Given]: Key extends keyof Options
    ? unknown
    : [Meant<Key, keyof Options>] extends [never]
      ? string extends Key
        ? unknown
        : PropertyValue
      : { readonly 'did you mean': Meant<Key, keyof Options> };
};

/** Two words are a slip apart if dropping at most one letter from each makes them equal. */
type Meant<Key, Option> = Option extends string
  ? [Shortened<Lowercase<Key & string>> & Shortened<Lowercase<Option>>] extends [never]
    ? never
    : string extends Key
      ? never
      : Option
  : never;

type Shortened<
  Rest extends string,
  Start extends string = '',
  Found = never,
> = Rest extends `${infer Letter}${infer Tail}`
  ? Shortened<Tail, `${Start}${Letter}`, Found | `${Start}${Tail}`>
  : Found | Start;
