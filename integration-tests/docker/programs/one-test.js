// A whole test as a program. Once it has passed, it prints the ids of its container and its process.
// With the argument `hold` it then waits for its input to end, and never disposes of its cluster.
const { DockerTestCluster, GetFile, PutFile, SingleFileOutputValidator } = require('nifi-testkit');

module.exports = async function main(hold) {
  const content = `test ${process.pid}`;
  const cluster = new DockerTestCluster(new SingleFileOutputValidator(content), { engine: 'embedded' });
  await cluster.putTestData(content);
  const flow = await cluster.deployFlow(GetFile('/tmp/input').to(PutFile('/tmp/output')), {
    name: 'same',
    placement: process.env.PLACEMENT,
  });
  await cluster.assertOutput({ timeoutMs: 60_000 });
  process.stdout.write(`${JSON.stringify({ container: await flow.containerId(), pid: process.pid })}\n`);
  if (hold) await hold();
  else await cluster.dispose();
};

if (require.main === module) {
  const untilInputEnds = () => new Promise((resolve) => process.stdin.on('end', resolve).resume());
  module.exports(process.argv[2] === 'hold' && untilInputEnds).then(
    () => process.argv[2] === 'end-run' && require('nifi-testkit').endRun(),
    (error) => {
      console.error(`${error.code}: ${error.message}`);
      process.exitCode = 1;
    },
  );
}
