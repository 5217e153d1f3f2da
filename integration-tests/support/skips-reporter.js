/** Ends a run with every skip and its reason. Where `ALLOWED_SKIPS` is set, a skip that this pattern misses fails the run. */
module.exports = class SkipsReporter {
  #error;

  constructor({ testNamePattern }) {
    this.isNarrowed = Boolean(testNamePattern);
  }

  onRunComplete(_, { testResults, numPassedTests, numFailedTests, numRuntimeErrorTestSuites }) {
    if (this.isNarrowed) return;
    const skips = testResults.flatMap(({ testFilePath, testResults: tests }) =>
      tests
        .filter(({ status }) => status !== 'passed' && status !== 'failed')
        .map(({ fullName }) => `${require('node:path').relative('', testFilePath)}: ${fullName}`),
    );
    for (const skip of skips) console.log(`Skipped ${skip}`);
    const allowed = process.env.ALLOWED_SKIPS;
    const refused = allowed === undefined ? [] : skips.filter((skip) => !new RegExp(allowed).test(skip));
    if (refused.length > 0) {
      this.#error = new Error(`These skips are not allowed here:\n${refused.join('\n')}`);
      console.log(this.#error.message);
    }
    console.log(
      `${numPassedTests} passed, ${numFailedTests + numRuntimeErrorTestSuites + refused.length} failed, ${skips.length - refused.length} skipped`,
    );
  }

  getLastError() {
    return this.#error;
  }
};
