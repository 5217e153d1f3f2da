import type { Catalog } from '../catalog/catalog';
import { markProperties } from '../catalog/resolve';
import { enabledExtensions, typeProblems } from '../catalog/validate';
import { parameterUses } from '../flow/edit/usage';
import { ADDED_CONTEXT } from '../flow/edit/with-parameters';
import { extensionsOf, mapExtensions } from '../flow/extensions';
import type { FlowGraph } from '../flow/graph';
import { parametersOf } from '../flow/parameters';
import { invalidFlow } from '../flow/problems';
import { withoutCanvasNames } from './canvas-names';
import { isUnset, missingValues } from './missing-values';
import { sensitivityProblems } from './sensitivity';
import { fitStandIns } from './stand-ins';
import { laterPropertyProblems } from './upgrade/names';
import { upgradeFlow } from './upgrade/upgrade-flow';

/** What a loaded or edited flow needs before an engine resolves it. One error lists all that it still lacks. */
export function prepareFlow(given: FlowGraph, catalog: Catalog): FlowGraph {
  const upgraded = upgradeFlow(withoutCanvasNames(given, catalog), catalog);
  // Marked before any problem is reported, since a problem shows the value of a property that is not known to be sensitive.
  const graph = mapExtensions(fitStandIns(upgraded, catalog), (node) => ({
    ...node,
    sensitiveProperties: markProperties(node, catalog.typeOf(node), 'sensitive'),
  }));
  const later = enabledExtensions(graph).flatMap((node) => {
    const type = catalog.typeOf(node);
    return type ? laterPropertyProblems(node, type) : [];
  });
  const problems = [...later, ...(graph.origin ? missingValues(graph, catalog) : [])];
  if (problems.length > 0) throw invalidFlow([...problems, ...typeProblems(graph, catalog)]);
  const prepared = graph.origin ? markSecretParameters(clearUnset(graph)) : graph;
  const mismatches = sensitivityProblems(prepared, catalog);
  if (mismatches.length > 0) throw invalidFlow(mismatches);
  return prepared;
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

/** A template does not say which parameters are sensitive, and NiFi demands it of those in sensitive properties. */
function markSecretParameters(graph: FlowGraph): FlowGraph {
  const secrets = new Set(
    extensionsOf(graph).flatMap((node) =>
      parameterUses(node)
        .filter(({ subject }) => node.sensitiveProperties?.includes(subject))
        .map(({ name }) => parametersOf(graph, node.groupId).get(name)),
    ),
  );
  const parameterContexts = graph.parameterContexts.map((context) =>
    context.name !== ADDED_CONTEXT
      ? context
      : {
          ...context,
          parameters: context.parameters.map((each) => (secrets.has(each) ? { ...each, sensitive: true } : each)),
        },
  );
  return { ...graph, parameterContexts };
}
