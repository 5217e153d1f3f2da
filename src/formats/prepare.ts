import type { Catalog } from '../catalog/catalog';
import { typeProblems } from '../catalog/validate';
import { extensionsOf, mapExtensions, parameterUses } from '../flow/edit/usage';
import type { FlowGraph } from '../flow/graph';
import { parametersOf } from '../flow/parameters';
import { invalidFlow } from '../flow/problems';
import { isUnset, missingValues } from './missing-values';
import { fitStandIns } from './stand-ins';
import { pinDefaults } from './upgrade/properties';
import { upgradeFlow } from './upgrade/upgrade-flow';

/** What a loaded or edited flow needs before an engine resolves it. One error lists all that it still lacks. */
export function prepareFlow(given: FlowGraph, catalog: Catalog): FlowGraph {
  const upgraded = upgradeFlow(pinDefaults(given, catalog), catalog);
  const graph = markSecretProperties(fitStandIns(upgraded, catalog), catalog);
  if (!graph.origin) return graph;
  const missing = missingValues(graph, catalog);
  if (missing.length > 0) throw invalidFlow([...missing, ...typeProblems(graph, catalog)]);
  return markSecretParameters(clearUnset(graph));
}

function clearUnset(graph: FlowGraph): FlowGraph {
  return mapExtensions(graph, (node) => {
    const cleared = parameterUses(node).flatMap(({ name, subject }) => {
      const parameter = parametersOf(graph, node.groupId).get(name);
      return parameter && isUnset(parameter, node.properties[subject]) ? [[subject, null] as const] : [];
    });
    return { ...node, properties: { ...node.properties, ...Object.fromEntries(cleared) } };
  });
}

/** Before any problem is reported, since a problem shows the value of a property that is not known to be sensitive. */
function markSecretProperties(graph: FlowGraph, catalog: Catalog): FlowGraph {
  return mapExtensions(graph, (node) => {
    const declared = catalog
      .typeOf(node)
      ?.properties.filter(({ name, sensitive }) => sensitive && name in node.properties);
    if (!declared?.length) return node;
    return {
      ...node,
      sensitiveProperties: [...new Set([...(node.sensitiveProperties ?? []), ...declared.map(({ name }) => name)])],
    };
  });
}

/** A template does not say which parameters are sensitive, and NiFi demands it of those in sensitive properties. */
function markSecretParameters(graph: FlowGraph): FlowGraph {
  const secrets = new Set(
    extensionsOf(graph).flatMap((node) =>
      parameterUses(node)
        .filter(({ subject }) => node.sensitiveProperties?.includes(subject))
        .map(({ name }) => parametersOf(graph, node.groupId).get(name)),
    ),
  );
  const parameterContexts = graph.parameterContexts.map((context) => ({
    ...context,
    parameters: context.parameters.map((each) => (secrets.has(each) ? { ...each, sensitive: true } : each)),
  }));
  return { ...graph, parameterContexts };
}
