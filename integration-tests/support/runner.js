const { default: TestRunner } = require('jest-runner');

/** Chromium drops its open requests whenever the machine gains or loses an address, as it does with each container. */
const RUNS_ALONE = /[\\/](open|hold)\.test\.ts$/;

module.exports = class extends TestRunner {
  async runTests(tests, watcher, options) {
    const alone = tests.filter(({ path }) => RUNS_ALONE.test(path));
    const batches = [tests.filter((test) => !alone.includes(test)), ...alone.map((test) => [test])];
    for (const batch of batches) if (batch.length > 0) await super.runTests(batch, watcher, options);
  }
};
