import { GetFile, InvokeHTTP, ListenHTTP, PutFile } from '../catalog/public';
import { DockerTestCluster } from '../cluster/clusters';
import { chooseVersion } from '../cluster/deploy/version';
import { engineFromEnvironment, engineNamed } from '../cluster/state/options';
import { TestkitError } from '../common/errors';
import { DRIVERS } from '../engines/drivers';
import type { EngineName, EngineSpec } from '../engines/engine';
import { Funnel } from '../flow/components';
import { INPUT, OUTPUT } from '../common/shared-paths';
import { imagesFor } from '../keeper/images';
import { connectDocker, prune as pruneDaemon } from '../keeper/client/maintenance';
import { counted } from '../common/text';
import { SingleFileOutputValidator } from '../validators/files';
import { say } from './flow-options';

/** What a flow in the DSL runs on in this project. */
function defaultSpec(engine: EngineName): EngineSpec {
  return { engine, ...chooseVersion(engine, {}, {}, { engine, hasDocker: true }) };
}

/** Prints the name of each image once the daemon has it, and primes NiFi's, also in CI. */
export async function images(names: readonly string[]): Promise<void> {
  const engines = names.length > 0 ? names.map((name) => engineNamed(name, 'The argument')) : [engineFromEnvironment()];
  const docker = await connectDocker();
  try {
    const source = imagesFor(docker, say);
    const needed = new Set([await source.runtime()]);
    for (const engine of engines) needed.add((await DRIVERS[engine]().plan(defaultSpec(engine), engine, source)).image);
    for (const image of needed) console.log(image);
  } finally {
    await docker.removeAll();
  }
  process.env['NIFI_TESTKIT_PRIME'] ??= '1';
  if (!engines.includes('nifi')) return;
  await using cluster = new DockerTestCluster(undefined, { engine: 'nifi' });
  await cluster.deployFlow(Funnel());
}

/** Ends with a real test in containers, since nothing less shows that they work. It pulls no engine. */
export async function doctor(): Promise<void> {
  console.log(`Node: ${process.version}, ${process.platform} ${process.arch}`);
  const docker = await connectDocker();
  const { podman, version, cpus, memoryMb } = docker.facts;
  console.log(
    `Daemon: ${podman ? 'Podman' : 'Docker'} ${version} at ${docker.address.url} (${docker.address.source}), ${cpus} CPUs, ${memoryMb} MB`,
  );

  const engine = engineFromEnvironment();
  const { image } = await DRIVERS[engine]().plan(defaultSpec(engine), engine, {
    ...imagesFor(docker, say),
    ensure: async () => {},
  });
  console.log(
    `Engine: ${engine}, from ${image}${(await docker.hasImage(image)) ? '' : ', which the first test or `nifi-testkit images` pulls'}`,
  );
  await docker.removeAll();
  const leftovers = await docker.leftovers();
  console.log(
    `Left by dead runs: ${leftovers.length === 0 ? 'nothing' : `${counted(leftovers.length, 'object')}, which the next run removes`}`,
  );

  await using cluster = new DockerTestCluster(new SingleFileOutputValidator('test'), { engine: 'embedded' });
  await cluster.putTestData('test');
  await cluster.deployFlow(ListenHTTP(8081).to(PutFile(OUTPUT)), { name: 'receiver' });
  const post = InvokeHTTP('http://receiver:8081/contentListener', { method: 'POST' });
  await cluster.deployFlow(GetFile(INPUT).to(post), { name: 'sender' });
  await cluster.assertOutput({ timeoutMs: 60_000 });
  console.log('Network: one container found another by its host name, and sent it a file');
  console.log('A test in containers, on the embedded engine: passed');
}

export async function prune(): Promise<void> {
  const { removed, problems } = await pruneDaemon();
  for (const { kind, name } of removed) console.log(`Removed the ${kind} ${name}`);
  if (problems.length > 0) throw new TestkitError('ENGINE_FAILED', problems.join('\n'));
  if (removed.length === 0) console.log('No dead run has left anything.');
}
