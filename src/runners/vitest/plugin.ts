import { join } from 'node:path';
import type { Plugin } from 'vitest/config' with { 'resolution-mode': 'import' };
import type { Reporter } from 'vitest/node' with { 'resolution-mode': 'import' };
import { endRun } from '../../keeper/client/maintenance';
import type { ReporterOptions } from '../reporter-options';
import { RunReport } from '../run-report';
import { flowsNamedIn } from '../named-flows';

/** A first test may pull NiFi's image. Every call of a cluster has a shorter deadline of its own. */
const TIMEOUT_MS = 15 * 60_000;
const NAME = 'nifi-testkit';

/**
 * The plugin for Vitest 4.1 and later: matchers, explained failures, the report, coverage and clean-up.
 *
 * @example
 * import { flowTests } from 'nifi-testkit/vitest';
 * export default { plugins: [flowTests({ threshold: { processors: 100 } })] };
 */
export function flowTests(options: ReporterOptions = {}): { name: string } {
  const report = new RunReport(options);
  const plugin: Plugin = {
    name: NAME,
    // Watch mode then reruns a test when its flow file changes.
    transform(code, id) {
      if (id.includes('/node_modules/') || !/\.[cm]?[jt]sx?$/.test(id)) return;
      for (const flow of flowsNamedIn(code, id, process.cwd())) this.addWatchFile(flow);
    },
    config: ({ test }) => ({
      test: { testTimeout: test?.testTimeout ?? TIMEOUT_MS, hookTimeout: test?.hookTimeout ?? TIMEOUT_MS },
    }),
    configureVitest({ vitest, project }) {
      // The first setup file's hooks enclose all others.
      project.config.setupFiles.unshift(join(__dirname, 'setup.mjs'));
      project.config.env = { ...project.config.env, NIFI_TESTKIT_ROOT: vitest.config.root };
      const reporter: Reporter & { name: string } = {
        name: NAME,
        onTestRunStart: () => report.start(),
        async onTestRunEnd() {
          const { summary, shortfalls } = report.finish(vitest.config.root);
          process.stderr.write(summary);
          if (shortfalls.length > 0) process.exitCode = 1;
          if (!vitest.config.watch) await endRun();
        },
      };
      // Several projects of one run share one report.
      const { reporters } = vitest.config;
      if (!reporters.some((each) => 'name' in each && each.name === NAME)) reporters.push(reporter);
    },
  };
  return plugin;
}
