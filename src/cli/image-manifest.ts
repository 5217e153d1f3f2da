import { fromNifiManifest } from '../catalog/read-manifest';
import type { Manifest } from '../catalog/types';
import { DockerTestCluster } from '../cluster/clusters';
import { TestkitError } from '../common/errors';
import { FULL_BOOT } from '../engines/nifi/quick-boot';
import { Funnel } from '../flow/components';
import { SITE_TO_SITE_PORTS } from '../flow/site-to-site';

/** Boots a NiFi image and asks what it has installed. */
export async function readImageManifest(image: string): Promise<Manifest> {
  await using cluster = new DockerTestCluster(undefined, { engine: 'nifi', image });
  const { name } = await cluster.deployFlow(Funnel(), { env: FULL_BOOT });
  const response = await cluster.fetch(`http://${name}:${SITE_TO_SITE_PORTS.http}/nifi-api/flow/runtime-manifest`);
  if (response.ok) return fromNifiManifest(await response.json());
  throw new TestkitError('ENGINE_FAILED', `${image} answered ${response.status} when asked for its runtime manifest.`);
}
