import { once } from 'node:events';
import { mkdtempSync, rmSync, watch, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { SingleFileOutputValidator } from 'nifi-testkit';
import { clusterOn, type Target } from './ours';
import { timed } from './samples';
import { WORKLOADS } from './workloads';

/** From a file's arrival in the output to the return of a check that was waiting, and the floor for that. */
export async function wakeTimes(target: Target): Promise<{ ours: number; floor: number }> {
  await using cluster = clusterOn(target);
  await cluster.deployFlow(WORKLOADS.simple.flows[0].flow);
  const staged = await cluster.putTestResource('result', 'test');
  const checking = cluster.assertOutput(new SingleFileOutputValidator('test'));
  await sleep(200);
  await cluster.renameFile(staged, '/tmp/output/result');
  const ours = await timed(() => checking);
  // `unreadInput` asks the engine for one snapshot, and the helper for one listing.
  return { ours, floor: (await bareWatch()) + (await timed(() => cluster.unreadInput())) };
}

async function bareWatch(): Promise<number> {
  const folder = mkdtempSync(join(tmpdir(), 'bench-'));
  const watcher = watch(folder);
  writeFileSync(join(folder, 'result'), 'test');
  const ms = await timed(() => once(watcher, 'change'));
  watcher.close();
  rmSync(folder, { recursive: true });
  return ms;
}
