import { existsSync, readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { LosslessNumber } from 'lossless-json';
import { readPythonFiles } from '../cluster/deploy/python-files';
import type { CheckLimits } from '../cluster/state/options';
import { durationMs, momentMs } from '../flow/moments';
import { Secret } from '../flow/parts';
import type { ExpectedRecord } from '../records/compare';
import { NUMBER } from '../records/values';
import { about, byName, checkOneOf, convert, either, fields, list, oneOrMore, text, count, type Shape } from './shapes';

// The kinds of value that several keys and steps share.

export const pattern = convert(
  fields({ matches: about('A regular expression, which is searched for.', text) }, 'matches'),
  ({ matches }) => new RegExp(matches),
);

export const textOrPattern = either(text, pattern);

/** A component's name, or a type. */
export const selector = either(text, fields({ type: textOrPattern }, 'type'));

const secret = convert(
  fields({ env: about('The environment variable that holds a secret.', text) }, 'env'),
  ({ env }) => {
    const value = process.env[env];
    if (value === undefined) throw new Error(`the environment variable ${env} is not set`);
    return Secret(value);
  },
);

export const textOrSecret = either(text, secret);

export const moment = convert(text, (value) => momentMs(value, 'the value'));

export const duration = convert(text, (value) => durationMs(/^\d+$/.test(value) ? Number(value) : value, 'the value'));

export const path = convert(text, (value, source) => source.pathOf(value));

/** The path of a file that is there. Watch mode follows it. */
export const file = convert(path, (value, source) => {
  source.uses.add(value);
  if (statSync(value, { throwIfNoEntry: false })?.isFile()) return value;
  throw new Error(`there is no file ${value}. A path is relative to the test file`);
});

/** A file or a folder of Python code. Watch mode follows each file. */
export const pythonPath = convert(path, (value, source) => {
  source.uses.add(value);
  if (!existsSync(value)) throw new Error(`there is no file or folder ${value}. A path is relative to the test file`);
  for (const { origin } of readPythonFiles([value])) source.uses.add(resolve(origin!));
  return value;
});

export const CONTENT = {
  content: about('The content, as text.', text),
  file: about('A file that has the content.', file),
};

/** For a value that has the keys of `CONTENT`. Its file is read only when a test needs it. */
export function contentOf(value: { readonly content?: string; readonly file?: string }): () => Buffer {
  checkOneOf(value, ['content', 'file']);
  return () => (value.file === undefined ? Buffer.from(value.content ?? '') : readFileSync(value.file));
}

/** The options of every check. */
export const LIMITS = {
  timeoutMs: about('How long the check may take, in real time. Default 5000.', count),
  waiting: about('The components at which FlowFiles or unread input may stay.', oneOrMore(selector)),
  maxSkip: about('The most time that the check skips for data that waits. Default: an hour.', duration),
};

export function limitsOf({ timeoutMs, waiting, maxSkip }: CheckLimits): CheckLimits {
  return { timeoutMs, waiting, maxSkip };
}

/** A field of a record has JSON's types, and all that JSON would not take for one of those is text. */
const field: Shape<unknown> = {
  noun: 'a value',
  schema: {},
  fits: () => true,
  read(node, source, subject) {
    if (node.kind === 'list') return list(field).read(node, source, subject);
    if (node.kind === 'map') {
      const isPattern = node.entries.size === 1 && node.entries.get('matches')?.value.kind === 'scalar';
      return (isPattern ? pattern : byName(field)).read(node, source, subject);
    }
    if (!node.isPlain) return node.text;
    if (/^(true|false)$/.test(node.text)) return node.text === 'true';
    if (/^(null|~|)$/.test(node.text)) return null;
    return NUMBER.test(node.text) ? new LosslessNumber(node.text) : node.text;
  },
};

export const records: Shape<ExpectedRecord[]> = list(byName(field));
