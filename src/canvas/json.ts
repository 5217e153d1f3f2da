export type Json = null | boolean | number | string | Json[] | JsonObject;

export interface JsonObject {
  [key: string]: Json | undefined;
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A field that the object itself has. Its keys are the user's, and may be `constructor`. */
export function fieldOf(object: Json | undefined, key: string): Json | undefined {
  return isObject(object) && Object.hasOwn(object, key) ? object[key] : undefined;
}

/** What tells an item from the others in its list: a component's id, or a parameter's name. */
export function keyOf(item: Json | undefined): string | undefined {
  const key = fieldOf(item, 'identifier') ?? fieldOf(item, 'name');
  return typeof key === 'string' ? key : undefined;
}

/** Every object in a value, at any depth. */
export function* objectsIn(value: Json | undefined): Generator<JsonObject> {
  if (isObject(value)) yield value;
  if (typeof value === 'object' && value !== null) for (const each of Object.values(value)) yield* objectsIn(each);
}
