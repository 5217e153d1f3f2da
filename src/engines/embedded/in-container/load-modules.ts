import { compileFunction } from 'node:vm';
import { definersIn } from '../../../embedded/api/define';
import { DEFINITIONS } from '../../../embedded/api/registry';
import * as runtime from '../../../embedded/public';
import * as catalog from '../../../catalog/public';
import { messageOf, TestkitError } from '../../../common/errors';
import { extensionsOf } from '../../../flow/extensions';
import { invalidFlow } from '../../../flow/problems';
import * as flow from '../../../flow/public';
import type { LoadRequest } from '../../engine';
import { KIT_FUNCTION, MOVE_IT } from '../in-test/attachments';

/** What a module in the container gets when it imports the package. */
function kitFor(module: string): object {
  return { ...flow, ...catalog, ...runtime, TestkitError, ...definersIn(module) };
}

/** Runs the bundles that a flow brought along, which registers the definitions in them. */
export function loadModules({ graph, attachments }: LoadRequest): void {
  for (const { name, content } of attachments.filter(({ kind }) => kind === 'module')) {
    try {
      const run = compileFunction(Buffer.from(content).toString(), [
        KIT_FUNCTION,
        'require',
        '__filename',
        '__dirname',
      ]);
      run(kitFor, require, __filename, __dirname);
    } catch (cause) {
      throw new TestkitError('INVALID_FLOW', `${name} failed to load in the container: ${messageOf(cause)}`, { cause });
    }
  }
  const missing = extensionsOf(graph).filter(
    ({ implementation }) => implementation && !DEFINITIONS.find(implementation),
  );
  const problems = missing.map(({ name, implementation }) => ({
    component: name,
    explanation: `loading ${implementation!.module} does not define it. ${MOVE_IT}`,
  }));
  if (problems.length > 0) throw invalidFlow(problems);
}
