import { TestkitError } from '../../common/errors';
import { monotonicMs, sleep } from '../../common/real-time';
import { findComponent, type Selector } from '../../flow/edit/find';
import { fedComponents } from '../../flow/flow-index';
import { isProcessor, type ComponentNode } from '../../flow/graph';
import type { FlowFileData } from '../../flow/runtime';
import { checkReach } from '../../flow/stateless';
import type { SandboxFiles } from '../../sandbox/files';
import type { ClusterState } from '../state/cluster-state';
import type { DeployedFlow } from '../state/deployed-flow';
import { fileWaits } from '../state/polled-files';
import { Stops } from './stops';

/** A flow that never rests is looked at after this long, as it is. */
const SETTLE_MS = 5000;

export async function queuedAt(
  state: ClusterState,
  deployed: DeployedFlow,
  component: Selector,
): Promise<FlowFileData[]> {
  const { id } = componentFor('queued', deployed, component);
  const stops = new Stops(state);
  for (const deadline = monotonicMs() + SETTLE_MS; monotonicMs() < deadline; await sleep(1)) {
    if (await stops.find(deadline - monotonicMs(), async () => [])) break;
  }
  return deployed.engine.queued!(id);
}

export async function runOnce(
  state: ClusterState,
  files: SandboxFiles,
  deployed: DeployedFlow,
  source: Selector,
): Promise<void> {
  const node = componentFor('runOnce', deployed, source);
  const isSource =
    isProcessor(node) && node.input !== 'required' && !fedComponents(deployed.index.graph.connections).has(node.id);
  if (!isSource || node.disabled) {
    const reason = isSource ? 'is disabled' : 'is no source: it runs when a FlowFile comes, so use send';
    throw new TestkitError('BAD_ARGUMENT', `runOnce cannot run "${node.name}", which ${reason}.`);
  }
  const waits = await fileWaits([deployed], files, state.time);
  await state.input(() => state.untilEnded(deployed.engine.runOnce!(node.id)));
  waits.find((wait) => wait.node.id === node.id)?.notePoll();
}

function componentFor(call: string, deployed: DeployedFlow, component: Selector): ComponentNode {
  const node = findComponent(deployed.flow.graph, component);
  checkReach(deployed.flow.graph, node, 'input-port');
  if (!deployed.capabilities.hasClock)
    throw new TestkitError(
      'UNSUPPORTED',
      `The engine "${deployed.engineName}" has no ${call}. Use "nifi" or "embedded".`,
    );
  if (!deployed.isRunning) throw new TestkitError('BAD_ARGUMENT', `${call} needs a flow that has started.`);
  return node;
}
