import { readFileSync } from 'node:fs';
import { keepWarmMsOf, swarmFromEnvironment } from '../cluster/state/keeper-settings';

/** A file that names any of these may run on another keeper or engine than the default one. */
const OTHER_KEEPER = /\b(docker|swarm|keepWarmMs)\s*[:,}]|process\.env\b/;
const OTHER_ENGINE = /\b(engine|image|version|env|engineProperties|volumes|durable|tls)\s*[:,}]/;

/** What a test file's text shows that it will need: nothing that can be known, a sandbox, or the default engine too. */
export function needsOf(source: string, isVersionSet: boolean): 'sandbox' | 'engine' | undefined {
  if (!/new\s+DockerTestCluster\s*\(/.test(source) || OTHER_KEEPER.test(source)) return undefined;
  // An export runs on the NiFi that exported it, unless the project says otherwise.
  return OTHER_ENGINE.test(source) || (/\bloadFlow\b/.test(source) && !isVersionSet) ? 'sandbox' : 'engine';
}

/** Begins what a test file will need while the runner compiles it. An error is left for the test to meet and explain. */
export function bootEarly(path: string): void {
  const begin = async (): Promise<void> => {
    const source = readFileSync(path, 'utf8');
    if (needsOf(source, true) === undefined || swarmFromEnvironment()) return;
    const { chooseVersion } = require('../cluster/deploy/version') as typeof import('../cluster/deploy/version');
    const options = require('../cluster/state/options') as typeof import('../cluster/state/options');
    const { projectNifiVersion } = require('../cluster/state/project') as typeof import('../cluster/state/project');
    const { findDaemon } = require('../docker/daemon') as typeof import('../docker/daemon');
    const { prepareSandbox } =
      require('../keeper/client/lease-sandbox') as typeof import('../keeper/client/lease-sandbox');
    const engine = options.engineFromEnvironment();
    const { image, version } = chooseVersion(engine, {}, {}, { engine, hasDocker: true });
    const boots = needsOf(source, (image ?? projectNifiVersion()) !== undefined) === 'engine';
    const request = { daemon: findDaemon(), isSwarm: false, likelyEngine: engine, keepWarmMs: keepWarmMsOf() };
    await prepareSandbox(request, boots ? { engine, image, version } : undefined);
  };
  begin().catch(() => {});
}
