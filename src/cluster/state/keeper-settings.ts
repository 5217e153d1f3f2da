import { milliseconds } from './options';

/** The settings that choose a cluster's keeper. */

export function swarmFromEnvironment(): boolean {
  return /^(1|true)$/i.test(process.env.NIFI_TESTKIT_SWARM ?? '');
}

export function keepWarmMsOf(given?: number): number | undefined {
  const ms = given ?? Number(process.env.NIFI_TESTKIT_KEEP_WARM_MS || 0);
  return milliseconds(ms, 'keepWarmMs (NIFI_TESTKIT_KEEP_WARM_MS)') || undefined;
}
