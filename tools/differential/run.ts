import { generate } from './generate';
import { compare, type Engine } from './harness';
import { truthsOf } from './oracle';
import { PlainNifi } from './plain-nifi';

/** NiFi's status counts the last five minutes, so a batch must be done well within them. */
const BATCH = 40;

export interface Totals {
  readonly wrongs: string[];
  /** How many flows had each verdict, feature and planted fault. */
  readonly counts: Record<string, number>;
}

/** Runs the flows of these seeds on a plain NiFi, and through the kit on each engine. */
export async function runDifferential(
  seeds: readonly number[],
  engines: readonly Engine[],
  progress: (line: string) => void = () => {},
): Promise<Totals> {
  const totals: Totals = { wrongs: [], counts: {} };
  const count = (name: string): void => void (totals.counts[name] = (totals.counts[name] ?? 0) + 1);
  await using nifi = new PlainNifi();
  await nifi.ready();
  for (let done = 0; done < seeds.length; done += BATCH) {
    const batch = seeds.slice(done, done + BATCH);
    const drafts = batch.map(generate);
    const truths = await truthsOf(nifi, drafts);
    for (const { features } of drafts) features.forEach(count);
    for (const { result } of truths) count(!result.isValid ? 'invalid' : result.losesData ? 'losing' : 'sound');
    const compareAll = async (engine: Engine): Promise<void> => {
      for (const [index, seed] of batch.entries()) {
        const { wrong, fault, isDeclined } = await compare(seed, truths[index]!, engine);
        if (isDeclined) count(`declined by ${engine}`);
        if (fault) count(`fault on ${engine}: ${fault}`);
        if (!wrong) continue;
        totals.wrongs.push(wrong);
        progress(wrong);
      }
    };
    await Promise.all(engines.map(compareAll));
    progress(`${done + batch.length} flows, ${totals.wrongs.length} wrong`);
  }
  return totals;
}
