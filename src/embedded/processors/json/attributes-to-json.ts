import type { ProcessContext } from '../../api/definition';
import type { FlowFile } from '../../api/session';
import { StandardValidators as is } from '../../api/standard-validators';
import { JavaException } from '../../java/errors';
import { parseJson, stringifyJson, unicodeEscape, type JsonValue } from '../../java/json';
import { compileJavaRegex } from '../../java/regex';
import { hashBucket, trim } from '../../java/strings';
import { builtIn } from '../built-in';
import { isPattern } from '../patterns';
import { routeToFailure } from '../routes';

const CORE = [
  'path',
  'absolute.path',
  'filename',
  'uuid',
  'priority',
  'mime.type',
  'discard.reason',
  'alternate.identifier',
];

const properties = {
  'Attributes List': { validators: [is.nonEmpty] },
  'attributes-to-json-regex': { validators: [is.nonEmpty, isPattern] },
  Destination: { required: true },
  'Include Core Attributes': { required: true },
  'Null Value': { required: true },
  'JSON Handling Strategy': { required: true },
  'Pretty Print': { required: true },
} as const;
type Context = ProcessContext<typeof properties>;

export const AttributesToJSON = builtIn({
  name: 'org.apache.nifi.processors.standard.AttributesToJSON',
  properties,
  onScheduled: chooserOf,
  async onTrigger(context, session, choose) {
    const flowFile = session.get();
    if (!flowFile) return;
    const absent = context.property('Null Value').asBoolean() ? null : '';
    const nests = context.property('JSON Handling Strategy').value === 'NESTED';
    const object = new Map<string, JsonValue>();
    try {
      for (const name of choose(flowFile)) {
        const value = flowFile.attributes[name] ?? absent;
        object.set(name, nests && value && /^(\[.*\]|\{.*\})$/s.test(trim(value)) ? parseJson(trim(value)) : value);
      }
    } catch (error) {
      if (error instanceof JavaException) return routeToFailure(context, session, flowFile, error);
      throw error;
    }
    if (context.property('Destination').value === 'flowfile-content') {
      const json = context.property('Pretty Print').asBoolean() ? pretty(object, '') : stringifyJson(object);
      // Jackson escapes the halves of an astral character when it writes bytes, though not when it writes a string.
      await session.write(flowFile, json.replace(/[\ud800-\udfff]/g, unicodeEscape));
      session.putAttribute(flowFile, 'mime.type', 'application/json');
    } else {
      session.putAttribute(flowFile, 'JSONAttributes', stringifyJson(object));
    }
    session.transfer(flowFile, 'success');
  },
});

function chooserOf(context: Context): (flowFile: FlowFile) => readonly string[] {
  const list = context.property('Attributes List').value ?? '';
  const pattern = context.property('attributes-to-json-regex').evaluate();
  const regex = pattern === undefined ? undefined : compileJavaRegex(pattern);
  const isListed = list.trim() !== '';
  const entries = isListed ? list.split(',').filter((entry) => entry !== '') : [];
  const listed = inTableOrder([...new Set(entries.map(trim))], entries.length);
  const hidden = context.property('Include Core Attributes').asBoolean() ? [] : CORE;
  const isWanted = (name: string): boolean => (regex ? regex.matches(name) : !isListed && !hidden.includes(name));
  return ({ attributes }) => [...listed, ...inTableOrder(Object.keys(attributes), 0).filter(isWanted)];
}

/** As Java iterates over a hash table that was made with room for `initial` keys. */
function inTableOrder(keys: readonly string[], initial: number): string[] {
  let capacity = 1;
  while (capacity < initial || keys.length > capacity * 0.75) capacity *= 2;
  const bucketOf = (key: string): number => hashBucket(key, capacity) % capacity;
  return keys.toSorted((first, second) => bucketOf(first) - bucketOf(second));
}

/** Jackson's default layout. */
function pretty(value: JsonValue, indent: string): string {
  if (Array.isArray(value)) return `[${value.map((item) => ` ${pretty(item, indent)}`).join(',')} ]`;
  if (!(value instanceof Map)) return stringifyJson(value);
  const inner = `${indent}  `;
  const members = Array.from(value, ([key, item]) => `\n${inner}${stringifyJson(key)} : ${pretty(item, inner)}`);
  return members.length === 0 ? '{ }' : `{${members.join(',')}\n${indent}}`;
}
