import { TestkitError } from '../common/errors';
import { checkOptions, RECORD } from '../common/options';
import { findDaemon } from '../docker/daemon';
import { CAPABILITIES } from '../engines/capabilities';
import { leaseSandbox } from '../keeper/client/lease-sandbox';
import { isValidator, type OutputValidator } from '../validators/validator';
import {
  engineFromEnvironment,
  engineNamed,
  type DockerClusterOptions,
  type LocalClusterOptions,
} from './state/options';
import { keepWarmMsOf, swarmFromEnvironment } from './state/keeper-settings';
import { TestCluster } from './test-cluster';

/**
 * Runs each flow in a container, on real NiFi unless told otherwise.
 *
 * @example
 * await using cluster = new DockerTestCluster(new SingleFileOutputValidator('test'));
 * await cluster.putTestData('test');
 * await cluster.deployFlow(GetFile('/tmp/input').to(PutFile('/tmp/output')));
 * await cluster.assertOutput();
 */
export class DockerTestCluster extends TestCluster {
  constructor(validator?: OutputValidator, options?: DockerClusterOptions);
  constructor(options: DockerClusterOptions);
  constructor(first?: OutputValidator | DockerClusterOptions, second?: DockerClusterOptions) {
    const [validator, options] = validatorAndOptions(first, second);
    checkOptions('DockerTestCluster', options, [
      'engine',
      'image',
      'version',
      'isolation',
      'keepWarmMs',
      'docker',
      'swarm',
      'now',
      'timeZone',
    ]);
    const { image, version, isolation = 'reuse', swarm = swarmFromEnvironment() } = options;
    if (isolation !== 'reuse' && isolation !== 'fresh') {
      throw new TestkitError(
        'BAD_ARGUMENT',
        `The option "isolation" must be "reuse" or "fresh", not ${JSON.stringify(isolation)}.`,
      );
    }
    const engine = options.engine ? engineNamed(options.engine, 'The option "engine"') : engineFromEnvironment();
    const keepWarmMs = keepWarmMsOf(options.keepWarmMs);
    const { now, timeZone } = options;
    super(validator, { engine, image, version, isolation, swarm, now, timeZone, hasDocker: true }, async (events) =>
      leaseSandbox({ daemon: findDaemon(options.docker), isSwarm: swarm, likelyEngine: engine, keepWarmMs }, events),
    );
  }
}

/** The same with no Docker, on the embedded engine in this process. Paths, names and ports stay inside the cluster. */
export class LocalTestCluster extends TestCluster {
  constructor(validator?: OutputValidator, options?: LocalClusterOptions);
  constructor(options: LocalClusterOptions);
  constructor(first?: OutputValidator | LocalClusterOptions, second?: LocalClusterOptions) {
    const [validator, options] = validatorAndOptions(first, second);
    checkOptions('LocalTestCluster', options, ['engine', 'version', 'now', 'timeZone']);
    if (!CAPABILITIES[engineNamed(options.engine ?? 'embedded', 'The option "engine"')].runsInProcess)
      throw new TestkitError(
        'BAD_ARGUMENT',
        'LocalTestCluster runs only "embedded". For another engine, use DockerTestCluster.',
      );
    super(validator, { ...options, engine: 'embedded', hasDocker: false }, async (events) => {
      const { LocalSandbox } =
        require('../sandbox/local/local-sandbox') as typeof import('../sandbox/local/local-sandbox');
      const sandbox = new LocalSandbox(events);
      return { sandbox, close: () => void sandbox.release().catch(() => {}) };
    });
  }
}

/** Anything that is no plain record is taken for a validator, so that the error asks for one. */
function validatorAndOptions<Options extends object>(
  first: OutputValidator | Options | undefined,
  second: Options | undefined,
): [OutputValidator | undefined, Partial<Options>] {
  const areOptions = second === undefined && !isValidator(first) && RECORD.fits(first);
  return areOptions ? [undefined, first as Options] : [first as OutputValidator | undefined, second ?? {}];
}
