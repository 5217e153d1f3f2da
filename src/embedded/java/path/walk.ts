import { excerpt, refusal } from '../errors';
import { isJsonScalar, type JsonObject, type JsonValue } from '../json';
import { applyFunction } from './functions';
import { type Filter, InvalidPath, isDefinite, type Path, PathNotFound, type Step } from './steps';

/** Where a value sits, for changing it. The root has no place. */
export type Place =
  | { readonly object: JsonObject; readonly keys: readonly string[] }
  | { readonly array: JsonValue[]; readonly index: number }
  | undefined;

export interface Hit {
  readonly value: JsonValue;
  readonly place: Place;
}

interface Options {
  readonly root: JsonValue;
  readonly requiresKeys?: boolean;
}

class Walk {
  readonly hits: Hit[] = [];
  readonly #path: Path;
  readonly #options: Options;

  constructor(path: Path, options: Options) {
    this.#path = path;
    this.#options = options;
  }

  /** Applies the steps from number `at` on. */
  visit(at: number, value: JsonValue, place: Place): void {
    const step = this.#path.steps[at];
    if (!step) this.hits.push({ value, place });
    else if (step.kind === 'scan') this.#scan(at + 1, value, place);
    else if (step.kind === 'function')
      this.visit(at + 1, applyFunction(step.name, value, isDefinite(this.#path)), place);
    else if (value instanceof Map) this.#visitObject(at, step, value, place);
    else if (Array.isArray(value) && step.kind !== 'keys') {
      for (const index of this.#indexes(step, value)) {
        const item = value.at(index);
        if (item !== undefined) this.visit(at + 1, item, { array: value, index });
      }
    } else if (step.kind === 'filter' && at <= this.#path.definiteSteps) {
      throw new InvalidPath(`The filter of ${excerpt(this.#path.text)} needs an array or an object`);
    } else if (step.kind !== 'wildcard') this.#miss(at <= this.#path.definiteSteps);
  }

  #visitObject(at: number, step: Step, object: JsonObject, place: Place): void {
    if (step.kind === 'filter') {
      if (this.#accepts(step.accepts, object)) this.visit(at + 1, object, place);
      return;
    }
    if (step.kind !== 'keys' && step.kind !== 'wildcard') return this.#miss(at <= this.#path.definiteSteps);
    const isLast = at === this.#path.steps.length - 1;
    const keys = step.kind === 'keys' ? step.keys : [...object.keys()];
    const found = keys.filter((key) => object.has(key));
    if (found.length < keys.length)
      this.#miss(this.#options.requiresKeys || (!isLast && at < this.#path.definiteSteps));
    if (step.kind === 'keys' && keys.length > 1 && isLast) {
      this.visit(at + 1, new Map(found.map((key) => [key, object.get(key)!])), { object, keys });
    } else for (const key of found) this.visit(at + 1, object.get(key)!, { object, keys: [key] });
  }

  #indexes(step: Step, array: JsonValue[]): readonly number[] {
    if (step.kind === 'indexes') return step.indexes;
    const all = [...array.keys()];
    if (step.kind === 'filter') return all.filter((index) => this.#accepts(step.accepts, array[index]!));
    if (step.kind !== 'slice') return all;
    if (step.from === undefined || step.to === undefined) return all.slice(step.from, step.to);
    // With both bounds, Jayway counts straight through: [-2:1] is the last two items and then the first.
    const from = Math.max(step.from, -array.length);
    return Array.from({ length: Math.min(step.to, array.length) - from }, (_, offset) => from + offset);
  }

  #scan(at: number, value: JsonValue, place: Place): void {
    if (isJsonScalar(value)) return;
    const step = this.#path.steps[at]!;
    if (this.#isScanned(step, value)) {
      const isLast = at === this.#path.steps.length - 1;
      if (isLast || value instanceof Map) this.visit(at, value, place);
      else if (value.length > 0) throw refusal(`steps after "..[…]" or "..*" in ${excerpt(this.#path.text)}`);
    }
    if (value instanceof Map) value.forEach((item, key) => this.#scan(at, item, { object: value, keys: [key] }));
    else value.forEach((item, index) => this.#scan(at, item, { array: value, index }));
  }

  #isScanned(step: Step, value: JsonObject | JsonValue[]): boolean {
    if (step.kind === 'filter') return this.#accepts(step.accepts, value);
    if (step.kind !== 'keys') return step.kind === 'wildcard' || (step.kind !== 'function' && Array.isArray(value));
    const takesEach = step.keys.length > 1 && step !== this.#path.steps.at(-1);
    return value instanceof Map && (takesEach || step.keys.every((key) => value.has(key)));
  }

  #accepts(filter: Filter, item: JsonValue): boolean {
    try {
      return filter(item, this.#options.root);
    } catch (error) {
      if (error instanceof InvalidPath) return false;
      throw error;
    }
  }

  #miss(isFatal: boolean): void {
    if (isFatal) throw notFound(this.#path);
  }
}

export function notFound(path: Path): PathNotFound {
  return new PathNotFound(`Nothing is at ${excerpt(path.text)}`);
}

export function findHits(path: Path, start: JsonValue, options: Options): Hit[] {
  const walk = new Walk(path, options);
  walk.visit(0, start, undefined);
  return walk.hits;
}

/** The one value of a definite path, or else the list of all. */
export function readPath(path: Path, start: JsonValue, options: Options): JsonValue {
  const values = findHits(path, start, options).map(({ value }) => value);
  if (!isDefinite(path)) return values;
  if (values.length === 0) throw notFound(path);
  return values[0]!;
}
