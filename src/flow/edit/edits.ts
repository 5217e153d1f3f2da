import { TestkitError } from '../../common/errors';
import { checkKind, checkKinds, checkObject, checkOptions, RECORD, TEXT } from '../../common/options';
import { didYouMean, quoted } from '../../common/suggest';
import { processorFlow } from '../components';
import type { AnyFlow, ProcessorSettings, ScheduleOptions } from '../flow';
import { isProcessor, type ConnectionSettings, type FlowGraph, type ProcessorNode, type Retry } from '../graph';
import type { FlowService, PropertyValue } from '../parts';
import { onStandardEngine } from '../stateless';
import { finderOf, isByType, selectorOf, type Selector } from './find';
import { extensionSelector, putService, replaceProcessor, setProperties, update, type Changes } from './graft';
import { dropUnused, isolateGroup, removeNodes } from './remove';
import { enableNodes, setConnections } from './settings';
import { enableUsedServices } from './usage';
import { extensionsOf } from '../extensions';

type ByName<Value> = Readonly<Record<string, Value>>;

/** Changes to a flow for one deployment. Each name is a component's, a path such as `Group/Name`, or `type:TYPE`. */
export interface FlowEdits {
  /** Runs only this process group. */
  readonly group?: string;
  /** Components that the export has disabled, or groups with such components. */
  readonly enable?: readonly Selector[];
  /** Stateless groups to run on the standard engine, with no transactions, so that a test can look inside them. */
  readonly standardEngine?: readonly string[];
  /** Components, groups or services to leave out. A test can receive the FlowFiles sent to one by its name. */
  readonly without?: readonly Selector[];
  /** A processor to stand for a processor, or a service for a service. */
  readonly replace?: ByName<AnyFlow | FlowService>;
  /** Properties to set on a processor or service, sensitive ones included, by any name that NiFi has for them. Null clears one. */
  readonly properties?: ByName<ByName<PropertyValue>>;
  /** A new run schedule for a processor, such as `{ period: '1 min' }`. */
  readonly schedules?: ByName<ScheduleOptions>;
  /** A processor's settings, as `.configure()` takes them. A `retry` keeps the fields that it does not name. */
  readonly settings?: ByName<Omit<ProcessorSettings<string>, 'retry'> & { readonly retry?: Partial<Retry> }>;
  /** A connection's settings, by its name or as `Source -> Destination`. */
  readonly connections?: ByName<ConnectionSettings>;
  /** Relationships on which FlowFiles are expected to end, so that a check does not report them as lost. */
  readonly terminate?: ByName<string | readonly string[]>;
  /** The services of a parent group, which an export refers to and does not hold. */
  readonly services?: ByName<FlowService>;
}

export const FLOW_EDIT_KEYS = [
  'group',
  'enable',
  'standardEngine',
  'without',
  'replace',
  'properties',
  'schedules',
  'settings',
  'connections',
  'terminate',
  'services',
] as const;

/** With no edits, the graph itself. `mock` puts a cluster's mocks in, once the flow has the test's properties. */
export function applyEdits(original: FlowGraph, edits: FlowEdits, mock?: (graph: FlowGraph) => FlowGraph): FlowGraph {
  checkOptions('An edit of a flow', edits, FLOW_EDIT_KEYS);
  const byName = ['replace', 'properties', 'schedules', 'settings', 'connections', 'terminate', 'services'];
  checkKinds('An edit of a flow', edits, Object.fromEntries(byName.map((key) => [key, RECORD])));
  if (!mock && FLOW_EDIT_KEYS.every((key) => edits[key] === undefined)) return original;
  const { group, enable = [], without = [], replace = {}, properties = {}, connections = {}, services = {} } = edits;
  let graph = onStandardEngine(original, [edits.standardEngine ?? []].flat());
  if (group !== undefined) graph = isolateGroup(graph, finderOf(graph, graph.groups, 'process group')(group));
  graph = enableNodes(graph, [enable].flat());

  for (const [name, service] of Object.entries(services)) {
    for (const id of externalIds(original, name))
      graph = putService(graph, { id, name, groupId: graph.groups[0]!.id }, service);
  }
  const supplied = graph;
  for (const [name, replacement] of Object.entries(replace)) {
    for (const old of extensionSelector(graph)(name))
      graph =
        old.kind === 'processor' ? replaceProcessor(graph, old, replacement) : putService(graph, old, replacement);
  }
  graph = setProperties(graph, properties);
  graph = setConnections(setProcessors(mock?.(graph) ?? graph, edits), connections);

  const select = selectorOf(graph, [...graph.components, ...graph.services, ...graph.groups.slice(1)], 'component');
  // A mock is an exception to a type that is left out.
  const removed = [without]
    .flat()
    .flatMap((each) => select(each).filter((node) => !isByType(each) || !('formerType' in node)));
  return dropUnused(supplied, enableUsedServices(removeNodes(graph, removed)));
}

/** The DSL checks each value, and says what it becomes in a graph. */
function setProcessors(graph: FlowGraph, { schedules = {}, settings = {}, terminate = {} }: FlowEdits): FlowGraph {
  const select = selectorOf(graph, graph.components.filter(isProcessor), 'processor');
  const changes: Changes = new Map();
  const set = (name: string, change: (node: ProcessorNode) => Partial<ProcessorNode>): void => {
    for (const node of select(name))
      changes.set(node.id, { ...changes.get(node.id), ...change({ ...node, ...changes.get(node.id) }) });
  };
  const fieldsOf = (flow: AnyFlow, keys: readonly string[]): Partial<ProcessorNode> =>
    Object.fromEntries(Object.entries(flow.toGraph().components[0]!).filter(([key]) => keys.includes(key)));
  for (const [name, options] of Object.entries(schedules))
    set(name, ({ type }) => fieldsOf(processorFlow({ type }).schedule(options), ['schedule']));
  for (const [name, options] of Object.entries(settings)) {
    checkObject(`"${name}" in "settings"`, 'settings', options);
    set(name, ({ type, retry }) => {
      const merged = options.retry && RECORD.fits(options.retry) ? { retry: { ...retry, ...options.retry } } : {};
      const configured = processorFlow({ type }).configure({ ...options, ...merged } as ProcessorSettings<string>);
      return fieldsOf(configured, Object.keys(options));
    });
  }
  for (const [name, relationships] of Object.entries(terminate)) {
    for (const each of [relationships].flat()) checkKind(`A relationship of "${name}" in "terminate"`, each, TEXT);
    set(name, ({ excused = [] }) => ({ excused: [...new Set([excused, relationships].flat())] }));
  }
  return update(graph, changes);
}

/** A template knows a parent's service only by the id in some property. */
function externalIds(graph: FlowGraph, wanted: string): string[] {
  const external = Object.entries(graph.origin?.externalServices ?? {});
  const ids = external.filter((idAndName) => idAndName.includes(wanted)).map(([id]) => id);
  if (ids.length > 0) return ids;
  const isOwn = graph.services.some(({ id, name }) => id === wanted || name === wanted);
  if (!isOwn && extensionsOf(graph).some(({ properties }) => Object.values(properties).includes(wanted)))
    return [wanted];
  const names = external.map(([, name]) => name);
  const hint = isOwn
    ? ' It holds that one itself: use "replace".'
    : didYouMean(wanted, names) || ` It needs ${quoted(names) || 'none'}.`;
  throw new TestkitError('BAD_ARGUMENT', `The flow needs no service "${wanted}" from a parent group.${hint}`);
}
