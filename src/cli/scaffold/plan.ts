import { knownTypes } from '../../catalog/known-types';
import { outsideNeedsOf } from '../../catalog/outside';
import { nearestRelease } from '../../catalog/releases';
import { resolveFlow } from '../../catalog/resolve';
import { describeFate, fateOf } from '../../catalog/type-history';
import { enabledExtensions } from '../../catalog/validate';
import { looseEnds } from '../../catalog/wiring';
import { withMocks } from '../../cluster/deploy/mocks';
import { defined } from '../../common/options';
import { applyEdits } from '../../flow/edit/edits';
import { isServer, isWithheld, servicesUsedBy } from '../../flow/edit/usage';
import { fedComponents } from '../../flow/flow-index';
import {
  isProcessor,
  isRemotePort,
  simpleName,
  type FlowGraph,
  type ProcessorNode,
  type ServiceNode,
} from '../../flow/graph';
import { isPortOf, statelessGroupsOf } from '../../flow/stateless';
import { gapProblems } from '../../formats/read/gaps';
import { callableNames, inKnownNames } from '../inspect/survey';
import { suggestedSystems, type SuggestedSystem } from '../inspect/systems';
import { blanksOf, type Blanks } from './blanks';
import { firstStepsOf, type FirstSteps } from './first-steps';

/** A value for the test, with the reason for it. */
export interface Noted<Value = undefined> {
  readonly name: string;
  readonly note: string;
  readonly value: Value;
}

export interface Renamed {
  readonly kind: 'processor' | 'service';
  readonly type: string;
  readonly properties: Readonly<Record<string, string>>;
}

/** A first test of a flow, in no language yet. */
export interface Plan extends Blanks, FirstSteps {
  readonly engine?: 'minifi-cpp';
  readonly enable: readonly Noted[];
  /** Stateless groups in which the first steps send or look. */
  readonly standardEngine: readonly Noted[];
  /** Components that stay disabled. */
  readonly disabled: readonly string[];
  readonly without: readonly Noted[];
  readonly mock: readonly Noted[];
  /** Real servers that could take the place of mocks. They need what only the user knows, such as a schema. */
  readonly systems: readonly SuggestedSystem[];
  readonly replace: readonly Noted<Renamed>[];
  readonly terminate: readonly Noted<readonly string[]>[];
  /** Processors that have input, and so may not be for the primary node only. */
  readonly onAllNodes: readonly Noted[];
  /** Generators, which run once and then rest. */
  readonly slowed: readonly Noted[];
}

export function planOf(given: FlowGraph): Plan {
  const written = inKnownNames(given);
  const nameOf = callableNames(written);
  const isAgent = written.origin?.dialect === 'minifi-cpp';
  const noted = <Value = undefined>(id: string, note: string, value?: Value): Noted<Value> => ({
    name: nameOf(id),
    note,
    value: value!,
  });
  const namesIn = (some: readonly Noted<unknown>[]): string[] => some.map(({ name }) => name);

  const isAllOff = written.components.filter(isProcessor).every(({ disabled }) => disabled);
  const off = written.components.filter((node) => 'disabled' in node && node.disabled);
  const enable = isAllOff && off.length > 0 ? [noted(written.groups[0]!.id, 'The flow was exported disabled.')] : [];
  const graph = applyEdits(written, { enable: namesIn(enable) });

  const release = nearestRelease(graph.origin?.version);
  const fateOfNode = ({ type }: ProcessorNode | ServiceNode): ReturnType<typeof fateOf> =>
    isAgent ? { kind: 'foreign' } : fateOf(type, release);
  const outsideOf = outsideNeedsOf(graph);
  const fed = fedComponents(graph.connections);
  const without: Noted[] = [];
  const mock: Noted[] = [];
  for (const node of graph.components.filter((each) => !('disabled' in each && each.disabled))) {
    if (isRemotePort(node)) without.push(noted(node.id, 'A port of another NiFi.'));
    if (!isProcessor(node)) continue;
    const [type, outside, fate] = [simpleName(node.type), outsideOf(node), fateOfNode(node)];
    if (outside === undefined && fate.kind !== 'removed') continue;
    const note = `${type}${outside === undefined || outside === type ? '' : `, which uses ${outside}`}. ${describeFate(fate, node.type)}`;
    (fed.has(node.id) && !isAgent ? mock : without).push(noted(node.id, note.trim()));
  }
  const edit = (): FlowGraph =>
    applyEdits(graph, { without: namesIn(without) }, (each) =>
      withMocks(each, Object.fromEntries(mock.map(({ name }) => [name, () => {}])), new Map()),
    );

  const running = edit();
  const users = enabledExtensions(running).filter((node) => node.kind === 'processor' || isServer(node));
  const used = servicesUsedBy(running, users);
  for (const node of running.services.filter((each) => !each.disabled && !isServer(each) && !used.has(each.id)))
    if (!isAgent) without.push(noted(node.id, 'No processor that runs here uses this service.'));

  // Problems name their component, so here each has its id for a name.
  const named = (each: FlowGraph): FlowGraph => ({
    ...each,
    components: each.components.map((node) => ({ ...node, name: node.id })),
  });
  const loose = (): ReturnType<typeof looseEnds> => {
    const resolved = resolveFlow(named(edit()), knownTypes());
    return isAgent ? [] : looseEnds(resolved.graph, resolved.unterminated);
  };
  for (const { component } of gapProblems(graph))
    without.push({ name: component, note: 'The file lacks this processor.', value: undefined });
  for (const { component, subject } of loose())
    if (subject !== 'relationship') without.push(noted(component, `NiFi would not run it: it has no ${subject}.`));
  const unterminated = new Map<string, string[]>();
  for (const { component, input } of loose())
    if (input !== undefined) unterminated.set(component, [...(unterminated.get(component) ?? []), input]);

  const edited = edit();
  const replace = enabledExtensions(edited).flatMap((node) => {
    const fate = fateOfNode(node);
    if (fate.kind !== 'renamed') return [];
    return noted(node.id, `${describeFate(fate, node.type)} Change that in the flow too.`, renamed(node, fate.to));
  });
  const generators = edited.components
    .filter(isProcessor)
    .filter((node) => !node.disabled && !fed.has(node.id) && /^Generate(FlowFile|Record)$/.test(simpleName(node.type)));
  const stateless = statelessGroupsOf(edited);
  const entered = new Set<string>();
  const steps = firstStepsOf(edited, (id) => {
    const node = edited.components.find((each) => each.id === id)!;
    const group = stateless.get(node.groupId);
    if (group && !isPortOf(node, group)) entered.add(group.id);
    return nameOf(id);
  });
  return defined({
    standardEngine: [...entered].map((id) => noted(id, 'The steps look inside this stateless group.')),
    engine: isAgent ? ('minifi-cpp' as const) : undefined,
    enable,
    disabled: isAllOff ? [] : off.map(({ id }) => nameOf(id)),
    without,
    mock,
    systems: suggestedSystems(graph, nameOf),
    replace,
    terminate: [...unterminated].map(([id, names]) => noted(id, 'NiFi would not run it with these left open.', names)),
    onAllNodes: edited.components
      .filter((node) => isProcessor(node) && node.primaryNodeOnly && !node.disabled && fed.has(node.id))
      .map(({ id }) => noted(id, 'NiFi would not run it: it has input, and is for the primary node only.')),
    slowed: generators.map(({ id }) => noted(id, 'It runs once, so that the flow comes to rest.')),
    ...blanksOf(edited, nameOf),
    ...steps,
  });
}

function renamed(node: ProcessorNode | ServiceNode, to: string): Renamed {
  const declared = knownTypes().typeOf({ ...node, type: to })?.properties ?? [];
  const kept = Object.entries(node.properties).flatMap(([name, value]) => {
    const property = declared.find((each) => each.name === name);
    const isSecret = property?.sensitive || node.sensitiveProperties?.includes(name) || isWithheld(value);
    return value === null || isSecret || value === property?.default ? [] : [[name, value] as const];
  });
  return { kind: node.kind, type: simpleName(to), properties: Object.fromEntries(kept) };
}
