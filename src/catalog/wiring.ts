import { byId } from '../common/collections';
import { fedComponents } from '../flow/flow-index';
import { isProcessor, type FlowGraph, type PortNode, type ProcessorNode } from '../flow/graph';
import type { FlowProblem } from '../flow/problems';
import type { ProcessorType } from './types';
import { advice } from '../common/advice';

/**
 * The relationships that a loaded processor's file neither connects nor auto-terminates. One that the test terminates, or
 * that the test's own properties have added, is not among them.
 */
export function unterminatedOf(node: ProcessorNode, type: ProcessorType, unconnected: readonly string[]): string[] {
  const { fromFile, autoTerminated = [], excused = [], editedProperties = [], properties } = node;
  const isAddedByTest = (name: string): boolean =>
    !type.relationships.includes(name) &&
    (Object.hasOwn(properties, name) ? editedProperties.includes(name) : editedProperties.length > 0);
  return fromFile
    ? unconnected.filter((name) => ![...autoTerminated, ...excused].includes(name) && !isAddedByTest(name))
    : [];
}

/** The loose ends that would keep a loaded flow from running on its own engine. The DSL ties its own. */
export function looseEnds(graph: FlowGraph, unterminated: ReadonlyMap<string, readonly string[]>): FlowProblem[] {
  const fed = fedComponents(graph.connections);
  const processors = graph.components.filter(isProcessor).filter(({ fromFile, disabled }) => fromFile && !disabled);
  const leaveOut = `or ${advice('leaveOut')}`;
  return [
    ...processors.flatMap(({ id, name, input }) => [
      ...(unterminated.get(id) ?? []).map((relationship) => ({
        component: name,
        subject: 'relationship',
        input: relationship,
        explanation: `is neither connected nor auto-terminated. Correct the flow, or ${advice('terminateIt')}`,
      })),
      ...(input === 'required' && !fed.has(id)
        ? [{ component: name, subject: 'upstream connection', explanation: `it needs one. Connect it, ${leaveOut}` }]
        : []),
    ]),
    ...blockedPorts(graph, fed).map(({ name }) => ({
      component: name,
      subject: 'outgoing connection',
      explanation: `without one, this port never runs. Connect it, ${leaveOut}`,
    })),
  ];
}

/** An output port of the outermost group that has any component leads out of the file, or out of the chosen `group`. */
function blockedPorts(graph: FlowGraph, fed: ReadonlySet<string>): PortNode[] {
  if (!graph.origin) return [];
  const groups = byId(graph.groups);
  const inUse = new Set<string | undefined>([...graph.components, ...graph.connections].map(({ groupId }) => groupId));
  const leadOn = new Set(graph.connections.map(({ sourceId }) => sourceId));
  return graph.components.filter((node): node is PortNode => {
    if (node.kind !== 'input-port' && node.kind !== 'output-port') return false;
    if (leadOn.has(node.id) || node.disabled || node.standIn || node.failure) return false;
    if (node.kind === 'input-port') return node.public === true || fed.has(node.id);
    return fed.has(node.id) && !node.public && inUse.has(groups.get(node.groupId)?.parentId);
  });
}
