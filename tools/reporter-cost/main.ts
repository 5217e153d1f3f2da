// Prints the median time of a passing test without the preset's environment, with it, and with the reporter.
import { execFileSync } from 'node:child_process';
import type { Config } from 'jest';

const reporter = require.resolve('nifi-testkit/reporter');
// One NiFi serves every setup, and keeps getting faster for a while.
process.env.NIFI_TESTKIT_KEEP_WARM_MS = '20000';
const SETUPS: Readonly<Record<string, Config>> = {
  'warm-up': {},
  'plain Node environment': { testEnvironment: 'node' },
  preset: {},
  reporter: { reporters: [reporter] },
  "reporter, paths: 'all'": { reporters: [[reporter, { paths: 'all' }]] },
};

for (const [name, setup] of Object.entries(SETUPS)) {
  const config = { preset: './jest-preset.js', roots: [__dirname], testMatch: ['**/*.test.ts'], ...setup };
  const jest = [require.resolve('jest/bin/jest'), '--runInBand', '--config', JSON.stringify(config)];
  process.stdout.write(`${name}\n${execFileSync(process.execPath, jest, { stdio: 'pipe', encoding: 'utf8' })}`);
}
