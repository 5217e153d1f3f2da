import { Catalog } from '../catalog/catalog';
import { everyReleaseManifest } from '../catalog/every-release';
import { resolveFlow } from '../catalog/resolve';
import { graphOf } from '../flow/flow';
import type { FlowSource } from '../flow/graph';
import type { FlowDefinition } from './flow-definition';
import { writeFlowDefinition } from './flow-definition-writer';
import { upgradeFlow } from './upgrade/upgrade-flow';

/**
 * NiFi's flow-definition JSON, as an object. A flow from the DSL gets the property names of NiFi 2.3.0, which every later
 * release imports, or those of 2.11.0 for a type outside the assembled image. A loaded flow stays as it was. The result
 * has the flow's sensitive values in plain text, as an import needs them.
 */
export function toFlowDefinition(flow: FlowSource): FlowDefinition {
  const graph = graphOf(flow, 'toFlowDefinition');
  if (graph.origin) return writeFlowDefinition(graph);
  const catalog = new Catalog(everyReleaseManifest());
  return writeFlowDefinition(resolveFlow(upgradeFlow(graph, catalog), catalog).graph);
}
