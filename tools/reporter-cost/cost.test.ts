import {
  DockerTestCluster,
  GetFile,
  LocalTestCluster,
  LogAttribute,
  PutFile,
  SingleFileOutputValidator,
} from 'nifi-testkit';

const WARM_UP = 60;
const RUNS = Array.from({ length: WARM_UP + 100 }, (_, run) => run);

describe.each([LocalTestCluster, DockerTestCluster])('%p', (Cluster) => {
  // From one start to the next, so that what the environment does between tests counts too.
  const starts: number[] = [];

  test.each(RUNS)('%d', async () => {
    starts.push(performance.now());
    await using cluster = new Cluster(new SingleFileOutputValidator('test'));
    await cluster.putTestData('test');
    await cluster.deployFlow(GetFile('/tmp/input').to(LogAttribute()).to(PutFile('/tmp/output')));
    await cluster.assertOutput({ timeoutMs: 60_000 });
  });

  afterAll(() => {
    const times = starts.slice(WARM_UP).map((start, run) => start - starts[WARM_UP + run - 1]!);
    const median = times.sort((first, second) => first - second)[times.length / 2]!;
    process.stdout.write(`  ${Cluster.name}: ${median.toFixed(1)} ms\n`);
  });
});
