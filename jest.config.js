/** @type {import('jest').Config} */
module.exports = {
  preset: './jest-preset.js',
  roots: ['src', 'integration-tests'],
  testMatch: ['**/*.test.ts'],
  globalSetup: './integration-tests/support/machine.ts',
  runner: './integration-tests/support/runner.js',
  reporters: ['default', './integration-tests/support/skips-reporter.js'],
  testTimeout: 180_000,
  // Each worker boots engines of its own, and a boot takes a core.
  maxWorkers: 2,
};
