import { Catalog } from '../../catalog/catalog';
import { nifiManifest } from '../../catalog/manifests';
import { mainRelationship, predictRelationships } from '../../catalog/traits';
import { byId, groupBy } from '../../common/collections';
import { TestkitError } from '../../common/errors';
import { isServer } from '../../flow/edit/usage';
import { graphOf } from '../../flow/flow';
import { destinationsOf } from '../../flow/flow-index';
import type { ComponentNode, ConnectionNode, FlowSource, GroupNode } from '../../flow/graph';
import { describeProblem } from '../../flow/problems';
import { NIFI_DEFAULTS } from '../flow-definition';
import { upgradeFlow } from '../upgrade/upgrade-flow';
import { Declarations, unless } from './declarations';
import { unsayable, usedParameters } from './limits';
import { call, Code, enclose, optionalCall } from './syntax';

/**
 * A TypeScript module that exports the flow as `flow`, written in the DSL for NiFi 2.3.0. It has no sensitive values:
 * each is a parameter, to be given with `.withParameters()`.
 */
export function toDslSource(flow: FlowSource): string {
  const catalog = new Catalog(nifiManifest());
  const graph = upgradeFlow(graphOf(flow, 'toDslSource'), catalog);
  const problems = unsayable(graph);
  if (problems.length > 0) {
    const lines = problems.map((problem) => `  - ${describeProblem(problem)}`);
    const heading = 'The DSL cannot say all that this flow does. Deploy it as it was loaded:';
    throw new TestkitError('UNSUPPORTED', [heading, ...lines].join('\n'), { details: problems });
  }

  const declarations = new Declarations(graph, catalog);
  const components = byId(graph.components);
  const variableOf = (id: string): string => declarations.variableOf(components.get(id)!);
  const members = groupBy(graph.components, ({ groupId }) => groupId);
  const connections = groupBy(graph.connections, ({ groupId }) => groupId);
  const children = groupBy(graph.groups, ({ parentId }) => parentId);
  const said = new Set<string>();

  const linkOf = (connection: ConnectionNode): string => {
    const options = optionsOf(connection, components.get(connection.sourceId)!, catalog);
    const target = new Code(variableOf(connection.destinationId));
    // The DSL merges equal connections, so a second one needs a name.
    const key = connection.sourceId + call('', target, options);
    const link = call('.to', target, said.has(key) ? { ...options, name: connection.id } : options);
    said.add(key);
    return link;
  };
  const contentsOf = (group: GroupNode): string[] => {
    const own = connections.get(group.id) ?? [];
    const chains = chainsOf(own).map((chain) => {
      const [head, links] = [variableOf(chain[0]!.sourceId), chain.map(linkOf)];
      return [head, ...links].join(head.length + links.join('').length > 100 ? '\n  ' : '');
    });
    const linked = new Set(own.flatMap(({ sourceId, destinationId }) => [sourceId, destinationId]));
    const lone = (members.get(group.id) ?? []).filter(({ id }) => !linked.has(id)).map(({ id }) => variableOf(id));
    const groups = (children.get(group.id) ?? []).flatMap((child) => {
      const contents = contentsOf(child).map((text) => new Code(text));
      return contents.length === 0 ? [] : declarations.use('ProcessGroup', child.name, contents, child.settings);
    });
    return [...chains, ...lone, ...groups];
  };

  const [first, ...more] = contentsOf(graph.groups[0]!);
  if (more.length > 0) declarations.imports.add('merge');
  const servers = graph.services
    .filter((node) => isServer(node) && !node.disabled)
    .map((node) => new Code(declarations.variableOf(node)));
  const parameters = usedParameters(graph).filter(({ sensitive }) => !sensitive);
  const expression =
    (more.length > 0 ? enclose('merge(', [first!, ...more], ')') : first!) +
    (servers.length > 0 ? call('.withServices', ...servers) : '') +
    optionalCall('withParameters', Object.fromEntries(parameters.map(({ name, value }) => [name, value])));
  const imports = `import { ${[...declarations.imports].sort().join(', ')} } from 'nifi-testkit';`;
  return [imports, '', ...declarations.lines, '', `export const flow = ${expression};`, ''].join('\n');
}

/** Paths that use each connection once, starting from the sources where there are any. */
function chainsOf(connections: readonly ConnectionNode[]): ConnectionNode[][] {
  const unused = groupBy(connections.toReversed(), ({ sourceId }) => sourceId);
  const fed = destinationsOf(connections);
  const starts = connections.map(({ sourceId }) => sourceId);
  return [...starts.filter((id) => !fed.has(id)), ...starts].flatMap((start) => {
    const chain: ConnectionNode[] = [];
    for (let next = unused.get(start)?.pop(); next; next = unused.get(next.destinationId)?.pop()) chain.push(next);
    return chain.length > 0 ? [chain] : [];
  });
}

function optionsOf(connection: ConnectionNode, source: ComponentNode, catalog: Catalog): object {
  const { relationships, prioritizers } = connection;
  const type = source.kind === 'processor' ? catalog.processor(source) : undefined;
  const main =
    source.kind === 'processor' && mainRelationship(source, type ? predictRelationships(source, type) : ['success']);
  return {
    relationships: relationships.every((name) => name === main) ? undefined : relationships,
    name: connection.name,
    backPressureObjectThreshold: unless(
      connection.backPressureObjectThreshold,
      NIFI_DEFAULTS.backPressureObjectThreshold,
    ),
    backPressureDataSizeThreshold: unless(
      connection.backPressureDataSizeThreshold,
      NIFI_DEFAULTS.backPressureDataSizeThreshold,
    ),
    flowFileExpiration: unless(connection.flowFileExpiration, NIFI_DEFAULTS.flowFileExpiration),
    prioritizers: prioritizers?.length ? prioritizers : undefined,
  };
}
