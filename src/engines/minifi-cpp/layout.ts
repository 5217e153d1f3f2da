import type { Catalog } from '../../catalog/catalog';
import type { ConnectionNode, FlowGraph, ProcessorNode } from '../../flow/graph';
import type { Inlet } from './inlets';
import { aimRemotePorts, schedule, type TlsFiles } from './instrument';
import { EditableFlow, type AgentIds } from './editable-flow';
import { tapExits } from './tap-exits';
import { addCopier, type Tap } from './taps';
import type { TranslatedFlow } from './translate/flow';

export interface LayoutInput {
  readonly flow: TranslatedFlow;
  readonly catalog: Catalog;
  readonly ids: AgentIds;
  /** Where the copier writes. */
  readonly copyFolder: string;
  readonly targetIds: Readonly<Record<string, string>>;
  readonly tls: TlsFiles | undefined;
}

/** The flow as the agent runs it. Apart from `graph`, it is in the translated flow's ids. */
export interface Layout {
  readonly graph: FlowGraph;
  readonly taps: readonly Tap[];
  readonly sources: readonly ProcessorNode[];
  /** The queues that hold the user's FlowFiles, those from inlets included. */
  readonly queues: readonly Pick<
    ConnectionNode,
    'id' | 'sourceId' | 'destinationId' | 'relationships' | 'flowFileExpiration'
  >[];
}

export function layOut(
  { flow, catalog, ids, copyFolder, targetIds, tls }: LayoutInput,
  inlets: readonly Inlet[],
): Layout {
  const editable = new EditableFlow(flow.graph);
  addCopier(editable, copyFolder);
  const taps = tapExits(editable, flow);
  const fromInlets = inlets.map((inlet) => ({
    id: inlet.addTo(editable),
    sourceId: inlet.lastId,
    destinationId: inlet.targetId,
    relationships: ['success'],
  }));
  aimRemotePorts(editable, flow, targetIds, tls);
  const sources = schedule(editable, flow, new Set(inlets.map(({ targetId }) => targetId)), catalog);
  return { graph: editable.finish(ids), taps, sources, queues: [...editable.connections, ...fromInlets] };
}
