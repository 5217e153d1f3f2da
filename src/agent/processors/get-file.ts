import { accessSync, constants, readdirSync, statSync, unlinkSync, type Stats } from 'node:fs';
import { posix } from 'node:path';
import { messageOf } from '../../common/errors';
import type { ProcessContext } from '../api/definition';
import type { ProcessSession } from '../api/session';
import { StandardValidators as is } from '../api/standard-validators';
import { compileJavaRegex } from '../java/regex';
import { builtIn } from './built-in';
import { fileAttributes, fileUri } from './file-attributes';

const properties = {
  'Input Directory': { required: true },
  'File Filter': { required: true, validators: [is.regularExpression] },
  'Path Filter': { validators: [is.regularExpression] },
  'Batch Size': { required: true, validators: [is.positiveInteger] },
  'Keep Source File': { required: true },
  'Recurse Subdirectories': { required: true },
  'Polling Interval': { required: true, validators: [is.timePeriod] },
  'Ignore Hidden Files': { required: true },
  'Minimum File Age': { required: true, validators: [is.timePeriod] },
  'Maximum File Age': { validators: [is.timePeriodBetween(100, Infinity)] },
  'Minimum File Size': { required: true, validators: [is.dataSize] },
  'Maximum File Size': { validators: [is.dataSize] },
} as const;
type Context = ProcessContext<typeof properties>;

interface Found {
  /** Below the input directory; empty at its top. */
  readonly folder: string;
  readonly name: string;
}

export const GetFile = builtIn({
  name: 'org.apache.nifi.processors.standard.GetFile',
  properties,
  triggerSerially: true,
  validate(context) {
    const { name: subject, value: input } = context.property('Input Directory');
    const stats = statSync(context.realPath(context.property('Input Directory').evaluate()), { throwIfNoEntry: false });
    if (input !== '' && stats?.isDirectory()) return [];
    return [{ subject, input, explanation: stats ? 'is not a directory' : 'the directory does not exist' }];
  },
  onScheduled: (context) => ({ accepts: filterOf(context), backlog: [] as Found[], listedAt: -Infinity }),
  async onTrigger(context, session, memory) {
    const directory = context.property('Input Directory').evaluate();
    if (memory.backlog.length === 0) {
      if (Date.now() - memory.listedAt < context.property('Polling Interval').asDurationMs()) return;
      const recurses = context.property('Recurse Subdirectories').asBoolean();
      memory.backlog = [...list(context.host.realPath(directory), '', recurses, memory.accepts)].reverse();
      memory.listedAt = Date.now();
      if (memory.backlog.length === 0) context.yield();
    }
    for (const found of memory.backlog.splice(-context.property('Batch Size').asInteger()).reverse()) {
      await ingest(context, session, directory, found);
    }
  },
});

type Filter = (found: Found, stats: Stats) => boolean;

function filterOf(context: Context): Filter {
  const names = compileJavaRegex(context.property('File Filter').value);
  const pathFilter = context.property('Recurse Subdirectories').asBoolean() && context.property('Path Filter').value;
  const folders = typeof pathFilter === 'string' ? compileJavaRegex(pathFilter) : undefined;
  const skipsHidden = context.property('Ignore Hidden Files').asBoolean();
  const minAge = context.property('Minimum File Age').asDurationMs();
  const maxAge = context.property('Maximum File Age').asDurationMs() ?? Infinity;
  const minSize = context.property('Minimum File Size').asBytes();
  const maxSize = context.property('Maximum File Size').asBytes() ?? Infinity;
  return ({ folder, name }, { size, mtimeMs }) => {
    const age = Date.now() - Math.floor(mtimeMs);
    if (size < minSize || size > maxSize || age < minAge || age > maxAge) return false;
    if (skipsHidden && name.startsWith('.')) return false;
    return names.matches(name) && (!folders || (folder !== '' && folders.matches(folder)));
  };
}

function* list(real: string, folder: string, recurses: boolean, accepts: Filter): Generator<Found> {
  accessSync(real, constants.R_OK | constants.W_OK);
  for (const name of readdirSync(real)) {
    const stats = statSync(`${real}/${name}`, { throwIfNoEntry: false });
    if (stats?.isFile() && accepts({ folder, name }, stats) && isReadable(`${real}/${name}`)) yield { folder, name };
    else if (stats?.isDirectory() && recurses) yield* list(`${real}/${name}`, posix.join(folder, name), true, accepts);
  }
}

function isReadable(real: string): boolean {
  try {
    accessSync(real, constants.R_OK);
    return true;
  } catch {
    return false;
  }
}

async function ingest(context: Context, session: ProcessSession, directory: string, found: Found): Promise<void> {
  const path = posix.join(directory, found.folder, found.name);
  const real = context.host.realPath(path);
  const flowFile = session.create();
  try {
    await session.importFrom(flowFile, path);
    const stats = statSync(real);
    // Two processors may read one directory: the file is for the one that removes it.
    if (!context.property('Keep Source File').asBoolean()) unlinkSync(real);
    const absolute = posix.join(posix.dirname(path), '/');
    const place = { filename: found.name, path: `${found.folder}/`, 'absolute.path': absolute };
    session.putAttributes(flowFile, { ...place, ...fileAttributes(stats) });
    session.provenance.receive(flowFile, fileUri(path));
    session.transfer(flowFile, 'success');
  } catch (error) {
    session.remove(flowFile);
    context.log.error(`Could not read ${path}: ${messageOf(error).replaceAll(real, path)}`);
    context.yield();
  }
}
