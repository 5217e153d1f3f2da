import type { Deployment } from '../cluster/deployment';
import { didYouMean, quoted } from '../common/suggest';
import type { Surroundings } from './set-up';
import { about, convert, fields, type FieldsOf, type Shape, type Shapes } from './shapes';

/** What a step works on. */
export interface Scene extends Surroundings {
  readonly flow: Deployment;
  /** Golden folders are rewritten. */
  readonly update?: boolean;
}

export type Action = (scene: Scene) => Promise<unknown>;

export interface Step {
  /** Its first key, such as `send`. */
  readonly verb: string;
  /** Its file and line. */
  readonly place: string;
  /** It says what is right, where other steps give input. */
  readonly expects: boolean;
  /** Its keys, as they were read. */
  readonly values: Readonly<Record<string, unknown>>;
  readonly run: Action;
}

export interface StepKind {
  readonly verb: string;
  readonly shape: Shape<Step>;
}

/**
 * Describes a kind of step. The first of its keys names it, and one that starts with `expect` makes it an expectation.
 * `plan` runs when the file is read, and what it throws is a mistake at the step's line.
 */
export function step<const Verb extends string, S extends Shapes & Record<Verb, Shape<unknown>>>(
  verb: Verb,
  description: string,
  keys: S,
  plan: (values: FieldsOf<S, Verb>) => Action,
): StepKind {
  const described = fields({ ...keys, [verb]: about(description, keys[verb]) }, verb as keyof S & string);
  const shape = convert(described, (values, source, node) => ({
    verb,
    place: source.placeOf(node),
    expects: verb.startsWith('expect'),
    values,
    run: plan(values as FieldsOf<S, Verb>),
  }));
  return { verb, shape };
}

export function anyStep(kinds: readonly StepKind[]): Shape<Step> {
  const verbs = kinds.map(({ verb }) => verb);
  return {
    noun: 'a step, such as "send: NAME"',
    schema: { anyOf: kinds.map(({ shape }) => shape.schema) },
    fits: ({ kind }) => kind === 'map',
    read(node, source) {
      const keys = node.kind === 'map' ? [...node.entries.keys()] : [];
      const [kind, other] = kinds.filter(({ verb }) => keys.includes(verb));
      if (other) source.fail(node, `"${kind!.verb}" and "${other.verb}" are two steps. Start each with "- "`);
      if (kind) return kind.shape.read(node, source, `the step "${kind.verb}"`);
      const hint = didYouMean(keys[0] ?? '', verbs) || ` The steps are ${quoted(verbs)}.`;
      return source.fail(node, `there is no step "${keys[0] ?? ''}".${hint}`);
    },
  };
}
