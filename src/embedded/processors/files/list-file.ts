import { constants } from 'node:fs';
import { posix } from 'node:path';
import type { ProcessContext } from '../../api/definition';
import { StandardValidators as is } from '../../api/standard-validators';
import { compileJavaRegex } from '../../java/regex';
import { builtIn } from '../built-in';
import { fileAttributes, fileTime } from './file-attributes';
import { FILE_LIMITS, limitsOf } from './limits';
import { filesIn, modifiedAt, permits, type FoundFile } from './walk';

const properties = {
  'Input Directory': { required: true, validators: [is.nonBlank, is.directoryExists] },
  'listing-strategy': { required: true, only: ['timestamps', 'none'] },
  'Recurse Subdirectories': { required: true },
  'File Filter': { required: true, validators: [is.regularExpression] },
  'Path Filter': { validators: [is.regularExpression] },
  'Include File Attributes': { required: true },
  ...FILE_LIMITS,
  'target-system-timestamp-precision': { required: true, only: ['auto-detect', 'millis'] },
} as const;

export const ListFile = builtIn({
  name: 'org.apache.nifi.processors.standard.ListFile',
  properties,
  triggerSerially: true,
  onScheduled: (context) => ({ accepts: filterOf(context), watermark: new Watermark() }),
  onTrigger(context, session, { accepts, watermark }) {
    const directory = context.property('Input Directory').evaluate();
    const real = context.host.realPath(directory);
    const all = [...filesIn(real, context.property('Recurse Subdirectories').asBoolean())]
      .filter((file) => accepts(file) && permits(posix.join(real, file.folder, file.name), constants.R_OK))
      .sort((first, second) => modifiedAt(first.stats) - modifiedAt(second.stats));
    const files =
      context.property('listing-strategy').value === 'none' ? all : all.filter((file) => watermark.passes(file));
    if (files.length === 0) context.yield();
    for (const { folder, name, stats } of files) {
      const flowFile = session.create();
      session.putAttributes(flowFile, {
        filename: name,
        path: `${folder || '.'}/`,
        'absolute.path': posix.join(directory, folder, '/'),
        'file.size': `${stats.size}`,
        'file.lastModifiedTime': fileTime(stats.mtimeMs, context.timeZone),
        ...(context.property('Include File Attributes').asBoolean() && fileAttributes(stats, context.timeZone)),
      });
      session.transfer(flowFile, 'success');
    }
  },
});

function filterOf(context: ProcessContext<typeof properties>): (file: FoundFile) => boolean {
  const fits = limitsOf(context);
  const names = compileJavaRegex(context.property('File Filter').value);
  const pathFilter = context.property('Recurse Subdirectories').asBoolean()
    ? context.property('Path Filter').value
    : undefined;
  const folders = pathFilter === undefined ? undefined : compileJavaRegex(pathFilter);
  return ({ folder, name, stats }) => names.matches(name) && (folders?.matches(folder) ?? true) && fits(name, stats);
}

/**
 * Lets each version of a file through once. As in NiFi, one that is older than the newest seen never passes.
 * NiFi also holds back files of the last 100 ms. Here a whole deployment is quicker than that, so the first run would miss them.
 */
class Watermark {
  #time = -Infinity;
  readonly #passedAtTime = new Set<string>();

  /** Files must come oldest first. */
  passes({ folder, name, stats }: FoundFile): boolean {
    const [time, key] = [modifiedAt(stats), `${folder}/${name}`];
    if (time > this.#time) this.#passedAtTime.clear();
    else if (time < this.#time || this.#passedAtTime.has(key)) return false;
    this.#time = time;
    this.#passedAtTime.add(key);
    return true;
  }
}
