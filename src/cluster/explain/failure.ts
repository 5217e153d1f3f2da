import { pathOf, readsFiles, selectionOf, writesFiles } from '../../catalog/file-processors';
import { isProcessor } from '../../flow/graph';
import type { LogLine } from '../../flow/runtime';
import type { Mismatch } from '../../validators/validator';
import type { StrayError } from '../check/errors';
import { fileOfUri, unreadFiles } from '../check/unread';
import { unservedIn } from '../deploy/systems';
import { idleProcessors } from './idle';
import type { Shortfall } from '../check/check';
import { describeDifference } from './difference';
import { gist, isWarning } from './log-digest';
import { foldersOf } from '../state/flow-folders';
import type { DeployedFlow } from '../state/deployed-flow';
import { isLoss, type FlowFileEnd } from '../state/observation';
import { ifAvailable, type DeploymentRecord } from './record';
import type { OpenSandbox, ClusterState } from '../state/cluster-state';
import { describeSkipped } from '../time/describe';
import { propertyValue } from '../../catalog/property-history';

/** With no provenance, names come with the content, which is fetched only for a few FlowFiles. */
const MAX_FETCHED = 5;

/** A place at which FlowFiles stay or came to an end, with the FlowFiles that are known. */
export interface TracedEnd extends FlowFileEnd {
  /** The component wrote a file where no check looks. */
  readonly isAstray?: boolean;
  /** Those that the engine could tell of. `sentTo` is the path or address that the component wrote one to. */
  readonly flowFiles: readonly { readonly attributes: Readonly<Record<string, string>>; readonly sentTo?: string }[];
}

/** All that is known of a failed check, as plain data with secrets masked. It is the `details` of `CHECK_FAILED`. */
export interface CheckFailure {
  /** The call that failed, such as `checkOutput`. */
  readonly call: string;
  /** How long the check was allowed to wait. */
  readonly timeoutMs: number;
  /** A sentence that says why the check failed, where the reason is not wrong output alone. */
  readonly cause?: string;
  /** The time that the cluster's checks have skipped, and for what. */
  readonly skipped?: string;
  /** What was expected, and what was received. */
  readonly mismatch?: Mismatch;
  /** Where the contents first differ. */
  readonly difference?: string;
  /** Each place at which FlowFiles stay or came to an end. */
  readonly ends: readonly TracedEnd[];
  /** Errors that no failed FlowFile accounts for. */
  readonly errors: readonly StrayError[];
  /** The check ended before its time-out, because nothing more could come. */
  readonly isFinal?: boolean;
  /** The paths of the input files that no flow has read. */
  readonly unreadInputs: readonly string[];
  /** The unread input is the only thing that was wrong. */
  readonly failsOnUnread: boolean;
  /** The source whose settings leave the first unread input. */
  readonly unreadAt?: string;
  /** A sentence for each processor that is disabled, or whose cron has not fired. */
  readonly idle: readonly string[];
  /** Where the sources look for files. */
  readonly readers: readonly string[];
  /** Host names that a flow looked up, and that the cluster does not have. */
  readonly unknownHosts: readonly string[];
  /** The host names that the cluster has. */
  readonly hosts: readonly string[];
  /** A sentence for each component that needs a system, such as a database, which the cluster has not given it. */
  readonly unserved: readonly string[];
  /** A sentence for each export that ran on an older NiFi than its own. */
  readonly versionNotes: readonly string[];
  /** Warnings, errors, and lines that name a lost FlowFile. */
  readonly logs: readonly (LogLine & { readonly deployment: string; readonly component?: string })[];
  /** What a container printed before it died. */
  readonly lastLines: readonly string[];
}

/** `records` begins with one for each deployed flow. */
export async function gatherFailure(
  state: ClusterState,
  open: OpenSandbox,
  call: string,
  { observations, errors = [], unread: failedOn, ...verdict }: Shortfall,
  records: readonly DeploymentRecord[],
): Promise<CheckFailure> {
  const { sandbox, files } = open;
  const { deployments, death, secrets } = state;
  const alive = observations.filter(({ deployed }) => deployed.name !== death?.name);
  const traced = deployments.flatMap(
    (deployed, index) => records[index]?.ends.map((end) => trace(deployed, records[index]!, end)) ?? [],
  );
  const [ends, unread = [], unknownHosts = []] = await Promise.all([
    Promise.all(traced),
    failedOn ?? ifAvailable(unreadFiles(state, alive, files)),
    ifAvailable(sandbox.unknownNames()),
  ]);
  const unexplained = ends
    .filter(
      (end) =>
        isLoss(end) &&
        !records.some(({ logs }) => logs.some((line) => isWarning(line) && line.componentId === end.componentId)),
    )
    .flatMap(({ flowFiles }) => flowFiles.slice(0, MAX_FETCHED).map(({ attributes }) => `/${attributes['filename']} `));
  const matters = (line: LogLine): boolean =>
    isWarning(line) || unexplained.some((name) => gist(line.message).includes(name));
  const isAstray = (place = ''): boolean => place.startsWith('/') && !foldersOf(open).isOutput(place);
  return secrets.mask({
    call,
    ...verdict,
    skipped: describeSkipped(state.time),
    difference: verdict.mismatch?.contents && describeDifference(verdict.mismatch.contents),
    ends: ends.map((end) => ({ ...end, isAstray: end.flowFiles.some(({ sentTo }) => isAstray(sentTo)) })),
    errors,
    unreadInputs: unread.map(({ path }) => path),
    failsOnUnread: failedOn !== undefined,
    // Naming a source that is still to read the file would also stop the skipping for it.
    unreadAt: unread[0]?.system
      ? (unread[0].reader ?? unread[0].system)
      : unread[0]?.isSelected
        ? undefined
        : unread[0]?.reader,
    idle: observations.flatMap(idleProcessors),
    readers: deployments.flatMap(readersOf),
    unknownHosts: unknownHosts.filter((name) => !state.names.has(name.toLowerCase())),
    hosts: [...state.names],
    unserved: deployments
      .flatMap(({ name, flow }) => unservedIn(state, name, flow.graph))
      .map(({ sentence }) => sentence),
    versionNotes: records.flatMap(({ versionNote }) => versionNote ?? []),
    logs: records.flatMap(({ name, logs }) => logs.filter(matters).map((line) => ({ ...line, deployment: name }))),
    lastLines: death?.lastLines ?? [],
  });
}

async function trace(deployed: DeployedFlow, record: DeploymentRecord, end: FlowFileEnd): Promise<TracedEnd> {
  const { componentId, relationship, fate } = end;
  if (end.afterwards)
    return { ...end, flowFiles: end.afterwards.filenames.map((filename) => ({ attributes: { filename } })) };
  if (relationship === undefined || record.death !== undefined) return { ...end, flowFiles: [] };
  const isOut = fate === 'ended' && relationship === 'success';
  if (record.untraced === undefined) {
    const flowFiles = record.paths.flatMap(({ attributes, steps }) => {
      const last = steps.at(-1)!;
      if (last.componentId !== componentId || last.terminatedOn !== relationship) return [];
      const sent = steps.findLast((step) => step.type === 'SEND' && step.componentId === componentId);
      return {
        attributes,
        sentTo: isOut && sent?.transitUri ? fileOfUri(sent.transitUri) : undefined,
      };
    });
    return { ...end, flowFiles };
  }
  const fetched =
    end.count > MAX_FETCHED ? [] : await ifAvailable(deployed.engine.flowFiles({ componentId, relationship }, 0));
  const node = deployed.index.components.get(componentId)!;
  const folder = isOut && isProcessor(node) && writesFiles(node) && pathOf(node, deployed.index.graph);
  // Without provenance, a file that was passed over for its name looks the same as one that was written.
  const mayIgnore = folder && propertyValue(node, deployed.index.graph, 'Conflict Resolution Strategy') === 'ignore';
  const flowFiles = (fetched ?? []).map(({ attributes }) => ({
    attributes,
    sentTo: folder && !mayIgnore && attributes['filename'] ? `${folder}/${attributes['filename']}` : undefined,
  }));
  return { ...end, flowFiles };
}

function readersOf({ index }: DeployedFlow): string[] {
  const { graph } = index;
  return graph.components
    .filter(isProcessor)
    .filter(readsFiles)
    .map((node) => {
      const { filter } = selectionOf(node, graph);
      return `${index.label(node.id)} reads ${pathOf(node, graph)}${filter && ` (File Filter: ${filter})`}`;
    });
}
