import type { Docker } from '../../docker/docker';
import { DRIVERS } from '../../engines/drivers';
import type { EngineSpec } from '../../engines/engine';
import { imagesFor } from '../images';
import { EngineSupply } from './engine-supply';
import type { Pool } from './pool';
import type { Tenant } from './tenant';

/** Leaves a sandbox in the pool for the first test, with an engine booting. The spec is a guess, so it pulls no image. */
export async function prepareFirstSandbox(
  pool: Pool,
  docker: Docker,
  tenant: Tenant,
  spec: EngineSpec | undefined,
): Promise<void> {
  const hasImage = async (wanted: EngineSpec): Promise<boolean> => {
    const images = { ...imagesFor(docker, tenant.progress), ensure: async () => {} };
    return docker.hasImage((await DRIVERS[wanted.engine]().plan(wanted, wanted.engine, images)).image);
  };
  const [sandbox, canBoot] = await Promise.all([
    pool.take(spec?.engine ?? 'embedded', tenant),
    spec && hasImage(spec).catch(() => false),
  ]);
  if (spec && canBoot) new EngineSupply(pool, sandbox, tenant).bootAhead(spec);
  pool.giveBack(sandbox);
}
