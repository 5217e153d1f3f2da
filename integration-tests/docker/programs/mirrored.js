// Runs a command in a service whose image is on another registry than Docker Hub, and prints its output.
const { DockerTestCluster, endRun } = require('nifi-testkit');

async function main() {
  const cluster = new DockerTestCluster(undefined, { engine: 'embedded' });
  const command = ['sh', '-c', 'read line'];
  const service = await cluster.addService({ name: 'db', image: 'other.test/db:1', command });
  process.stdout.write((await service.exec(['sh', '-c', 'echo up'])).stdout);
  await cluster.dispose();
  await endRun();
}

void main();
