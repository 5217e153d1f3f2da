import { createHash } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import Dockerode from 'dockerode';
import { GetFile, LogAttribute, PutFile, toFlowDefinition, toMinifiCppConfig, type FlowSource } from 'nifi-testkit';
import { extract, pack } from 'tar-stream';
import { GenericContainer, Network, Wait, type StartedNetwork, type StartedTestContainer } from 'testcontainers';
import { timed } from './samples';
import type { Input, Workload } from './workloads';

/** What a competent user writes with testcontainers: a new network and containers for each test, and a poll for the output. */

// Its reaper needs an image from a registry. Leaving it out only makes the baseline quicker.
process.env['TESTCONTAINERS_RYUK_DISABLED'] = 'true';

export const POLL_MS = 50;

export function nifiContainer(network: StartedNetwork, name: string): GenericContainer {
  return new GenericContainer(process.env['NIFI_TESTKIT_NIFI_IMAGE'] || 'nifi-testkit/nifi:2.3.0')
    .withNetwork(network)
    .withHostname(name)
    .withNetworkAliases(name)
    .withEnvironment({ NIFI_WEB_HTTP_HOST: '0.0.0.0' })
    .withExposedPorts(8080)
    .withWaitStrategy(Wait.forLogMessage('Started Application'))
    .withStartupTimeout(300_000);
}

export async function nifiBaseline({ flows }: Workload, inputs: readonly Input[]): Promise<void> {
  await using network = await new Network().start();
  const containers = await Promise.all(flows.map(({ name }) => nifiContainer(network, name).start()));
  try {
    await containers.at(-1)!.copyArchiveToContainer(archive(inputs), '/tmp');
    let portId: string | undefined;
    for (const [index, { flow }] of flows.entries()) portId = await deploy(containers[index]!, flow, portId);
    await expectOutput(containers[0]!, inputs);
  } finally {
    await Promise.all(containers.map((container) => container.stop()));
  }
}

/**
 * What NiFi itself takes to move files, with none of the kit's code. It has booted and has run the flow before, the files
 * are in its container already, its queues and provenance are in memory, and nothing reads or deletes its output.
 */
export async function nifiFloor({ flows }: Workload, inputs: readonly Input[]): Promise<number[]> {
  await using network = await new Network().start();
  const inMemory = `sed -i '/^nifi.\\(flowfile\\|provenance\\).repository.implementation=/d' conf/nifi.properties
    echo nifi.flowfile.repository.implementation=org.apache.nifi.controller.repository.VolatileFlowFileRepository >> conf/nifi.properties`;
  await using container = await nifiContainer(network, 'nifi')
    .withEntrypoint(['sh', '-c', `${inMemory}; exec ../scripts/start.sh`])
    .start();
  const shell = async (script: string): Promise<void> => {
    const { exitCode, output } = await container.exec(['sh', '-ec', `cd /tmp; ${script}`]);
    if (exitCode !== 0) throw new Error(output);
  };
  await shell('mkdir input output');
  await container.copyArchiveToContainer(archive(inputs), '/var/tmp');
  await deploy(container, flows[0]!.flow, undefined);
  const move = `mv -T staged input; until [ $(ls -U output | wc -l) = ${inputs.length} ]; do sleep 0.1; done`;
  const samples: number[] = [];
  for (let turn = 0; turn < 4; turn++) {
    await shell('find output -type f -delete; cp -r /var/tmp/input staged');
    samples.push(await timed(() => shell(move)));
  }
  return samples.slice(1);
}

/** The simple flow, with the agent's polling and repositories tuned by hand. */
export async function minifiBaseline(image: string, inputs: readonly Input[]): Promise<void> {
  const flow = GetFile('/tmp/input')
    .schedule({ period: '10 ms' })
    .configure({ yieldDuration: '10 ms' })
    .to(LogAttribute())
    .to(PutFile('/tmp/output'));
  const tuning = [
    'nifi.flowfile.repository.class.name=NoOpRepository',
    'nifi.content.repository.class.name=VolatileContentRepository',
    'nifi.bored.yield.duration=10 millis',
  ];
  await using network = await new Network().start();
  await using container = await new GenericContainer(image)
    .withNetwork(network)
    .withCommand(['./bin/minifi', ...tuning.flatMap((property) => ['-p', property])])
    .withCopyContentToContainer([
      { content: toMinifiCppConfig(flow), target: '/opt/minifi/minifi-current/conf/config.yml' },
    ])
    .withCopyArchivesToContainer([{ tar: archive(inputs), target: '/tmp' }])
    .withWaitStrategy(Wait.forLogMessage('MiNiFi started'))
    .start();
  await expectOutput(container, inputs);
}

/** The least that any harness pays for a container of its own. */
export async function bareContainer(): Promise<void> {
  const docker = new Dockerode();
  const network = await docker.createNetwork({ Name: `bench-${process.pid}`, Internal: true });
  const container = await docker.createContainer({
    Image: 'nifi-testkit/debian:bookworm',
    Cmd: ['sleep', '60'],
    HostConfig: { NetworkMode: network.id },
  });
  await container.start();
  await container.remove({ force: true });
  await network.remove();
}

function archive(inputs: readonly Input[]): Readable {
  const tar = pack();
  void (async () => {
    tar.entry({ name: 'input', type: 'directory', mode: 0o777 });
    for (const [index, input] of inputs.entries()) {
      await new Promise((done) =>
        Readable.from(input.content()).pipe(tar.entry({ name: `input/${index}`, size: input.size }, done) as never),
      );
    }
    tar.finalize();
  })();
  return Readable.from(tar);
}

/** Gives the id of the flow's public port, if it has one. */
export async function deploy(
  container: StartedTestContainer,
  flow: FlowSource,
  targetId?: string,
): Promise<string | undefined> {
  const call = async <T>(method: string, path: string, body?: object): Promise<T> => {
    const url = `http://${container.getHost()}:${container.getMappedPort(8080)}/nifi-api${path}`;
    const response = await fetch(url, {
      method,
      body: JSON.stringify(body),
      headers: { 'content-type': 'application/json' },
    });
    if (!response.ok) throw new Error(await response.text());
    return response.json() as Promise<T>;
  };
  const flowSnapshot = toFlowDefinition(flow);
  for (const port of flowSnapshot.flowContents.remoteProcessGroups.flatMap((group) => group.inputPorts))
    Object.assign(port, { targetId });
  const upload = {
    groupName: 'flow',
    positionDTO: { x: 0, y: 0 },
    revisionDTO: { clientId: 'bench', version: 0 },
    flowSnapshot,
  };
  const { id } = await call<{ id: string }>('POST', '/process-groups/root/process-groups/import', upload);
  if (flowSnapshot.flowContents.controllerServices.length > 0) {
    const path = `/flow/process-groups/${id}/controller-services`;
    type Services = { controllerServices: { component: { state: string } }[] };
    const isEnabled = async (): Promise<boolean> => {
      await call('PUT', path, { id, state: 'ENABLED' });
      return (await call<Services>('GET', path)).controllerServices.every((each) => each.component.state === 'ENABLED');
    };
    while (!(await isEnabled())) await sleep(POLL_MS);
  }
  await call('PUT', `/flow/process-groups/${id}`, { id, state: 'RUNNING' });
  if (targetId) await call('PUT', `/remote-process-groups/process-group/${id}/run-status`, { state: 'TRANSMITTING' });
  return (await call<{ inputPorts: { id: string }[] }>('GET', `/process-groups/${id}/input-ports`)).inputPorts[0]?.id;
}

async function expectOutput(container: StartedTestContainer, inputs: readonly Input[]): Promise<void> {
  const count = async (): Promise<number> =>
    Number((await container.exec(['sh', '-c', 'ls /tmp/output 2>/dev/null | wc -l'])).stdout);
  for (const deadline = Date.now() + 600_000; (await count()) < inputs.length; await sleep(POLL_MS)) {
    if (Date.now() > deadline) throw new Error('The baseline gave no output.');
  }
  const received = new Set<string>();
  for await (const entry of (await container.copyArchiveFromContainer('/tmp/output')).pipe(
    extract() as never,
  ) as ReturnType<typeof extract>) {
    const hash = createHash('sha256');
    if (entry.header.size! < 1024) received.add(String(await buffer(entry as AsyncIterable<Buffer>)));
    else for await (const chunk of entry) hash.update(chunk as Buffer);
    received.add(hash.digest('hex'));
  }
  const isThere = ({ expected }: Input): boolean =>
    received.has(typeof expected === 'string' ? expected : (expected as { sha256: string }).sha256);
  if (!inputs.every(isThere)) throw new Error('The baseline gave the wrong output.');
}
