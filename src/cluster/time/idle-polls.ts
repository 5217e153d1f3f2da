import { pollingMs, readsFiles, watchedFolder } from '../../catalog/file-processors';
import { restMsOf } from '../../catalog/waiting';
import { isShared } from '../../common/shared-paths';
import { isProcessor } from '../../flow/graph';
import { BRIEF_REST_MS } from '../../flow/time';
import type { SandboxFiles } from '../../sandbox/files';
import type { Stop } from './stops';

/**
 * The moment to jump to, at the latest `untilMs`. A source that polls an empty folder finds nothing until something else
 * happens, so the clock goes to its last poll before that. Stopping at each would make a GetFile that runs every second
 * cost 3,600 stops in an hour. `stops` are in the order of their times.
 */
export async function nextMoment(stops: readonly Stop[], untilMs: number, files: SandboxFiles): Promise<number> {
  const polls: { readonly atMs: number; readonly periodMs: number }[] = [];
  let endMs = untilMs;
  for (const stop of stops.filter(({ atMs }) => atMs < untilMs)) {
    const periodMs = await idlePeriodOf(stop, files);
    // All but one of the sources poll out of step after the jump, which only those with a brief period may.
    if (periodMs === 0 || (periodMs > BRIEF_REST_MS && polls.length > 0)) {
      endMs = stop.atMs;
      break;
    }
    polls.push({ atMs: stop.atMs, periodMs });
  }
  const lastPolls = polls.map(({ atMs, periodMs }) => atMs + Math.floor((endMs - atMs) / periodMs) * periodMs);
  return Math.min(endMs, ...lastPolls);
}

/** The period of a file source on a timer whose folder is empty. Zero for any other stop. */
async function idlePeriodOf({ deployed, componentId, reason }: Stop, files: SandboxFiles): Promise<number> {
  const { graph, components } = deployed.index;
  const node = components.get(componentId)!;
  if (reason !== 'schedule' || !isProcessor(node) || !readsFiles(node) || node.schedule?.strategy !== 'timer') return 0;
  const folder = watchedFolder(node, graph);
  if (folder === undefined || !isShared(folder) || pollingMs(node, graph) > 0) return 0;
  return (await files.names(folder)).length === 0 ? restMsOf({ ...node, yieldDuration: undefined }, graph) : 0;
}
