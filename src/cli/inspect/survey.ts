import { readsFiles } from '../../catalog/file-processors';
import { flowPathsOf } from '../../catalog/flow-paths';
import { maySend } from '../../catalog/failures';
import { knownRelationships, knownTypes } from '../../catalog/known-types';
import { hostsIn, hostsOf, outsideNeedsOf } from '../../catalog/outside';
import { nearestRelease } from '../../catalog/releases';
import { describeFate, fateOf } from '../../catalog/type-history';
import { groupBy } from '../../common/collections';
import { defined } from '../../common/options';
import { finderOf, pathsIn, type NamedNode } from '../../flow/edit/find';
import { parameterUses } from '../../flow/edit/usage';
import { extensionsOf, mapExtensions } from '../../flow/extensions';
import { fedComponents } from '../../flow/flow-index';
import {
  isProcessor,
  isRemotePort,
  leavesEngine,
  simpleName,
  type ComponentNode,
  type FlowGraph,
} from '../../flow/graph';
import { parametersOf } from '../../flow/parameters';
import { fitNames } from '../../formats/upgrade/names';
import { suggestedSystems, type SuggestedSystem } from './systems';

/** What `inspect` shows of a flow. Each `name` is one that a test can use. It has no value of any parameter. */
export interface Survey {
  readonly file?: string;
  readonly version?: string;
  readonly groups: readonly {
    readonly name: string;
    readonly parameterContext?: string;
    readonly components: number;
  }[];
  readonly components: readonly SurveyedComponent[];
  readonly services: readonly (Omit<SurveyedComponent, 'group'> & { readonly ofParent?: true })[];
  readonly hosts: readonly { readonly host: string; readonly usedBy: readonly string[] }[];
  readonly systems: readonly SuggestedSystem[];
  readonly folders: readonly { readonly path: string; readonly use: string; readonly usedBy: string }[];
  readonly parameters: readonly SurveyedParameter[];
}

export interface SurveyedComponent {
  readonly name: string;
  /** The simple name of a processor's or service's type, or a kind such as `funnel`. */
  readonly type: string;
  readonly group: string;
  readonly role?: 'source' | 'sink';
  readonly relationships?: readonly string[];
  readonly disabled?: true;
  /** The type, its own or a service's, through which it needs another system. */
  readonly outside?: string;
  /** What NiFi has done to the type, if the release that would run the flow no longer has it. */
  readonly note?: string;
}

export interface SurveyedParameter {
  readonly name: string;
  /** Absent for a variable, and for a parameter that the flow only refers to. */
  readonly context?: string;
  readonly variable?: true;
  readonly sensitive: boolean;
  readonly hasValue: boolean;
  readonly usedBy: readonly string[];
}

/** The shortest name that finds each component, service and group among all of them, by id. */
export function callableNames(graph: FlowGraph): (id: string) => string {
  const nodes: NamedNode[] = [...graph.components, ...graph.services, ...graph.groups];
  const find = finderOf(graph, nodes, 'component');
  const pathOf = pathsIn(graph);
  const uses = groupBy(
    nodes.flatMap((node) => [...new Set([node.name, pathOf(node)]), `/${pathOf(node)}`]),
    String,
  );
  const nameOf = (node: NamedNode): string => {
    const path = pathOf(node);
    const unique = [node.name, path, `/${path}`].filter((name) => name.trim() !== '' && uses.get(name)!.length === 1);
    const finds = (name: string): boolean => {
      try {
        return find(name) === node;
      } catch {
        return false;
      }
    };
    return [...unique, `${path} (${node.id})`].find(finds) ?? node.id;
  };
  const names = new Map(nodes.map((node) => [node.id, nameOf(node)]));
  return (id) => names.get(id) ?? id;
}

/** The flow in the property names of the known types, whichever release exported it. */
export function inKnownNames(graph: FlowGraph): FlowGraph {
  if (graph.origin?.dialect === 'minifi-cpp') return graph;
  return mapExtensions(graph, (node) => {
    const type = knownTypes().typeOf(node);
    return type ? fitNames(node, graph, type) : node;
  });
}

export function surveyOf(given: FlowGraph): Survey {
  const graph = inKnownNames(given);
  const { origin } = graph;
  const nameOf = callableNames(graph);
  const outsideOf = outsideNeedsOf(graph);
  const roleOf = rolesIn(graph);
  const noteOf = (type: string): string | undefined =>
    (origin?.dialect === 'nifi' && describeFate(fateOf(type, nearestRelease(origin.version)), type)) || undefined;
  const members = groupBy(graph.components, ({ groupId }) => groupId);
  const hosts = [
    ...extensionsOf(graph).flatMap((node) => hostsOf(node, graph).map((host) => ({ host, id: node.id }))),
    ...graph.components
      .filter(isRemotePort)
      .flatMap(({ id, remoteGroupId }) =>
        hostsIn(graph.remoteGroups.find((each) => each.id === remoteGroupId)?.url ?? '').map((host) => ({ host, id })),
      ),
  ];
  return defined({
    file: origin?.file,
    version: origin?.version,
    groups: graph.groups.map(({ id, parameterContext }) =>
      defined({ name: nameOf(id), parameterContext, components: members.get(id)?.length ?? 0 }),
    ),
    components: graph.components.map((node) =>
      defined({
        name: nameOf(node.id),
        type: isProcessor(node) ? simpleName(node.type) : node.kind,
        group: nameOf(node.groupId),
        role: roleOf(node),
        disabled: ('disabled' in node && node.disabled) || undefined,
        ...(isProcessor(node) && {
          relationships: knownRelationships(node, graph),
          outside: outsideOf(node),
          note: noteOf(node.type),
        }),
        ...(isRemotePort(node) && { outside: 'site-to-site' }),
      }),
    ),
    services: [
      ...graph.services.map((node) =>
        defined({
          name: nameOf(node.id),
          type: simpleName(node.type),
          outside: outsideOf(node),
          note: noteOf(node.type),
        }),
      ),
      ...[...new Set(Object.values(origin?.externalServices ?? {}))].map(
        (name) => ({ name, type: 'unknown', ofParent: true }) as const,
      ),
    ],
    hosts: [...groupBy(hosts, ({ host }) => host)].map(([host, uses]) => ({
      host,
      usedBy: uses.map(({ id }) => nameOf(id)),
    })),
    systems: suggestedSystems(graph, nameOf),
    folders: flowPathsOf(graph).map(({ written, use, node }) => ({ path: written, use, usedBy: nameOf(node.id) })),
    parameters: parametersIn(graph, nameOf),
  });
}

/** A source brings FlowFiles into the flow. A sink writes or sends them, or is where the flow ends. */
function rolesIn(graph: FlowGraph): (node: ComponentNode) => SurveyedComponent['role'] {
  const fed = fedComponents(graph.connections);
  const leadsOn = new Set(
    graph.connections.filter((each) => each.sourceId !== each.destinationId).map((each) => each.sourceId),
  );
  return (node) => {
    if (node.kind === 'funnel') return undefined;
    const needsInput = isProcessor(node) && knownTypes().processor(node)?.input === 'required' && !readsFiles(node);
    if (!fed.has(node.id))
      return needsInput || node.kind === 'output-port' || node.kind === 'remote-input-port' ? undefined : 'source';
    const writes = isProcessor(node) && maySend(node) && !/^(Execute|Invoke)/.test(simpleName(node.type));
    return writes || leavesEngine(node) || !leadsOn.has(node.id) ? 'sink' : undefined;
  };
}

function parametersIn(graph: FlowGraph, nameOf: (id: string) => string): SurveyedParameter[] {
  const uses = extensionsOf(graph).flatMap((node) =>
    parameterUses(node).map(({ name, subject }) => ({
      key: parametersOf(graph, node.groupId).get(name) ?? name,
      user: nameOf(node.id),
      sensitive: node.sensitiveProperties?.includes(subject) === true,
    })),
  );
  const byKey = groupBy(uses, ({ key }) => key);
  const usersOf = (some: typeof uses = []): string[] => [...new Set(some.map(({ user }) => user))];
  const variables = new Set(graph.groups.flatMap(({ variables = {} }) => Object.keys(variables)));
  return [
    ...graph.parameterContexts.flatMap(({ name: context, parameters }) =>
      parameters.map((each) => ({
        name: each.name,
        context,
        sensitive: each.sensitive,
        hasValue: each.value !== undefined,
        usedBy: usersOf(byKey.get(each)),
      })),
    ),
    ...[...byKey].flatMap(([name, some]) =>
      typeof name === 'string'
        ? { name, sensitive: some.some(({ sensitive }) => sensitive), hasValue: false, usedBy: usersOf(some) }
        : [],
    ),
    ...[...variables].map((name) => ({ name, variable: true as const, sensitive: false, hasValue: true, usedBy: [] })),
  ];
}
