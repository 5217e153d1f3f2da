import { listingLagMs, pickUpDelayMs, readsFiles, watchedFolder } from '../../catalog/file-processors';
import { propertyValue } from '../../catalog/property-history';
import { restMsOf } from '../../catalog/waiting';
import { INPUT } from '../../common/shared-paths';
import { isProcessor, type ProcessorNode } from '../../flow/graph';
import { BRIEF_REST_MS } from '../../flow/time';
import { parseDurationMs } from '../../flow/units';
import type { SandboxFiles } from '../../sandbox/files';
import type { ClusterTime } from './cluster-time';
import type { DeployedFlow } from './deployed-flow';

/** A file source that can leave a file unread for long, and the state of its folder. */
export interface FileWait {
  readonly deployed: DeployedFlow;
  readonly node: ProcessorNode;
  /** When the next file will be old enough. */
  readonly ripeAtMs: number | undefined;
  /** Files that are old enough have come or changed since its last poll. */
  readonly isOwed: boolean;
  notePoll(): void;
}

export function keyOf({ name }: DeployedFlow, componentId: string): string {
  return `${name} ${componentId}`;
}

/** The file sources whose waits the clock serves, with their folders. */
export function slowFileSources(deployed: DeployedFlow, time: ClusterTime): Map<ProcessorNode, string> {
  const { graph } = deployed.index;
  const sources = deployed.isTimed ? graph.components.filter(isProcessor).filter(readsFiles) : [];
  return new Map(
    sources.flatMap((node) => {
      const folder = watchedFolder(node, graph);
      if (node.disabled || !folder?.startsWith('/tmp/')) return [];
      const waitMs = restMsOf(node, graph) + pickUpDelayMs(node, graph) - listingLagMs(node);
      // What a flow writes has the real time, which may be the cluster's future until `times` has mended it.
      const mayBeAhead = !time.isReal && !`${folder}/`.startsWith(`${INPUT}/`);
      return waitMs > BRIEF_REST_MS || node.schedule?.strategy === 'cron' || mayBeAhead ? [[node, folder]] : [];
    }),
  );
}

export async function fileWaits(
  deployments: readonly DeployedFlow[],
  files: SandboxFiles,
  time: ClusterTime,
): Promise<FileWait[]> {
  const waitOf = async (deployed: DeployedFlow, node: ProcessorNode, folder: string): Promise<FileWait> => {
    const ageMs = parseDurationMs(propertyValue(node, deployed.index.graph, 'Minimum File Age')) ?? 0;
    const entries = await files.times(folder, time.nowMs);
    const nowMs = time.nowMs + 1;
    const delayMs = ageMs + (deployed.capabilities.holdsBackNewFiles ? listingLagMs(node) : 0);
    const ripeAt = (modifiedMs: number): number => modifiedMs + delayMs;
    const ripe = entries.filter(({ modifiedMs }) => ripeAt(modifiedMs) <= nowMs);
    const nextMs = entries.reduce(
      (least, { modifiedMs }) => (ripeAt(modifiedMs) > nowMs ? Math.min(least, ripeAt(modifiedMs)) : least),
      Infinity,
    );
    const [key, listing] = [keyOf(deployed, node.id), JSON.stringify(ripe)];
    return {
      deployed,
      node,
      ripeAtMs: nextMs === Infinity ? undefined : nextMs + 1,
      get isOwed() {
        return ripe.length > 0 && time.polledFiles.get(key) !== listing;
      },
      notePoll: () => void time.polledFiles.set(key, listing),
    };
  };
  return Promise.all(
    deployments.flatMap((deployed) =>
      [...slowFileSources(deployed, time)].map(([node, folder]) => waitOf(deployed, node, folder)),
    ),
  );
}
