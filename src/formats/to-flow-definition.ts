import { Catalog } from '../catalog/catalog';
import { nifiManifest } from '../catalog/manifests';
import { resolveFlow } from '../catalog/resolve';
import { graphOf } from '../flow/flow';
import type { FlowSource } from '../flow/graph';
import type { FlowDefinition } from './flow-definition';
import { writeFlowDefinition } from './flow-definition-writer';
import { pinDefaults } from './upgrade/properties';

/**
 * NiFi's flow-definition JSON, as an object. A flow from the DSL gets NiFi 2.3.0's types and relationships; a loaded
 * one stays as it was. The result has the flow's sensitive values in plain text, as an import needs them.
 */
export function toFlowDefinition(flow: FlowSource): FlowDefinition {
  const graph = graphOf(flow, 'toFlowDefinition');
  if (graph.origin) return writeFlowDefinition(graph);
  const catalog = new Catalog(nifiManifest());
  return writeFlowDefinition(resolveFlow(pinDefaults(graph, catalog), catalog).graph);
}
