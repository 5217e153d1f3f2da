import { advice } from '../../../common/advice';
import { messageOf, TestkitError } from '../../../common/errors';
import { poll } from '../../../common/poll';
import { monotonicMs } from '../../../common/real-time';
import type { ClockSetting } from '../../../flow/time';
import type { AgentChannel } from '../agent/channel';

const JVM_START_MS = 60_000;

/** Without a setting, the JVM goes back to the real time and its own zone. */
export async function setClock(agent: AgentChannel, clock: ClockSetting | undefined, image: string): Promise<void> {
  try {
    await agent.ask('SetClock', clock ? Math.ceil(clock.nowMs) : '', clock?.timeZone ?? '');
  } catch (cause) {
    // Without the agent's clock, the JVM has been on the real time all along.
    if (!clock) return;
    throw new TestkitError(
      'UNSUPPORTED',
      `The cluster's clock could not be attached to the JVM of ${image}: ` +
        `${messageOf(cause)}\nTo run this image on real time, ${advice('useRealTime')}.`,
      { cause },
    );
  }
}

/** NiFi starts a saved flow by itself. The agent answers from the JVM's start, seconds before that. */
export async function setClockAtBoot(agent: AgentChannel, clock: ClockSetting, image: string): Promise<void> {
  const givenAt = monotonicMs();
  const isSet = (): Promise<boolean> =>
    setClock(agent, { ...clock, nowMs: clock.nowMs + monotonicMs() - givenAt }, image).then(
      () => true,
      () => false,
    );
  await poll(isSet, JVM_START_MS, () => "The agent in NiFi's JVM did not answer after the restart.");
  // The first call is slow, and leaves the clock behind by as much. New input would then have a time in NiFi's future.
  await isSet();
}
