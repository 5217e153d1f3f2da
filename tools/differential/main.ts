import { parseArgs } from 'node:util';
import { endRun } from 'nifi-testkit';
import type { Engine } from './harness';
import { runDifferential } from './run';

/** `npm run differential -- [--flows 1000] [--first 1] [--engines nifi,embedded]` */

const { values } = parseArgs({
  options: {
    flows: { type: 'string', default: '1000' },
    first: { type: 'string', default: '1' },
    engines: { type: 'string', default: 'nifi,embedded' },
  },
});

async function main(): Promise<void> {
  const seeds = Array.from({ length: Number(values.flows) }, (_, index) => Number(values.first) + index);
  const { wrongs, counts } = await runDifferential(seeds, values.engines.split(',') as Engine[], console.log);
  await endRun();
  for (const name of Object.keys(counts).sort()) console.log(`${String(counts[name]).padStart(6)}  ${name}`);
  process.exitCode = wrongs.length > 0 ? 1 : 0;
}

void main();
