import { DockerTestCluster, GetFile, type DockerClusterOptions } from 'nifi-testkit';

/** A check needs a flow. This one does nothing, and boots no NiFi. */
export async function clusterWithIdleFlow(options: DockerClusterOptions = {}) {
  const cluster = new DockerTestCluster({ engine: 'embedded', ...options });
  await cluster.deployFlow(GetFile('/tmp/input'));
  return cluster;
}
