import { TestkitError } from './errors';
import { didYouMean, quoted } from './suggest';

/** The compiler catches a wrong argument only in TypeScript, and Jest does not run the compiler. */

/** What a value must be. */
export interface Kind {
  readonly noun: string;
  readonly fits: (value: unknown) => boolean;
}

export const TEXT: Kind = { noun: 'text', fits: (value) => typeof value === 'string' };
export const TEXTS: Kind = {
  noun: 'an array with only text in it',
  fits: (value) => Array.isArray(value) && value.every(TEXT.fits),
};
export const FLAG: Kind = { noun: 'true or false', fits: (value) => typeof value === 'boolean' };
export const COUNT: Kind = { noun: 'a whole number', fits: (value) => Number.isInteger(value) && Number(value) >= 0 };
export const SCALAR: Kind = {
  noun: 'text, a number or a boolean',
  fits: (value) => /^(string|number|bigint|boolean)$/.test(typeof value),
};
/** A `Map` or a promise has no entries, so it would pass for an empty object. */
export const RECORD: Kind = { noun: 'an object', fits: (value) => classOf(value) === 'Object' };

export function oneOf(...choices: readonly string[]): Kind {
  return { noun: `one of ${quoted(choices)}`, fits: (value) => choices.includes(value as string) };
}

/** `instanceof` would fail across Jest's realms. */
function classOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice('[object '.length, -1);
}

/** The description never quotes a string, which may be a secret. */
function describe(value: unknown): string {
  if (value === null || value === undefined || typeof value === 'number') return String(value);
  const name = /^(String|Boolean|Array|Object|Function)$/.test(classOf(value))
    ? classOf(value).toLowerCase()
    : classOf(value);
  return `${/^[aeio]/i.test(name) ? 'an' : 'a'} ${name}`;
}

export function checkKind(subject: string, value: unknown, { noun, fits }: Kind): void {
  if (!fits(value)) throw new TestkitError('BAD_ARGUMENT', `${subject} must be ${noun}, and is ${describe(value)}.`);
}

/** Checks those of the options that are set and have a kind here. */
export function checkKinds(owner: string, options: object, kinds: Readonly<Record<string, Kind>>): void {
  for (const [name, kind] of Object.entries(kinds)) {
    const value = (options as Record<string, unknown>)[name];
    if (value !== undefined) checkKind(`${owner}: the option "${name}"`, value, kind);
  }
}

export function checkObject(owner: string, what: string, value: unknown): asserts value is object {
  if (!RECORD.fits(value))
    throw new TestkitError('BAD_ARGUMENT', `${owner} takes an object of ${what}, and was given ${describe(value)}.`);
}

/** `known` has the options' names, or the kind of each. */
export function checkOptions(
  owner: string,
  options: object,
  known: readonly string[] | Readonly<Record<string, Kind>>,
): void {
  checkObject(owner, 'options', options);
  const names = Array.isArray(known) ? (known as string[]) : Object.keys(known);
  const unknown = Object.keys(options).find((name) => !names.includes(name));
  if (unknown !== undefined) {
    const hint = didYouMean(unknown, names) || ` It has ${quoted(names)}.`;
    throw new TestkitError('BAD_ARGUMENT', `${owner} has no option "${unknown}".${hint}`);
  }
  if (!Array.isArray(known)) checkKinds(owner, options, known as Record<string, Kind>);
}

/** A copy without the undefined fields. */
export function defined<T extends object>(fields: T): T {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as T;
}
