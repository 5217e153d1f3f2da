import { constants, statSync, unlinkSync } from 'node:fs';
import { posix } from 'node:path';
import { messageOf } from '../../../common/errors';
import type { ProcessContext } from '../../api/definition';
import type { ProcessSession } from '../../api/session';
import { StandardValidators as is } from '../../api/standard-validators';
import { JavaException } from '../../java/errors';
import { compileJavaRegex } from '../../java/regex';
import { builtIn } from '../built-in';
import { fileAttributes, fileUri } from './file-attributes';
import { FILE_LIMITS, limitsOf } from './limits';
import { filesIn, permits, type FoundFile } from './walk';

const properties = {
  'Input Directory': { required: true },
  'File Filter': { required: true, validators: [is.regularExpression] },
  'Path Filter': { validators: [is.regularExpression] },
  'Batch Size': { required: true, validators: [is.positiveInteger] },
  'Keep Source File': { required: true },
  'Recurse Subdirectories': { required: true },
  'Polling Interval': { required: true, validators: [is.timePeriod] },
  ...FILE_LIMITS,
} as const;
type Context = ProcessContext<typeof properties>;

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
  onScheduled: (context) => ({ accepts: filterOf(context), backlog: [] as Listed[], listsAt: -Infinity }),
  async onTrigger(context, session, memory) {
    const directory = context.property('Input Directory').evaluate();
    if (memory.backlog.length === 0 && (context.isRunOnce || context.now() >= memory.listsAt)) {
      memory.backlog = list(context, directory, memory.accepts).reverse();
      memory.listsAt = context.now() + context.property('Polling Interval').asDurationMs();
      if (memory.backlog.length === 0) context.yield();
    }
    if (context.property('Polling Interval').asDurationMs() > 0) context.waitsUntil(memory.listsAt, 'polling interval');
    for (const found of memory.backlog.splice(-context.property('Batch Size').asInteger()).reverse()) {
      await ingest(context, session, directory, found);
    }
  },
});

/** A backlog may be long, so it keeps no file's `stats`. */
type Listed = Omit<FoundFile, 'stats'>;
type Filter = (file: FoundFile) => boolean;

function filterOf(context: Context): Filter {
  const names = compileJavaRegex(context.property('File Filter').value);
  const pathFilter = context.property('Recurse Subdirectories').asBoolean() && context.property('Path Filter').value;
  const folders = typeof pathFilter === 'string' ? compileJavaRegex(pathFilter) : undefined;
  const fits = limitsOf(context);
  return ({ folder, name, stats }) =>
    names.matches(name) && (!folders || (folder !== '' && folders.matches(folder))) && fits(name, stats);
}

function list(context: Context, directory: string, accepts: Filter): Listed[] {
  const real = context.host.realPath(directory);
  if (!permits(real, constants.R_OK | constants.W_OK)) {
    throw new JavaException(`The directory ${directory} has to be there, readable and writable`);
  }
  const listed: Listed[] = [];
  for (const file of filesIn(real, context.property('Recurse Subdirectories').asBoolean())) {
    const { folder, name } = file;
    if (accepts(file) && permits(posix.join(real, folder, name), constants.R_OK)) listed.push({ folder, name });
  }
  return listed;
}

async function ingest(context: Context, session: ProcessSession, directory: string, found: Listed): Promise<void> {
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
    session.putAttributes(flowFile, { ...place, ...fileAttributes(stats, context.timeZone) });
    session.provenance.receive(flowFile, fileUri(path));
    session.transfer(flowFile, 'success');
  } catch (error) {
    session.remove(flowFile);
    context.log.error(`Could not read ${path}: ${messageOf(error).replaceAll(real, path)}`);
    context.yield();
  }
}
