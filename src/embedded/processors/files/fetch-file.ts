import { randomUUID } from 'node:crypto';
import { constants, copyFileSync, existsSync, mkdirSync, renameSync, statSync, unlinkSync } from 'node:fs';
import { posix } from 'node:path';
import { codeOf, messageOf } from '../../../common/errors';
import type { ComponentLog, ProcessContext } from '../../api/definition';
import { StandardValidators as is } from '../../api/standard-validators';
import { builtIn } from '../built-in';
import { fileUri } from './file-attributes';
import { routeToFailure } from '../routes';
import { beforeExtension, permits } from './walk';

const NOT_FOUND_LEVEL = 'Log level when file not found';
const DENIED_LEVEL = 'Log level when permission denied';
const DESTINATION = 'Move Destination Directory';

const properties = {
  'File to Fetch': { required: true, validators: [is.nonEmpty] },
  'Completion Strategy': { required: true },
  [DESTINATION]: { validators: [is.nonEmpty] },
  'Move Conflict Strategy': { required: true },
  [NOT_FOUND_LEVEL]: { required: true },
  [DENIED_LEVEL]: { required: true },
} as const;
type Context = ProcessContext<typeof properties>;

export const FetchFile = builtIn({
  name: 'org.apache.nifi.processors.standard.FetchFile',
  properties,
  validate: (context) =>
    context.property('Completion Strategy').value === 'Move File' && context.property(DESTINATION).value === undefined
      ? [{ subject: DESTINATION, explanation: 'is required when the Completion Strategy is Move File' }]
      : [],
  async onTrigger(context, session) {
    const flowFile = session.get();
    if (!flowFile) return;
    const path = context
      .property('File to Fetch')
      .evaluate(flowFile)
      .replace(/\/+/g, '/')
      .replace(/(?<=.)\/$/, '');
    const real = context.host.realPath(path);
    const obstacle = path === '' ? 'permission.denied' : obstacleAt(real);
    if (obstacle) {
      const level = context.property(obstacle === 'permission.denied' ? DENIED_LEVEL : NOT_FOUND_LEVEL).value;
      const message = `Routing ${String(flowFile)} to ${obstacle}: ${path} cannot be read`;
      if (level !== 'NONE') context.log[level.toLowerCase().replace('fatal', 'error') as keyof ComponentLog](message);
      if (obstacle !== 'failure') session.provenance.route(flowFile, obstacle);
      session.penalize(flowFile);
      return session.transfer(flowFile, obstacle);
    }
    const strategy = context.property('Completion Strategy').value;
    const destination = strategy === 'Move File' ? context.property(DESTINATION).evaluate(flowFile)! : undefined;
    const target = destination === undefined ? undefined : posix.join(destination, posix.basename(path));
    const problem = target === undefined ? undefined : prepareMove(context, target);
    if (problem !== undefined)
      return routeToFailure(context, session, flowFile, `${path} cannot be moved to ${target}: ${problem}`);
    try {
      await session.importFrom(flowFile, path);
    } catch (error) {
      session.penalize(flowFile);
      return routeToFailure(context, session, flowFile, `${path} cannot be read: ${reasonOf(error)}`);
    }
    session.provenance.fetch(flowFile, fileUri(path), `Replaced content of FlowFile with contents of ${fileUri(path)}`);
    session.transfer(flowFile, 'success');
    session.onCommit(() => {
      try {
        if (target !== undefined)
          move(real, context.host.realPath(target), context.property('Move Conflict Strategy').value);
        else if (strategy === 'Delete File') unlinkSync(real);
      } catch (error) {
        context.log.warn(`${path} was fetched, but "${strategy}" failed: ${reasonOf(error)}`);
      }
    });
  },
});

/** The message of a file error would show the real path, and not the flow's. */
function reasonOf(error: unknown): string {
  return codeOf(error) ?? messageOf(error);
}

/** The relationship for a file that is not there to be read. */
function obstacleAt(real: string): string | undefined {
  try {
    statSync(real);
  } catch (error) {
    return codeOf(error) === 'ENOENT' ? 'not.found' : 'failure';
  }
  return permits(real, constants.R_OK) ? undefined : 'permission.denied';
}

/** Makes the target's directory. Gives the reason if the move is bound to fail. */
function prepareMove(context: Context, target: string): string | undefined {
  const real = context.host.realPath(target);
  try {
    mkdirSync(posix.dirname(real), { recursive: true });
  } catch (error) {
    return reasonOf(error);
  }
  if (!permits(posix.dirname(real), constants.W_OK)) return 'the directory is not writable';
  return context.property('Move Conflict Strategy').value === 'Fail' && existsSync(real) ? 'it exists' : undefined;
}

function move(from: string, to: string, onConflict: string): void {
  const isTaken = existsSync(to);
  if (isTaken && onConflict === 'Keep Existing') return unlinkSync(from);
  const name =
    isTaken && onConflict === 'Rename' ? beforeExtension(posix.basename(to), `-${randomUUID()}`) : posix.basename(to);
  const target = posix.join(posix.dirname(to), name);
  if (statSync(from).dev === statSync(posix.dirname(to)).dev) return renameSync(from, target);
  copyFileSync(from, target);
  unlinkSync(from);
}
