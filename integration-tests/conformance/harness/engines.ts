import { DockerTestCluster, LocalTestCluster, type ClockOptions, type TestCluster } from 'nifi-testkit';
import { compareVersions, nearestRelease, type NifiRelease } from '../../../src/catalog/releases';

/** The release of the NiFi that the suite runs against, by the tag of its image. The embedded engine follows it. */
export const NIFI_VERSION = nearestRelease(process.env['NIFI_TESTKIT_NIFI_IMAGE']?.split(':').at(-1));

export const isSince = (release: NifiRelease) => compareVersions(NIFI_VERSION, release) >= 0;

export async function onBoth<T>(run: (cluster: TestCluster) => Promise<T>, clock: ClockOptions = {}) {
  const on = async (made: TestCluster) => {
    await using cluster = made;
    return await run(cluster);
  };
  return {
    embedded: await on(new LocalTestCluster({ ...clock, version: NIFI_VERSION })),
    nifi: await on(new DockerTestCluster({ ...clock, engine: 'nifi' })),
  };
}
