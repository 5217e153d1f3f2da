import { messageOf } from '../../common/errors';
import type { Docker } from '../../docker/docker';
import type { ContainerPlan, Progress } from '../../docker/types';
import type { EngineContainer, Primer } from '../../engines/driver';
import type { RunningContainer } from './running-container';

/** Starts a container for the length of `work`. */
export type WithContainer = (
  plan: ContainerPlan,
  work: (running: RunningContainer, container: EngineContainer) => Promise<void>,
) => Promise<void>;

/** Priming costs about three boots, which a CI machine that starts empty each time never wins back. */
function mayPrime(): boolean {
  const { NIFI_TESTKIT_PRIME, CI } = process.env;
  return NIFI_TESTKIT_PRIME ? NIFI_TESTKIT_PRIME === '1' : !CI;
}

/** The plan with the primed image in place of its own, where there is one or one can be made. */
export async function primed(
  plan: ContainerPlan,
  primer: Primer,
  docker: Docker,
  withContainer: WithContainer,
  progress: Progress,
): Promise<ContainerPlan> {
  if (process.env['NIFI_TESTKIT_PRIME'] === '0') return plan;
  const priming = primer.plan(plan.image);
  const make = async (image: string): Promise<boolean> => {
    if (!mayPrime()) return false;
    progress(`Saving what makes ${plan.image} boot faster, as ${image}. This happens once.`);
    try {
      await withContainer(priming, async (running, container) => {
        await running.untilReady('The engine', primer.run(container));
        await docker.commit(running.container, image);
      });
      return true;
    } catch (error) {
      // The boot that follows tells the test if the image itself is broken.
      progress(`Going on without it: ${messageOf(error).split('\n')[0]}`);
      return false;
    }
  };
  return { ...plan, image: await docker.derivedImage(plan.image, JSON.stringify(priming), make) };
}
