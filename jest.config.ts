/** @jest-config-loader esbuild-register */
import type { Config } from 'jest';

const config: Config = {
  roots: ['src', 'integration-tests'],
  testMatch: ['**/*.test.ts'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2022' } }] },
  transformIgnorePatterns: ['/node_modules/', '/dist/'],
  globalSetup: './integration-tests/support/machine.ts',
  reporters: ['default', './integration-tests/support/skips-reporter.js'],
  testTimeout: 180_000,
};

export default config;
