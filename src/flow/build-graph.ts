import { defined } from '../common/options';
import { describeParts, type DescribedPart } from './describe-parts';
import { GraphBuilder } from './graph-builder';
import { extensionsOf } from './extensions';
import type { ComponentNode, Extension, FlowGraph, ParameterContextNode, PortNode } from './graph';
import { simpleName } from './graph';
import { parameterReferences } from './parameters';
import { factsOf, parameterOf, SecretValue, type ExtensionSpec, type Fact, type Link, type Part } from './parts';
import type { PortPart, RemoteGroup, ServicePart, Step } from './parts';
import { invalidFlow } from './problems';

const PARAMETER_CONTEXT = 'Parameters';

/** Turns what the DSL recorded into a graph. Ids follow the order of writing, so one flow always gives one graph. */
export function buildGraph(step: Step): FlowGraph {
  const facts = factsOf(step);
  const contexts = parameterContexts(facts);
  const builder = new GraphBuilder(contexts[0]?.name);
  const links = facts.filter((fact) => fact.kind === 'link');
  const nodes = new NodeMaker(builder, links);
  const ends = new Map(describeParts(facts, builder).map((described) => [described.part, nodes.add(described)]));
  for (const { from, to, relationships, settings } of links) {
    builder.connect(ends.get(from)!.source, ends.get(to)!.destination, relationships, settings);
  }
  for (const part of facts.flatMap((fact) => (fact.kind === 'services' ? fact.parts : []))) nodes.service(part);
  return withSecretParameters(builder.finish(contexts));
}

/** `Secret('#{name}')` declares its parameter sensitive. A module that `convert` writes has no other way to say so. */
function withSecretParameters(graph: FlowGraph): FlowGraph {
  const secrets = new Set(
    extensionsOf(graph).flatMap(({ properties, sensitiveProperties = [] }) =>
      sensitiveProperties.flatMap((name) => parameterReferences(properties[name] ?? '')),
    ),
  );
  const marked = graph.parameterContexts.map((context) => ({
    ...context,
    parameters: context.parameters.map((each) => (secrets.has(each.name) ? { ...each, sensitive: true } : each)),
  }));
  return { ...graph, parameterContexts: marked };
}

function parameterContexts(facts: readonly Fact[]): ParameterContextNode[] {
  const values = new Map(facts.flatMap((fact) => (fact.kind === 'parameters' ? Object.entries(fact.values) : [])));
  const parameters = [...values].map(([name, value]) => parameterOf(name, value));
  return parameters.length === 0 ? [] : [{ name: PARAMETER_CONTEXT, inherits: [], parameters }];
}

/** The nodes that stand for a part at either end of a connection. They differ only for a site-to-site port. */
interface Ends {
  readonly source: ComponentNode;
  readonly destination: ComponentNode;
}

class NodeMaker {
  readonly #builder: GraphBuilder;
  readonly #senders: Set<Part>;
  readonly #receivers: Set<Part>;
  readonly #serviceIds = new Map<ServicePart, string>();
  readonly #remoteGroupIds = new Map<RemoteGroup, Map<string, string>>();

  constructor(builder: GraphBuilder, links: readonly Link[]) {
    this.#builder = builder;
    this.#senders = new Set(links.map((link) => link.from));
    this.#receivers = new Set(links.map((link) => link.to));
  }

  add({ part, groupId, settings }: DescribedPart): Ends {
    const member = { groupId, name: settings.name };
    if (part.kind === 'input-port' || part.kind === 'output-port') return this.#port(part, member);
    const node = this.#builder.addComponent(
      part.kind === 'processor'
        ? { kind: 'processor', groupId, ...this.#extension(part), ...settings }
        : { kind: 'funnel', ...member },
    );
    return { source: node, destination: node };
  }

  #port(part: PortPart, member: Pick<PortNode, 'name' | 'groupId'>): Ends {
    const { kind, remote } = part;
    const {
      public: isPublic = remote !== undefined || member.groupId === this.#builder.rootId,
      failure,
      ...options
    } = part.options;
    const local = (): ComponentNode =>
      this.#builder.addComponent({ kind, ...member, ...(isPublic && { public: true }), ...(failure && { failure }) });
    const [remoteSide, localSide] =
      kind === 'input-port' ? [this.#receivers, this.#senders] : [this.#senders, this.#receivers];
    if (!remote || !remoteSide.has(part)) {
      const node = local();
      return { source: node, destination: node };
    }
    const remoteGroupId = this.#remoteGroup(remote, member.groupId);
    const client = this.#builder.addComponent({ kind: `remote-${kind}`, ...member, remoteGroupId, ...options });
    const server = localSide.has(part) ? local() : client;
    return kind === 'input-port' ? { source: server, destination: client } : { source: client, destination: server };
  }

  #remoteGroup(remote: RemoteGroup, groupId: string): string {
    const byGroup = this.#remoteGroupIds.get(remote) ?? new Map<string, string>();
    const id = byGroup.get(groupId) ?? this.#builder.addRemoteGroup({ ...remote, name: remote.url, groupId });
    this.#remoteGroupIds.set(remote, byGroup.set(groupId, id));
    return id;
  }

  service(part: ServicePart): string {
    const id =
      this.#serviceIds.get(part) ??
      this.#builder.addService({ name: part.name ?? simpleName(part.type), ...this.#extension(part) });
    this.#serviceIds.set(part, id);
    return id;
  }

  #extension({ type, properties = {}, implementation }: ExtensionSpec): Omit<Extension, 'id' | 'name' | 'groupId'> {
    const serviceProperties: string[] = [];
    const sensitiveProperties: string[] = [];
    const entries = Object.entries(defined(properties)).map(([name, value]): [string, string | null] => {
      if (value === null || value === undefined) return [name, null];
      if (typeof value !== 'object' && typeof value !== 'function') return [name, String(value)];
      if (value instanceof SecretValue) {
        sensitiveProperties.push(name);
        return [name, value.reveal()];
      }
      if (!value.part) throw badValue(type, name);
      serviceProperties.push(name);
      return [name, this.service(value.part)];
    });
    return defined({
      type,
      properties: Object.fromEntries(entries),
      serviceProperties: serviceProperties.length > 0 ? serviceProperties : undefined,
      sensitiveProperties: sensitiveProperties.length > 0 ? sensitiveProperties : undefined,
      implementation,
    });
  }
}

function badValue(type: string, subject: string): Error {
  const explanation = 'must be text, a number, a boolean, a Secret or a controller service';
  return invalidFlow([{ component: simpleName(type), subject, explanation }]);
}
