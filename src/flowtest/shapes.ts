import { messageOf } from '../common/errors';
import { didYouMean, quoted } from '../common/suggest';
import type { Node, Source } from './source';

/** What a value of a test file may be. It both reads the value, and describes it to editors. */
export interface Shape<T> {
  /** As in "it must be ...". */
  readonly noun: string;
  /** JSON Schema. */
  readonly schema: object;
  /** Whether the node has the right outer form. `read` checks the rest. */
  fits(node: Node): boolean;
  read(node: Node, source: Source, subject: string): T;
}

export type Shapes = Readonly<Record<string, Shape<unknown>>>;
export type ValueOf<S> = S extends Shape<infer T> ? T : never;
export type FieldsOf<S extends Shapes, Needed extends keyof S = never> = { readonly [K in keyof S]?: ValueOf<S[K]> } & {
  readonly [K in Needed]: ValueOf<S[K]>;
};

type Of<Kind> = Extract<Node, { kind: Kind }>;

/** `subject` is what a mistake calls the value. */
export function read<T>(shape: Shape<T>, node: Node, source: Source, subject: string): T {
  if (shape.fits(node)) return shape.read(node, source, subject);
  const isEmpty = node.kind === 'scalar' && node.isPlain && node.text === '';
  const hint =
    node.kind !== 'scalar' && shape.fits({ offset: 0, kind: 'scalar', text: '{}', isPlain: false })
      ? '. Put text that starts with { or [ in single quotes'
      : isEmpty
        ? ', and has no value. Empty text is written as "", and text that starts with # needs quotes'
        : '';
  return source.fail(node, `${subject} must be ${shape.noun}${hint}`);
}

function scalar<T>(noun: string, schema: object, pattern: RegExp, convert: (text: string) => T): Shape<T> {
  return {
    noun,
    schema,
    fits: (node) => node.kind === 'scalar' && !(node.isPlain && node.text === '') && pattern.test(node.text),
    read: (node) => convert((node as Of<'scalar'>).text),
  };
}

/** As it was typed, so `01234`, `no` and `2026-03-28` are text. An editor takes some of those for other types. */
export const text = scalar('text', { type: ['string', 'number', 'boolean'] }, /^/, String);
export const count = scalar('a whole number', { type: 'integer', minimum: 0 }, /^\d{1,15}$/, Number);
export const flag = scalar('true or false', { type: 'boolean' }, /^(true|false)$/i, (word) => /^t/i.test(word));
export const nothing: Shape<null> = {
  noun: 'null',
  schema: { type: 'null' },
  fits: (node) => node.kind === 'scalar' && node.isPlain && /^(null|~)$/i.test(node.text),
  read: () => null,
};

export function choice<const Word extends string>(...words: readonly Word[]): Shape<Word> {
  const noun = `one of ${quoted(words)}`;
  return {
    ...text,
    noun,
    schema: { enum: words },
    read(node, source, subject) {
      const typed = text.read(node, source, subject);
      const word = words.find((each) => each.toLowerCase() === typed.toLowerCase());
      return word ?? source.fail(node, `${subject} must be ${noun}.${didYouMean(typed, words)}`);
    },
  };
}

export function list<T>(item: Shape<T>): Shape<T[]> {
  return {
    noun: 'a list',
    schema: { type: 'array', items: item.schema },
    fits: ({ kind }) => kind === 'list',
    read: (node, source, subject) =>
      (node as Of<'list'>).items.map((each) => read(item, each, source, `an item of ${subject}`)),
  };
}

/** A list, or its only item. */
export function oneOrMore<T>(item: Shape<T>): Shape<T[]> {
  return either(
    list(item),
    convert(item, (value) => [value]),
  );
}

/** A map whose keys the user chooses. */
export function byName<T>(value: Shape<T>): Shape<Record<string, T>> {
  return {
    noun: 'a map of names to values',
    schema: { type: 'object', additionalProperties: value.schema },
    fits: ({ kind }) => kind === 'map',
    read: (node, source) =>
      Object.fromEntries(
        [...(node as Of<'map'>).entries].map(([name, entry]) => [name, read(value, entry.value, source, `"${name}"`)]),
      ),
  };
}

/** A map with these keys. */
export function fields<S extends Shapes, const Needed extends keyof S & string = never>(
  shapes: S,
  ...needed: readonly Needed[]
): Shape<FieldsOf<S, Needed>> {
  const names = Object.keys(shapes);
  const properties = Object.fromEntries(names.map((name) => [name, shapes[name]!.schema]));
  return {
    noun: `{ ${(needed.length > 0 ? needed : names.slice(0, 3)).map((name) => `${name}: ...`).join(', ')} }`,
    schema: { type: 'object', properties, additionalProperties: false, ...(needed.length > 0 && { required: needed }) },
    fits: ({ kind }) => kind === 'map',
    read(node, source, subject) {
      const { entries } = node as Of<'map'>;
      for (const [name, { key }] of entries) {
        if (names.includes(name)) continue;
        const hint = didYouMean(name, names) || ` Its keys are ${quoted(names)}.`;
        source.fail(key, `${subject} has no key "${name}".${hint}`);
      }
      for (const name of needed) if (!entries.has(name)) source.fail(node, `${subject} needs the key "${name}"`);
      const values = [...entries].map(([name, { value }]) => [name, read(shapes[name]!, value, source, `"${name}"`)]);
      return Object.fromEntries(values) as FieldsOf<S, Needed>;
    },
  };
}

/** The first of these whose outer form fits. */
export function either<const All extends readonly Shape<unknown>[]>(...shapes: All): Shape<ValueOf<All[number]>> {
  return {
    noun: shapes.map(({ noun }) => noun).join(' or '),
    schema: { anyOf: shapes.map(({ schema }) => schema) },
    fits: (node) => shapes.some((shape) => shape.fits(node)),
    read: (node, ...rest) => shapes.find((shape) => shape.fits(node))!.read(node, ...rest) as ValueOf<All[number]>,
  };
}

/** Turns the value into what the library takes. An error of `to` is a mistake at the value's line. */
export function convert<From, To>(shape: Shape<From>, to: (value: From, source: Source, node: Node) => To): Shape<To> {
  return {
    ...shape,
    read(node, source, subject) {
      const value = shape.read(node, source, subject);
      try {
        return to(value, source, node);
      } catch (error) {
        return source.fail(node, messageOf(error));
      }
    },
  };
}

/** Adds the help that an editor shows. */
export function about<T>(description: string, shape: Shape<T>): Shape<T> {
  return { ...shape, schema: { description, ...shape.schema } };
}

/** For `convert`: at most one of these keys may be there, or exactly one if `isNeeded`. */
export function checkOneOf(value: object, keys: readonly string[], isNeeded = false): void {
  const given = keys.filter((key) => key in value);
  if (given.length > 1) throw new Error(`give only one of ${quoted(given)}`);
  if (given.length === 0 && isNeeded) throw new Error(`give one of ${quoted(keys)}`);
}
