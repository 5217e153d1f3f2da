import { constants } from 'node:fs';
import { posix } from 'node:path';
import type { ProcessContext } from '../../api/definition';
import { StandardValidators as is } from '../../api/standard-validators';
import { compileJavaRegex } from '../../java/regex';
import { builtIn } from '../built-in';
import { fileAttributes, fileTime } from '../file-attributes';
import { FILE_LIMITS, limitsOf } from './limits';
import { filesIn, modifiedAt, permits, type FoundFile } from './walk';

/** The newest files are held back this long, as more may follow with the same time stamp. */
const LAG_MS = 100;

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
    const files = context.property('listing-strategy').value === 'none' ? all : watermark.pass(all);
    if (files.length === 0) context.yield();
    for (const { folder, name, stats } of files) {
      const flowFile = session.create();
      session.putAttributes(flowFile, {
        filename: name,
        path: `${folder || '.'}/`,
        'absolute.path': posix.join(directory, folder, '/'),
        'file.size': `${stats.size}`,
        'file.lastModifiedTime': fileTime(stats.mtimeMs),
        ...(context.property('Include File Attributes').asBoolean() && fileAttributes(stats)),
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
  return ({ folder, name, stats }) => fits(name, stats) && names.matches(name) && (folders?.matches(folder) ?? true);
}

/** Lets each version of a file through once. As in NiFi, one that is older than the newest seen never passes. */
class Watermark {
  #time = -Infinity;
  #passedAtTime = new Set<string>();

  /** `files` are oldest first. */
  pass(files: readonly FoundFile[]): FoundFile[] {
    const keyOf = ({ folder, name }: FoundFile): string => `${folder}/${name}`;
    const fresh = files.filter((file) => {
      const time = modifiedAt(file.stats);
      return time > this.#time || (time === this.#time && !this.#passedAtTime.has(keyOf(file)));
    });
    if (fresh.length === 0) return [];
    const newest = modifiedAt(fresh.at(-1)!.stats);
    if (newest > this.#time) [this.#time, this.#passedAtTime] = [newest, new Set()];
    const isNewest = ({ stats }: FoundFile): boolean => modifiedAt(stats) === newest;
    if (Date.now() - newest < LAG_MS) return fresh.filter((file) => !isNewest(file));
    for (const file of fresh.filter(isNewest)) this.#passedAtTime.add(keyOf(file));
    return fresh;
  }
}
