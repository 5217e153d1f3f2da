import { groupBy } from '../../common/collections';
import { defined } from '../../common/options';
import { quoted } from '../../common/suggest';
import { IdMaker } from '../../flow/edit/ids';
import { enableUsedServices, serviceReferences } from '../../flow/edit/usage';
import type { ComponentNode, ConnectionNode, FlowGraph, GroupNode, ParameterContextNode } from '../../flow/graph';
import { isProcessor, isRemotePort } from '../../flow/graph';
import type { FlowDocument } from './document';
import { readDrawing, type Placed } from './drawing';
import type { Field } from './field';
import { readMembers } from './members';
import { agentProblems, checkSectionNames } from './minifi-rules';
import { nonEmpty, readGroup, readParameterContext, readQueue } from './nodes';
import { defaultsOf, dialectOf, versionOf, type Dialect } from './origin';
import { Directory, findEnd, scopesOf, writtenIds, type Scope } from './scope';
import { linkServices } from './services';

/** Every setting is spelled out in the result, so that it means the same on any engine and in any format. */
export function readGraph(document: FlowDocument, file: string, given?: Dialect): FlowGraph {
  const ids = new IdMaker();
  const scopes = scopesOf(document.header, document.root, ids);
  const listed = (key: string): Field[] => scopes.flatMap(({ contents }) => contents.get(key).list());
  const dialect = given ?? dialectOf(document, [...listed('processors'), ...listed('controllerServices')]);
  if (document.format === 'minifi-yaml') checkSectionNames(scopes);
  const defaults = defaultsOf(document, dialect);
  const members = new Map(scopes.map((scope) => [scope, readMembers(scope, document, ids, defaults)]));

  const placed = [...members].flatMap(([scope, own]): Placed[] => [
    [scope.id, scope.header],
    ...[...own.components, ...own.services].map(({ node, field }): Placed => [node.id, field]),
    ...scope.contents
      .get('remoteProcessGroups')
      .list()
      .map((field, at): Placed => [own.remoteGroups[at]!.id, field]),
  ]);

  const children = groupBy(scopes, ({ parent }) => parent);
  const connections = scopes.flatMap((scope) => {
    const inner = (children.get(scope) ?? []).flatMap((child) => members.get(child)!.components);
    const ports = inner.filter(({ node }) => node.kind === 'input-port' || node.kind === 'output-port');
    const reachable = new Directory([...members.get(scope)!.components, ...ports]);
    return scope.contents
      .get('connections')
      .list()
      .map((field): ConnectionNode => {
        const [source, destination] = [findEnd(field, 'source', reachable), findEnd(field, 'destination', reachable)];
        const queue = readQueue(field, defaults);
        if (isProcessor(source) && queue.relationships.length === 0) {
          field
            .get('selectedRelationships')
            .fail(`this connection from ${quoted([source.name])} names no relationship`);
        }
        const id = ids.claim(writtenIds(field), 'connection');
        placed.push([id, field]);
        return {
          id,
          groupId: scope.id,
          sourceId: source.id,
          destinationId: destination.id,
          ...queue,
          relationships: isProcessor(source) ? queue.relationships : [],
        };
      });
  });

  const directories = new Map(scopes.map((scope) => [scope, new Directory(members.get(scope)!.services)]));
  const connected = new Set(connections.flatMap(({ sourceId, destinationId }) => [sourceId, destinationId]));
  const linked = [...members].map(([scope, own]) => {
    const visible = ancestry(scope).map((each) => directories.get(each)!);
    return {
      services: own.services.map(({ node }) => linkServices(node, visible, dialect)),
      components: own.components
        // An export lists every port that the other engine had, used or not.
        .filter(({ node }) => !isRemotePort(node) || connected.has(node.id))
        .map(({ node }): ComponentNode => (isProcessor(node) ? linkServices(node, visible, dialect) : node)),
    };
  });
  const components = linked.flatMap((each) => each.components);
  const services = linked.flatMap((each) => each.services);
  const extensions = [...components.filter(isProcessor), ...services];

  const held = new Set(services.map(({ id }) => id));
  const named = new Map(document.top.at('externalControllerServices').entries());
  const external = extensions.flatMap(serviceReferences).filter((id) => !held.has(id) && !id.includes('#{'));
  const externalServices = nonEmpty(
    Object.fromEntries(external.map((id) => [id, named.get(id)?.at('name').word() ?? id])),
  );

  const groups = scopes.map(groupOf);
  const version = versionOf(extensions);
  // Before NiFi 1.10 nothing marked a port as public: every port of the root group was.
  const hasPublicTop = document.format === 'template' && /^(0|1\.\d)\./.test(version ?? '0.');
  const isPublic = ({ kind, groupId }: ComponentNode): boolean =>
    hasPublicTop && kind === 'input-port' && groupId === groups[0]!.id;
  const isAgentFile =
    dialect === 'minifi-cpp' && (document.format === 'minifi-yaml' || document.format === 'flow-json');
  const problems = isAgentFile ? nonEmpty(agentProblems(document, scopes)) : undefined;
  return enableUsedServices({
    groups,
    components: components.map((node) => (isPublic(node) ? { ...node, public: true } : node)),
    connections,
    services,
    remoteGroups: [...members.values()].flatMap((own) => own.remoteGroups),
    parameterContexts: readParameterContexts(document.top.get('parameterContexts'), groups),
    origin: defined({ dialect, file, version, externalServices, problems, drawing: readDrawing(placed, scopes, ids) }),
  });
}

function ancestry(scope: Scope | undefined): Scope[] {
  return scope ? [scope, ...ancestry(scope.parent)] : [];
}

function groupOf({ id, header, contents, parent }: Scope): GroupNode {
  const name = header.get('name').word() ?? (parent ? 'Process group' : 'Flow');
  return defined({ id, name, parentId: parent?.id, ...readGroup(contents) });
}

/** A context that the file names and does not hold becomes an empty one, for the test to fill. */
function readParameterContexts(field: Field, groups: readonly GroupNode[]): ParameterContextNode[] {
  const fields = Array.isArray(field.value) ? field.list() : field.entries().map(([, context]) => context);
  const contexts = new Map<string, ParameterContextNode>();
  for (const each of fields) {
    const context = readParameterContext(each);
    if (contexts.has(context.name)) each.fail(`two parameter contexts are named ${quoted([context.name])}`);
    contexts.set(context.name, context);
  }
  const named = [
    ...groups.map((group) => group.parameterContext),
    ...[...contexts.values()].flatMap((it) => it.inherits),
  ];
  for (const name of named) {
    if (name !== undefined && !contexts.has(name)) contexts.set(name, { name, inherits: [], parameters: [] });
  }
  return [...contexts.values()];
}
