import { chmodSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync, utimesSync } from 'node:fs';
import { posix } from 'node:path';
import { messageOf } from '../../../common/errors';
import type { ProcessContext } from '../../api/definition';
import { rethrowRefusal } from '../../api/refusal';
import type { FlowFile, ProcessSession } from '../../api/session';
import { literal, StandardValidators as is } from '../../api/standard-validators';
import { JavaException } from '../../java/errors';
import { builtIn } from '../built-in';
import { fileUri } from './file-attributes';

const permissions = literal((_, input) => modeOf(input) !== undefined || 'must be like "rwxr-x---" or "750"');
const properties = {
  Directory: { required: true, validators: [is.nonEmpty] },
  'Conflict Resolution Strategy': { required: true },
  'Create Missing Directories': { required: true },
  'Maximum File Count': { validators: [is.integer] },
  'Last Modified Time': { validators: [is.nonEmpty] },
  Permissions: { validators: [permissions] },
} as const;
type Context = ProcessContext<typeof properties>;

export const PutFile = builtIn({
  name: 'org.apache.nifi.processors.standard.PutFile',
  properties,
  // The check for a conflict and the write are two steps.
  triggerSerially: true,
  async onTrigger(context, session) {
    const flowFile = session.get();
    if (!flowFile) return;
    const directory = context.property('Directory').evaluate(flowFile);
    try {
      await put(context, session, flowFile, directory);
      session.transfer(flowFile, 'success');
    } catch (error) {
      rethrowRefusal(error);
      const reason = messageOf(error).replaceAll(context.host.realPath(directory), directory);
      context.log.error(`Could not write "${flowFile.attributes.filename}" to ${directory}: ${reason}`);
      session.penalize(flowFile);
      session.transfer(flowFile, 'failure');
    }
  },
});

async function put(context: Context, session: ProcessSession, flowFile: FlowFile, directory: string): Promise<void> {
  const real = (path: string): string => context.host.realPath(path);
  const { filename } = flowFile.attributes;
  if (filename === undefined) throw new JavaException('the FlowFile has no filename');
  const target = posix.isAbsolute(filename) ? filename : posix.join(directory, filename);
  const draft = posix.join(directory, `.${filename}`);
  const mode = context.property('Permissions').evaluate(flowFile) ?? '';

  if (!existsSync(real(directory))) {
    if (!context.property('Create Missing Directories').asBoolean()) throw new JavaException('it does not exist');
    mkdirSync(real(directory), { recursive: true, mode: directoryModeOf(mode) });
  }
  const limit = context.property('Maximum File Count').asInteger();
  const others =
    limit === undefined ? [] : readdirSync(real(posix.dirname(target))).filter((name) => name !== filename);
  if (others.length >= (limit ?? Infinity))
    throw new JavaException(`it has reached its Maximum File Count of ${limit}`);
  if (existsSync(real(target))) {
    const strategy = context.property('Conflict Resolution Strategy').value;
    if (strategy === 'ignore') return;
    if (strategy === 'fail') throw new JavaException('a file with the same name already exists');
  }

  try {
    await session.exportTo(flowFile, draft);
    stamp(context, real(draft), context.property('Last Modified Time').evaluate(flowFile));
    if (modeOf(mode) !== undefined) chmodSync(real(draft), modeOf(mode)!);
    renameSync(real(draft), real(target));
  } catch (error) {
    if (existsSync(real(draft))) rmSync(real(draft));
    throw error;
  }
  session.provenance.send(flowFile, fileUri(target));
}

function stamp(context: Context, file: string, time = ''): void {
  if (time.trim() === '') return;
  const date = new Date(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d[+-]\d{4}$/.test(time) ? time : NaN);
  if (date.getTime() >= 0) utimesSync(file, new Date(context.now()), date);
  else context.log.warn(`Could not set the file's last modified time to "${time}"`);
}

function modeOf(text: string): number | undefined {
  if (/^[0-7]{3}$/.test(text)) return parseInt(text, 8);
  return /^([r-][w-][x-]){3}$/.test(text) ? parseInt(text.replace(/\w/g, '1').replaceAll('-', '0'), 2) : undefined;
}

/** Whoever may read or write a new directory may also enter it. */
function directoryModeOf(text: string): number | undefined {
  const mode = modeOf(text);
  if (mode === undefined) return undefined;
  return mode | ((mode & 0o444) >> 2) | ((mode & 0o222) >> 1) | (/^\d/.test(text) ? 0o100 : 0);
}
