import {
  DockerTestCluster,
  GetFile,
  LogAttribute,
  MultiFileOutputValidator,
  NoOutputValidator,
  PutFile,
  SingleFileOutputValidator,
  type Deployment,
  type EngineName,
} from 'nifi-testkit';

/** A test whose verdict is known. `content` is unique to it, so output from any other test makes it wrong. */
interface Scenario {
  readonly name: string;
  /** What its failure must say. Absent if it must pass. */
  readonly failure?: RegExp;
  run(cluster: DockerTestCluster, flow: Deployment, content: string): Promise<void>;
}

const PATIENT = { timeoutMs: 120_000 };
const BRIEF = { timeoutMs: 500 };

async function passOne(cluster: DockerTestCluster, content: string): Promise<void> {
  await cluster.putTestData(content, { name: 'first' });
  await cluster.assertOutput(new SingleFileOutputValidator(content), PATIENT);
}

const SCENARIOS: readonly Scenario[] = [
  { name: 'one file', run: (cluster, _, content) => passOne(cluster, content) },
  { name: 'no input', run: (cluster) => cluster.assertOutput(new NoOutputValidator(), PATIENT) },
  {
    name: 'twenty files',
    async run(cluster, _, content) {
      const contents = Array.from({ length: 20 }, (_each, index) => `${content} ${index}`);
      await Promise.all(contents.map((each) => cluster.putTestData(each)));
      await cluster.assertOutput(new MultiFileOutputValidator(contents), PATIENT);
    },
  },
  {
    name: 'a late second file',
    failure: /^BRIEF /,
    async run(cluster, _, content) {
      await passOne(cluster, content);
      await cluster.putTestData('late');
      await briefly(cluster.assertOutput(new SingleFileOutputValidator(content), BRIEF));
    },
  },
  {
    name: 'output where none is expected',
    failure: /^BRIEF /,
    async run(cluster, _, content) {
      await cluster.putTestData(content);
      await briefly(cluster.assertOutput(new NoOutputValidator(), BRIEF));
    },
  },
  {
    name: 'a lost file',
    failure: /1 FlowFile lost on "failure" of PutFile/,
    async run(cluster, _, content) {
      await passOne(cluster, content);
      await cluster.putTestData('lost', { name: 'first' });
      await cluster.assertOutput(new SingleFileOutputValidator(content), PATIENT);
    },
  },
  { name: 'one file again', run: (cluster, _, content) => passOne(cluster, content) },
];

const KILLED: Scenario = {
  name: 'a killed engine',
  failure: /exited with code 137/,
  async run(cluster, flow, content) {
    await passOne(cluster, content);
    await flow.kill();
    await cluster.assertOutput(new SingleFileOutputValidator(content), PATIENT);
  },
};

/** Marks the failure of a check that was meant to run out of time, to tell it from that of an earlier step. */
function briefly(check: Promise<void>): Promise<void> {
  return check.catch((error: Error & { code?: string }) => {
    throw error.code === 'CHECK_FAILED' ? new Error(`BRIEF ${error.message}`) : error;
  });
}

export interface Outcome {
  readonly container?: string;
  /** Set if the verdict was not the known one. */
  readonly wrong?: string;
}

export async function runTest(index: number, engines: readonly EngineName[]): Promise<Outcome> {
  // A killed NiFi costs a boot, which would soon be all that the run does.
  const [scenario, engine] =
    index % 50 === 49
      ? [KILLED, 'embedded' as const]
      : [SCENARIOS[index % SCENARIOS.length]!, engines[index % engines.length]!];
  const cluster = new DockerTestCluster(undefined, { engine });
  let container: string | undefined;
  let failure: string | undefined;
  try {
    const copy = GetFile('/tmp/input').to(LogAttribute()).to(PutFile('/tmp/output'));
    const flow = await cluster.deployFlow(copy, { name: 'same' });
    container = await flow.containerId();
    await scenario.run(cluster, flow, `test ${index}`);
  } catch (error) {
    failure = (error as Error).message;
  }
  await cluster.dispose();
  const isRight = scenario.failure ? scenario.failure.test(failure ?? '') : failure === undefined;
  return { container, wrong: isRight ? undefined : `${index} (${scenario.name}, ${engine}): ${failure ?? 'passed'}` };
}
