import { randomUUID } from 'node:crypto';
import { maySend, needsHandling } from '../../catalog/failures';
import { knownRelationships, knownTypes } from '../../catalog/known-types';
import { encodeRelationships, MOCK } from '../../catalog/mock';
import { propertyValue } from '../../catalog/property-history';
import { mainRelationship } from '../../catalog/traits';
import { advice, adviceFirst } from '../../common/advice';
import { TestkitError } from '../../common/errors';
import { checkKind, defined, RECORD } from '../../common/options';
import { quoted } from '../../common/suggest';
import { CAPABILITIES } from '../../engines/capabilities';
import type { EngineName } from '../../engines/engine';
import { selectorOf } from '../../flow/edit/find';
import { update, type Changes } from '../../flow/edit/graft';
import { fedComponents } from '../../flow/flow-index';
import { isProcessor, simpleName, type FlowGraph, type ProcessorNode } from '../../flow/graph';
import { labelsOf } from '../../flow/labels';
import { MOCK_HOST, MOCK_PORT, type MockPlan } from '../network/mock-server';
import type { MockHandler } from '../state/mock';

const FUNCTION = { noun: 'a function', fits: (value: unknown): boolean => typeof value === 'function' };
const USUAL_RELATIONSHIPS = ['success', 'failure'];

/** Puts mocks in the place of processors, and adds what each needs from the test to `plans`, by its key. */
export function withMocks(
  graph: FlowGraph,
  handlers: Readonly<Record<string, MockHandler>>,
  plans: Map<string, MockPlan>,
): FlowGraph {
  checkKind('deployFlow: the option "mock"', handlers, RECORD);
  const select = selectorOf(graph, graph.components.filter(isProcessor), 'processor');
  const labels = labelsOf(graph);
  const fed = fedComponents(graph.connections);
  const changes: Changes = new Map();
  for (const [name, handler] of Object.entries(handlers)) {
    checkKind(`The mock "${name}"`, handler, FUNCTION);
    for (const node of select(name)) {
      const key = randomUUID();
      const type = knownTypes().processor(node);
      const known = knownRelationships(node, graph);
      const all =
        known.length > 0 && (type || node.fromFile) ? known : [...new Set([...known, ...USUAL_RELATIONSHIPS])];
      const routes = all.filter((each) => Object.hasOwn(node.properties, each) && !type?.relationships.includes(each));
      const main = mainRelationship(node, all);
      const failures = all.filter((each) => needsHandling({ ...node, routes }, each));
      const plan = { name: labels.get(node.id)!, handler, relationships: all, main, failures };
      plans.set(key, { ...plan, sends: isSender(node, graph) });
      const properties = { Host: MOCK_HOST, Port: `${MOCK_PORT}`, Key: key, Relationships: encodeRelationships(all) };
      // A mocked source runs on what the test sends to it, so it needs neither its schedule nor a connection.
      const isSource = !fed.has(node.id) && type?.input !== 'required';
      changes.set(node.id, {
        ...defined({ routes, main }),
        ...(isSource && { schedule: undefined, fromFile: undefined }),
        type: MOCK.type,
        formerType: node.type,
        bundle: MOCK.bundle,
        properties,
        serviceProperties: undefined,
        sensitiveProperties: undefined,
        builtInProperties: undefined,
        editedProperties: undefined,
        annotationData: undefined,
        implementation: undefined,
      });
    }
  }
  return update(graph, changes);
}

export function checkMocks(plans: ReadonlyMap<string, MockPlan>, engine: EngineName): void {
  if (plans.size === 0 || CAPABILITIES[engine].hasMocks) return;
  const names = quoted([...plans.values()].map(({ name }) => name));
  const message = `The engine "${engine}" cannot mock ${names}. ${adviceFirst('leaveOut')}, or ${advice('useNifi')}.`;
  throw new TestkitError('UNSUPPORTED', message);
}

/** Whether the real processor hands a FlowFile to another system. */
function isSender(node: ProcessorNode, graph: FlowGraph): boolean {
  const type = simpleName(node.type);
  if (type === 'InvokeHTTP') return /POST|PUT|PATCH|\$\{/i.test(propertyValue(node, graph, 'HTTP Method'));
  return maySend(node) && !/^(Execute|Invoke)/.test(type);
}
