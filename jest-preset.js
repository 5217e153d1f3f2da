const path = require('node:path');

const dist = path.join(__dirname, 'dist');
// On Windows, Jest turns a pattern's slashes into backslashes, and so any backslash that escapes no special character.
const distPattern = dist.replaceAll(path.sep, '/').replace(/[$()*+.?[\]^{|}]/g, '\\$&');

module.exports = {
  testEnvironment: path.join(dist, 'runners/jest/environment.js'),
  setupFilesAfterEnv: [path.join(dist, 'runners/jest/setup.js')],
  globalTeardown: path.join(dist, 'runners/jest/teardown.js'),
  dependencyExtractor: path.join(dist, 'runners/jest/dependencies.js'),
  // Jest's own, and then those of flows: watch mode sees no other files.
  moduleFileExtensions: 'js mjs cjs jsx ts mts cts tsx json node xml yml yaml gz'.split(' '),
  transform: {
    '\\.[cm]?tsx?$': [require.resolve('@swc/jest'), { jsc: { target: 'es2022' } }],
    '\\.[cm]?jsx?$': [
      require.resolve('@swc/jest'),
      { jsc: { target: 'es2022', parser: { syntax: 'ecmascript', jsx: true, explicitResourceManagement: true } } },
    ],
  },
  // The last is for a linked copy of this package, which lies outside node_modules.
  transformIgnorePatterns: ['/node_modules/', '\\.pnp\\.[^/]+$', `^${distPattern}/`],
  // A first test may pull NiFi's image. Every call of a cluster has a shorter deadline of its own.
  testTimeout: 15 * 60_000,
};
