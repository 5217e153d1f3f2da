import { isDeepStrictEqual } from 'node:util';
import { compareVersions } from '../catalog/releases';
import { fieldOf, isObject, keyOf, objectsIn, type Json, type JsonObject } from './json';

type Value = Json | undefined;

/** NiFi keeps these as sets, and lists them in any order. */
const SETS = new Set(['selectedRelationships', 'autoTerminatedRelationships', 'retriedRelationships']);

/**
 * Applies to a file's flow what the user changed on the canvas: the difference between NiFi's export `before` the edits
 * and its export `after` them. So all that NiFi adds, drops or respells by itself stays as the file had it: defaults,
 * bundle versions, the properties of a missing type, unknown fields, and secrets, which no export has.
 */
export function mergeEdits(file: JsonObject, before: JsonObject, after: JsonObject): JsonObject {
  return new Merge(file, before, after).result;
}

class Merge {
  readonly result: JsonObject;
  readonly #inFile: ReadonlyMap<string, JsonObject>;
  readonly #inBefore: ReadonlyMap<string, JsonObject>;
  /** The values of the properties that are written anew, some of which are the ids of services. */
  readonly #written = new Set<Value>();

  constructor(file: JsonObject, before: JsonObject, after: JsonObject) {
    this.#inFile = componentsIn(file);
    this.#inBefore = componentsIn(before);
    // The first pass finds the services that NiFi's own migration made, and that an edit now needs in the file.
    this.#object(file, before, after);
    this.result = this.#object(file, before, after);
  }

  #value(key: string, own: Value, before: Value, after: Value): Value {
    if (isObject(own) && isObject(before) && isObject(after)) return this.#object(own, before, after);
    if (isKeyed(own ?? []) && isKeyed(before ?? []) && isKeyed(after)) {
      const items = this.#list((own ?? []) as JsonObject[], (before ?? []) as JsonObject[], after);
      return items.length > 0 || own ? items : own;
    }
    const comparable = (value: Value): Value =>
      SETS.has(key) && Array.isArray(value) ? (value as string[]).toSorted() : (value ?? '');
    return isDeepStrictEqual(comparable(before), comparable(after)) ? own : after;
  }

  #object(own: JsonObject, before: JsonObject, after: JsonObject): JsonObject {
    const keys = new Set([own, before, after].flatMap((each) => Object.keys(each)));
    const fields = [...keys].map((key) => {
      const [mine, was, is] = [own, before, after].map((each) => fieldOf(each, key));
      // An empty property differs from one that is not set, though an empty comment does not.
      const isProperties = key === 'properties' && isObject(was) && isObject(is);
      return [key, isProperties ? this.#properties(mine, was, is) : this.#value(key, mine, was, is)] as const;
    });
    const merged = Object.fromEntries(fields.filter(([, value]) => value !== undefined));
    return needsNewNames(own, before, after) ? this.#withNewNames(merged, after) : merged;
  }

  #properties(own: Value, before: JsonObject, after: JsonObject): Value {
    const changed = Object.keys({ ...before, ...after }).filter(
      (name) => (fieldOf(before, name) ?? null) !== (fieldOf(after, name) ?? null),
    );
    if (changed.length === 0) return own;
    for (const name of changed) this.#written.add(fieldOf(after, name));
    const edits = Object.fromEntries(changed.map((name) => [name, fieldOf(after, name)]));
    const entries = Object.entries({ ...(isObject(own) && own), ...edits });
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }

  #list(own: readonly JsonObject[], before: readonly JsonObject[], after: readonly JsonObject[]): JsonObject[] {
    const [mine, was, is] = [byKey(own), byKey(before), byKey(after)];
    const kept = own.flatMap((item) => {
      const [old, now] = [was.get(keyOf(item)), is.get(keyOf(item))];
      // An item that NiFi never had was not deleted.
      return old ? (now ? [this.#object(item, old, now)] : []) : [item];
    });
    const added = after.filter((item) => {
      const key = keyOf(item);
      return !mine.has(key) && (!isDeepStrictEqual(was.get(key), item) || this.#written.has(key));
    });
    return [...kept, ...added.map((item) => this.#added(item))];
  }

  /** A component that was moved from another group, also into a new one, keeps what only the file knows of it. */
  #added(item: JsonObject): JsonObject {
    const id = fieldOf(item, 'identifier') as string;
    const [own, before] = [this.#inFile.get(id), this.#inBefore.get(id)];
    if (own && before) return this.#object(own, before, item);
    for (const value of Object.values(item['properties'] ?? {})) this.#written.add(value as Value);
    const inner = (value: Value): Value => (isKeyed(value) ? value.map((each) => this.#added(each)) : value);
    return Object.fromEntries(Object.entries(item).map(([key, value]) => [key, inner(value)]));
  }

  /** The properties as this NiFi spells them, with the secrets that the file had under their old names. */
  #withNewNames(merged: JsonObject, after: JsonObject): JsonObject {
    const isSecret = (name: string): boolean =>
      [merged, after].some((each) => fieldOf(fieldOf(each['propertyDescriptors'], name), 'sensitive') === true);
    const secrets = Object.entries(merged['properties'] as JsonObject).filter(
      ([name, value]) => isSecret(name) && typeof value === 'string' && !value.startsWith('#{'),
    );
    const properties = { ...Object.fromEntries(secrets), ...(after['properties'] as JsonObject) };
    for (const value of Object.values(properties)) this.#written.add(value);
    const { bundle, propertyDescriptors } = after;
    return { ...merged, bundle, properties, propertyDescriptors };
  }
}

/**
 * NiFi renames the properties of an older export as it imports them. An edit under the new name, beside the old one,
 * would be overwritten at the next import. On an older NiFi the edit has the old name, and so it wins.
 */
function needsNewNames(own: JsonObject, before: JsonObject, after: JsonObject): boolean {
  const [mine, was, is] = [own['properties'], before['properties'], after['properties']];
  if (!isObject(mine) || !isObject(was) || !isObject(is)) return false;
  const versionOf = ({ bundle }: JsonObject): string => (fieldOf(bundle, 'version') ?? '0') as string;
  if (compareVersions(versionOf(own), versionOf(before)) > 0) return false;
  const known = { ...was, ...(before['propertyDescriptors'] as JsonObject | undefined) };
  return (
    Object.keys(mine).some((name) => mine[name] !== null && !Object.hasOwn(known, name)) &&
    Object.keys(was).some((name) => was[name] !== fieldOf(is, name) && !Object.hasOwn(mine, name))
  );
}

function isKeyed(value: Value): value is JsonObject[] {
  return Array.isArray(value) && value.every((item) => keyOf(item) !== undefined);
}

function byKey(items: readonly JsonObject[]): Map<string | undefined, JsonObject> {
  return new Map(items.map((item) => [keyOf(item), item]));
}

function componentsIn(flow: JsonObject): Map<string, JsonObject> {
  const components = [...objectsIn(flow['flowContents'])].filter((each) => typeof each['identifier'] === 'string');
  return new Map(components.map((each) => [each['identifier'] as string, each]));
}
