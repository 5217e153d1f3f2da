import { byId } from '../../common/collections';
import { defined } from '../../common/options';
import { extensionsOf } from '../extensions';
import type { Extension, FlowGraph, ProcessorNode, ServiceNode } from '../graph';
import { parameterReferences, withParameterValues } from '../parameters';

/** Stands for a sensitive value that was set, and that the export left out. */
export const WITHHELD = 'enc{}';

/** NiFi and MiNiFi save a sensitive value encrypted, under a key that no test has. */
export function isWithheld(value: string | null | undefined): boolean {
  return value?.startsWith('enc{') === true && value.endsWith('}');
}

export interface ParameterUse {
  readonly name: string;
  /** The property or setting that refers to the parameter. */
  readonly subject: string;
}

export function parameterUses(node: ProcessorNode | ServiceNode): ParameterUse[] {
  const schedule = node.kind === 'processor' ? Object.values(node.schedule ?? {}).join() : undefined;
  const texts = [
    ...Object.entries(node.properties),
    ['annotationData', node.annotationData],
    ['schedule', schedule],
  ] as const;
  return texts.flatMap(([subject, text]) =>
    parameterReferences(text ?? '')
      // Text such as `#{a + b}` in a script is no parameter's name.
      .filter((name) => /^[\w .-]+$/.test(name))
      .map((name) => ({ name, subject })),
  );
}

export function serviceReferences({ serviceProperties = [], properties }: Extension): string[] {
  return serviceProperties.flatMap((name) => (Object.hasOwn(properties, name) && properties[name]) || []);
}

/** The ids of the services that `users` need, directly, through a parameter or through other services. */
export function servicesUsedBy(graph: FlowGraph, users: readonly Extension[]): Set<string> {
  const services = byId(graph.services);
  const needs = (user: Extension): string[] =>
    serviceReferences(user).map((text) => withParameterValues(text, graph, user.groupId));
  const used = new Set(users.flatMap(needs));
  for (const id of used) {
    const service = services.get(id);
    if (service) needs(service).forEach((next) => used.add(next));
  }
  return used;
}

/** A cache server is used through its port, so nothing refers to it. */
export function isServer({ type }: ServiceNode): boolean {
  return type.endsWith('Server');
}

/** Exports mark every service as disabled. This enables the services that the flow needs. */
export function enableUsedServices(graph: FlowGraph): FlowGraph {
  const enable = (node: ServiceNode): ServiceNode => defined({ ...node, disabled: undefined });
  const services = graph.services.map((node) => (isServer(node) ? enable(node) : node));
  const running = extensionsOf({ ...graph, services }).filter(({ disabled }) => !disabled);
  const used = servicesUsedBy(graph, running);
  return { ...graph, services: services.map((node) => (used.has(node.id) ? enable(node) : node)) };
}
