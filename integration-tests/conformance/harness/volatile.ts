import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';

/** All that may differ between two engines, as it does between two runs of one. Each must still have its form. */
const VOLATILE_TEXT: readonly (readonly [RegExp, string])[] = [
  [/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g, '<uuid>'],
  [/\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\+0000/g, '<file time>'],
];
const VOLATILE_ATTRIBUTES: Readonly<Record<string, RegExp>> = {
  'file.owner': /.+/,
  'file.group': /.+/,
  // A merged FlowFile is named after the system's nanosecond clock.
  filename: /^\d{10,}/,
  'merge.bin.age': /^\d+$/,
  'invokehttp.request.duration': /^\d+$/,
  'invokehttp.java.exception.message': /.+/s,
  'restlistener.remote.source.host': /.+/,
};

const LONGEST_SHOWN = 2000;

export function steadyText(text: string) {
  return VOLATILE_TEXT.reduce((result, [pattern, name]) => result.replace(pattern, name), text);
}

export function steadyAttributes(attributes: Readonly<Record<string, string>>) {
  const steady = (name: string) => {
    // Attributes come out of NiFi as UTF-8, which has no place for half of a surrogate pair.
    const value = steadyText(attributes[name]!).replace(/\p{Cs}/gu, '?');
    return Object.hasOwn(VOLATILE_ATTRIBUTES, name) ? value.replace(VOLATILE_ATTRIBUTES[name]!, '<volatile>') : value;
  };
  return Object.fromEntries(
    Object.keys(attributes)
      .sort()
      .map((name) => [name, steady(name)]),
  );
}

/** Tells any two contents apart, and stays readable in a diff. */
export function steadyContent(content: Buffer) {
  const text = isUtf8(content) ? JSON.stringify(steadyText(content.toString())) : `hex ${content.toString('hex')}`;
  if (text.length <= LONGEST_SHOWN) return text;
  return `${text.slice(0, 200)}… (${text.length} long, SHA-256 ${createHash('sha256').update(text).digest('hex')})`;
}
