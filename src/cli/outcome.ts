import { pathOf } from '../catalog/file-processors';
import { fileOfUri } from '../cluster/check/unread';
import type { Deployment } from '../cluster/deployment';
import type { DeployedFlow } from '../cluster/state/deployed-flow';
import { foldersOf } from '../cluster/state/flow-folders';
import { internalsOf, type Internals } from '../cluster/state/internals';
import { groupBy } from '../common/collections';
import { TestkitError } from '../common/errors';
import { sharedPathOf } from '../common/shared-paths';
import { listed } from '../common/text';
import { findComponent } from '../flow/edit/find';
import { outletsFeeding } from '../flow/flow-index';
import { isProcessor } from '../flow/graph';
import { fileWritersOf, type FileSource } from '../feed/file-sources';
import type { Place } from '../feed/places';

/** What makes a run wrong although its check has passed. In a test, the validator would see to these. */

function inside(deployment: Deployment): Extract<Internals, { kind: 'deployment' }> {
  return internalsOf(deployment) as Extract<Internals, { kind: 'deployment' }>;
}

/** An attribute with `..` in it can lead a PutFile out of the results. MiNiFi C++ cannot be asked where it wrote. */
export async function checkWrites(deployment: Deployment): Promise<void> {
  const { state, deployed } = inside(deployment);
  const { graph } = deployed.index;
  const roving = fileWritersOf(graph).filter((node) => pathOf(node, graph).includes('${'));
  if (roving.length === 0 || deployed.capabilities.provenance === 'none') return;
  const folders = foldersOf(await state.open());
  const strays = (await deployment.provenance())
    .filter(({ type, componentId }) => type === 'SEND' && roving.some(({ id }) => id === componentId))
    .map(({ transitUri = '' }) => fileOfUri(transitUri))
    .filter((path) => !folders.isOutput(path));
  if (strays.length > 0)
    throw new TestkitError('CHECK_FAILED', `The flow wrote ${listed(strays)}, outside the folders of its PutFiles.`);
}

/** A source that passes over all that the flow has written for it leaves the rest of the flow untried. */
export async function checkStages(deployment: Deployment, stages: readonly FileSource[]): Promise<void> {
  const { state, deployed } = inside(deployment);
  const { files } = await state.open();
  for (const { node, folder } of stages) {
    const hasRead = deployed.countAt({ componentId: node.id, relationship: 'success' }) > 0;
    const left = hasRead ? [] : await files.names(sharedPathOf(folder));
    if (left.length > 0)
      throw new TestkitError(
        'CHECK_FAILED',
        `${node.name} read none of the files that the flow wrote to ${folder}: ${listed(left)}. If that is right, use --waiting ${JSON.stringify(node.name)}.`,
      );
  }
}

/** `entries` are the components at which the input came in. Results that another source gave do not count. */
export function checkResults(
  deployment: Deployment,
  entries: readonly string[],
  from: readonly Place[],
  count: number,
): void {
  const { deployed } = inside(deployment);
  const { graph } = deployed.index;
  const idOf = (name: string): string => findComponent(graph, name).id;
  const reached = reachedFrom(deployed, entries.map(idOf));
  const exits = [...fileWritersOf(graph).map(({ id }) => id), ...from.map(({ component }) => idOf(component))];
  if (count > 0 && exits.some((id) => reached.has(id))) return;
  const ends = (deployed.lastSnapshot?.outlets ?? [])
    .filter((outlet) => !deployed.index.isConnected(outlet) && outlet.relationship !== '')
    .map(
      ({ componentId, relationship, count }) => `${count} on "${relationship}" of ${deployed.index.label(componentId)}`,
    );
  throw new TestkitError(
    'CHECK_FAILED',
    `No input led to a result.${ends.length > 0 ? ` FlowFiles ended: ${listed(ends)}.` : ''} If that is right, give --expect a folder with what there should be, even an empty one.`,
  );
}

function reachedFrom(deployed: DeployedFlow, entries: readonly string[]): Set<string> {
  const { graph, components } = deployed.index;
  const used = graph.connections.filter(
    (each) =>
      !isProcessor(components.get(each.sourceId)!) ||
      outletsFeeding(each).some((outlet) => deployed.countAt(outlet) > 0),
  );
  const bySource = groupBy(used, ({ sourceId }) => sourceId);
  const reached = new Set(entries);
  for (const id of reached) for (const { destinationId } of bySource.get(id) ?? []) reached.add(destinationId);
  return reached;
}
