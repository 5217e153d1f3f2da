import { excerpt, JavaException, refusal } from './errors';
import type { JsonValue } from './json';
import { memoized } from './memo';
import { parsePath } from './path/parse';
import { isDefinite, type Path } from './path/steps';
import { findHits, type Hit, notFound, type Place, readPath } from './path/walk';

export { PathNotFound } from './path/steps';

/** A path as Jayway JsonPath 2.9 evaluates it. Methods throw `PathNotFound` where Jayway does, and change in place. */
export class JsonPath {
  /** Whether the path names one value. Any other path reads as an array. */
  readonly isDefinite: boolean;
  readonly #path: Path;

  constructor(text: string) {
    this.#path = parsePath(text);
    this.isDefinite = isDefinite(this.#path);
  }

  read(document: JsonValue): JsonValue {
    return readPath(this.#path, document, { root: document });
  }

  set(document: JsonValue, value: JsonValue): void {
    for (const { place } of this.#targets(document)) {
      if (!place) this.#fail('the root cannot be replaced');
      if ('array' in place) place.array[place.index] = value;
      else for (const key of place.keys) place.object.set(key, value);
    }
  }

  delete(document: JsonValue): void {
    const indexOf = (place: Place): number => (place && 'index' in place ? place.index : -1);
    const places = this.#targets(document).map(({ place }) => place);
    for (const place of places.sort((first, second) => indexOf(second) - indexOf(first))) {
      if (!place) this.#fail('the root cannot be deleted');
      if ('object' in place) for (const key of place.keys) place.object.delete(key);
      else if (place.array.splice(place.index, 1).length === 0) this.#fail('an item is deleted twice');
    }
  }

  /** Appends to each array at the path. */
  add(document: JsonValue, item: JsonValue): void {
    for (const { value, place } of this.#targets(document)) {
      if (value === null) continue;
      if (!Array.isArray(value) || (place && 'array' in place)) this.#fail('only the array of a key can be added to');
      value.push(item);
    }
  }

  /** Sets a key in each object at the path. */
  put(document: JsonValue, key: string, item: JsonValue): void {
    if (key === '') this.#fail('the key is empty');
    for (const { value, place } of this.#targets(document)) {
      if (value === null) continue;
      if (!(value instanceof Map) || (place && 'keys' in place && place.keys.length > 1)) this.#fail('it is no object');
      value.set(key, item);
    }
  }

  #targets(document: JsonValue): Hit[] {
    if (this.#path.steps.at(-1)?.kind === 'function') throw refusal(`a change at ${excerpt(this.#path.text)}`);
    const hits = findHits(this.#path, document, { root: document });
    if (hits.length === 0) throw notFound(this.#path);
    if (hits.some(({ place }) => place && 'index' in place && place.index < 0)) this.#fail('an index is negative');
    return hits;
  }

  #fail(reason: string): never {
    throw new JavaException(`Cannot change ${excerpt(this.#path.text)}: ${reason}`);
  }
}

/** `JsonPath.compile`, cached. Throws a `JavaException` for a path that Jayway rejects too. */
export const compileJsonPath = memoized((text) => new JsonPath(text));
