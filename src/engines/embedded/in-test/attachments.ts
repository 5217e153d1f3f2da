import type { Plugin } from 'esbuild';
import { messageOf, TestkitError } from '../../../common/errors';
import { extensionsOf } from '../../../flow/extensions';
import type { FlowGraph } from '../../../flow/graph';
import { invalidFlow } from '../../../flow/problems';
import type { Attachment } from '../../engine';

/** The bundle calls this with a module's path, to get what that module imports from the package. */
export const KIT_FUNCTION = '__nifiTestkitFor';
export const MOVE_IT =
  'To run in a container, a definition has to be made at the top level of a module of its own, which the test imports.';

const TEST_FILE = /[.-](test|spec)\.[cm]?[jt]sx?$/;

const kitPlugin: Plugin = {
  name: 'nifi-testkit',
  setup(build) {
    build.onResolve({ filter: /^nifi-testkit$/ }, ({ importer }) => ({ path: importer, namespace: 'kit' }));
    build.onLoad({ filter: /./, namespace: 'kit' }, ({ path }) => ({
      contents: `module.exports = ${KIT_FUNCTION}(${JSON.stringify(path)});`,
    }));
    build.onResolve({ filter: /^(node:test|vitest|@jest\/globals)$/ }, ({ path }) => ({
      errors: [{ text: `it imports ${path}. ${MOVE_IT}` }],
    }));
  },
};

/** The code of a flow's TypeScript components, with their imports, for an embedded engine in a container. */
export async function attachmentsFor(graph: FlowGraph): Promise<Attachment[]> {
  const custom = extensionsOf(graph).flatMap(({ name, implementation }) =>
    implementation ? [{ name, ...implementation }] : [],
  );
  if (custom.length === 0) return [];
  const problems = custom
    .filter(({ module }) => TEST_FILE.test(module))
    .map(({ name, module }) => ({ component: name, explanation: `is defined in the test file ${module}. ${MOVE_IT}` }));
  if (problems.length > 0) throw invalidFlow(problems);

  const modules = [...new Set(custom.map(({ module }) => module))];
  const name = modules.join(', ');
  const { build } = require('esbuild') as typeof import('esbuild');
  try {
    const { outputFiles } = await build({
      stdin: {
        contents: modules.map((path) => `require(${JSON.stringify(path)});`).join('\n'),
        resolveDir: process.cwd(),
      },
      bundle: true,
      write: false,
      platform: 'node',
      target: 'node20',
      logLevel: 'silent',
      define: { 'import.meta.url': '"file:///module.js"' },
      plugins: [kitPlugin],
    });
    return [{ kind: 'module', name, content: Buffer.from(outputFiles[0]!.text) }];
  } catch (cause) {
    throw new TestkitError('INVALID_FLOW', `${name} cannot be bundled for a container: ${messageOf(cause)}`, { cause });
  }
}
