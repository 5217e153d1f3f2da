import { TestkitError } from '../../common/errors';
import { checkKind, checkKinds, checkOptions, RECORD, TEXT } from '../../common/options';
import { didYouMean, quoted } from '../../common/suggest';
import { processorFlow } from '../components';
import type { AnyFlow, ScheduleOptions } from '../flow';
import { isProcessor, type FlowGraph } from '../graph';
import type { FlowService, PropertyValue } from '../parts';
import { finderOf } from './find';
import { extensionFinder, putService, replaceProcessor, setProperties, update, type Changes } from './graft';
import { dropUnused, isolateGroup, removeNodes } from './remove';
import { enableUsedServices } from './usage';
import { extensionsOf } from '../extensions';

type ByName<Value> = Readonly<Record<string, Value>>;

/** Changes to a flow for one deployment. Each name is a component's, or a path such as `Group/Sub/Name`. */
export interface FlowEdits {
  /** Runs only this process group. */
  readonly group?: string;
  /** Components, groups or services to leave out. A test can receive the FlowFiles sent to one by its name. */
  readonly without?: readonly string[];
  /** A processor to stand for a processor, or a service for a service. */
  readonly replace?: ByName<AnyFlow | FlowService>;
  /** Properties to set on a processor or service, sensitive ones included. Null clears one. */
  readonly properties?: ByName<ByName<PropertyValue>>;
  readonly schedules?: ByName<ScheduleOptions>;
  /** Relationships on which FlowFiles are expected to end, so that a check does not report them as lost. */
  readonly terminate?: ByName<string | readonly string[]>;
  /** The services of a parent group, which an export refers to and does not hold. */
  readonly services?: ByName<FlowService>;
}

export const FLOW_EDIT_KEYS = [
  'group',
  'without',
  'replace',
  'properties',
  'schedules',
  'terminate',
  'services',
] as const;

/** With no edits, the graph itself. */
export function applyEdits(original: FlowGraph, edits: FlowEdits): FlowGraph {
  checkOptions('An edit of a flow', edits, FLOW_EDIT_KEYS);
  const byName = ['replace', 'properties', 'schedules', 'terminate', 'services'];
  checkKinds('An edit of a flow', edits, Object.fromEntries(byName.map((key) => [key, RECORD])));
  if (FLOW_EDIT_KEYS.every((key) => edits[key] === undefined)) return original;
  const { group, without = [], replace = {}, properties = {}, schedules = {}, terminate = {}, services = {} } = edits;
  let graph =
    group === undefined
      ? original
      : isolateGroup(original, finderOf(original, original.groups, 'process group')(group));

  for (const [name, service] of Object.entries(services)) {
    for (const id of externalIds(original, name))
      graph = putService(graph, { id, name, groupId: graph.groups[0]!.id }, service);
  }
  const supplied = graph;
  for (const [name, replacement] of Object.entries(replace)) {
    const old = extensionFinder(graph)(name);
    graph = old.kind === 'processor' ? replaceProcessor(graph, old, replacement) : putService(graph, old, replacement);
  }
  graph = setProperties(graph, properties);

  const processor = finderOf(graph, graph.components.filter(isProcessor), 'processor');
  const changes: Changes = new Map();
  for (const [name, options] of Object.entries(schedules)) {
    const { id, type } = processor(name);
    const { schedule } = processorFlow({ type }).schedule(options).toGraph().components.find(isProcessor)!;
    changes.set(id, { schedule });
  }
  for (const [name, relationships] of Object.entries(terminate)) {
    for (const each of [relationships].flat()) checkKind(`A relationship of "${name}" in "terminate"`, each, TEXT);
    const { id, excused = [] } = processor(name);
    const earlier = changes.get(id);
    changes.set(id, { ...earlier, excused: [...new Set([earlier?.excused ?? excused, relationships].flat())] });
  }
  graph = update(graph, changes);

  const removable = finderOf(graph, [...graph.components, ...graph.services, ...graph.groups.slice(1)], 'component');
  graph = removeNodes(graph, [without].flat().map(removable));
  return dropUnused(supplied, enableUsedServices(graph));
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
