import { DockerTestCluster, loadFlow, NamedFilesOutputValidator } from 'nifi-testkit';

// A check waits 5 seconds by default, and site-to-site can take longer to connect.
const patient = { timeoutMs: 60_000 };

/** Deploys the centre under the host name in the edge's remote process group, and then the edge. */
async function start(cluster: DockerTestCluster) {
  await cluster.deployFlow(await loadFlow('centre.json'), { name: 'nifi.example.com', tls: true });
  const exported = await loadFlow('edge.json');
  // The embedded engine needs no image. For the real agent, write 'minifi-cpp'.
  return cluster.deployFlow(exported.withParameters({ site: 'leeds' }), { engine: 'embedded' });
}

test('the centre archives a normal reading, and raises an alarm for a warm one', async () => {
  await using cluster = new DockerTestCluster();
  await start(cluster);

  await cluster.putFile('/data/sensors/fridge-1.json', '{"celsius":4}');
  await cluster.putFile('/data/sensors/fridge-2.json', '{"celsius":11}');

  await cluster.assertOutput(
    new NamedFilesOutputValidator({
      'readings/leeds/fridge-1.json': '{"celsius":4}',
      'alarms/leeds/fridge-2.json': '{"celsius":11}',
    }),
    patient,
  );
});

test('the edge keeps a reading until its network is back', async () => {
  await using cluster = new DockerTestCluster();
  const edge = await start(cluster);

  await edge.disconnect();
  await cluster.putFile('/data/sensors/fridge-1.json', '{"celsius":4}');
  await edge.receive('Tag with site', { atLeast: 1 });
  expect(await cluster.readOutput()).toEqual([]);

  await edge.reconnect();
  await expect(cluster).toHaveOutput('{"celsius":4}', patient);
});
