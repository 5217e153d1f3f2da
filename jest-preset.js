const path = require('node:path');

const dist = path.join(__dirname, 'dist');

module.exports = {
  testEnvironment: path.join(dist, 'runners/jest/environment.js'),
  setupFilesAfterEnv: [path.join(dist, 'runners/jest/setup.js')],
  globalTeardown: path.join(dist, 'runners/jest/teardown.js'),
  transform: {
    '\\.[cm]?tsx?$': [require.resolve('@swc/jest'), { jsc: { target: 'es2022' } }],
    '\\.[cm]?jsx?$': [
      require.resolve('@swc/jest'),
      { jsc: { target: 'es2022', parser: { syntax: 'ecmascript', jsx: true, explicitResourceManagement: true } } },
    ],
  },
  // The second is for a linked copy of this package, which lies outside node_modules.
  transformIgnorePatterns: ['/node_modules/', `^${dist.replace(/\W/g, '\\$&')}`],
  // A first test may pull NiFi's image. Every call of a cluster has a shorter deadline of its own.
  testTimeout: 15 * 60_000,
};
