import { dirname } from 'node:path';

/**
 * The Node environment of the Jest that is running, whatever its version. pnpm and Plug'n'Play give a package only to
 * those that declare it. jest-runner does, and it is what loads this file.
 */
const runner = Object.keys(require.cache).findLast((path) => /[\\/]jest-runner[\\/]build[\\/]/.test(path));

export const { TestEnvironment } = require(
  require.resolve('jest-environment-node', {
    paths: [dirname(runner ?? require.main?.filename ?? __filename), process.cwd()],
  }),
) as typeof import('jest-environment-node');
