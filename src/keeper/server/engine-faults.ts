import { withDeadline } from '../../common/deadline';
import type { DockerSandbox, WarmEngine } from './docker-sandbox';
import type { FaultHooks } from './faults';
import type { LeasedEngine } from './leased-engine';

const PERSIST_TIMEOUT_MS = 20_000;

/** Keeps an engine's evidence, and the keeper's line to it, across the faults of its container. */
export function engineFaultHooks(
  name: string,
  sandbox: DockerSandbox,
  { running, engine, container, spec }: WarmEngine,
  leased: LeasedEngine,
): FaultHooks {
  return {
    async beforeEnd(state) {
      // An engine that has hung must still be stopped, so a time-out here is ignored.
      await withDeadline(engine.persist?.() ?? Promise.resolve(), PERSIST_TIMEOUT_MS, '').catch(() => {});
      const queued = await leased.freeze(state, { dropsQueues: !spec.durable });
      return spec.durable ? 0 : queued;
    },
    afterEnd: async () => container.closeSockets(),
    async afterStart() {
      await running.untilReady(`"${name}"`, engine.resume(container, leased.clock));
      await leased.thawAfterRestart({ keptCounts: spec.durable === true, keptAll: engine.keepsEvidence });
    },
    beforePause: () => leased.freeze('paused'),
    afterUnpause: () => leased.thaw(),
    // The helper keeps a separate network to the engine, so that checks still see what the flow does.
    async beforeDisconnect() {
      if (container.address !== running.container.address) return;
      const address = await sandbox.openControlNetwork(running);
      await leased.freeze('being disconnected');
      container.address = address;
      container.closeSockets();
      await engine.redial?.();
      leased.thaw();
    },
  };
}
