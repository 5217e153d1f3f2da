import type { Catalog } from '../../catalog/catalog';
import { withShortFetches } from '../../catalog/kafka';
import { resolveFlow, type ResolvedFlow } from '../../catalog/resolve';
import {
  connectionProblems,
  enabledExtensions,
  parameterProblems,
  settingProblems,
  typeProblems,
} from '../../catalog/validate';
import { poll } from '../../common/poll';
import { isPython } from '../../flow/extensions';
import { isProcessor, type FlowGraph } from '../../flow/graph';
import { describeProblem, invalidFlow, type FlowProblem } from '../../flow/problems';
import { prepareFlow } from '../../formats/prepare';
import type { AgentChannel } from './agent/channel';
import type { ProcessorVerdict } from './entities';
import { ImportedFlow, STEP_TIMEOUT_MS } from './imported-flow';
import { instrument } from './instrument';
import { isAboutServiceState } from './internals';
import { refusal, type Rest } from './rest';
import { statelessProblems } from './stateless';
import { enableServices, isStale, misnamedProperties, validationProblems } from './validation';

export interface Loaded {
  readonly resolved: ResolvedFlow;
  readonly imported: ImportedFlow;
}

/** What the loader has put into NiFi, for whoever must take it out again. */
interface ImportEvents {
  /** An import is under way. One that fails leaves part of a group behind. */
  importing(): void;
  imported(flow: ImportedFlow, resolved: ResolvedFlow): void;
  remove(): Promise<void>;
}

/** Imports a flow and enables its services, or rejects with every problem that we and NiFi can find in it. */
export async function importAndValidate(
  rest: Rest,
  agent: AgentChannel,
  given: FlowGraph,
  catalog: Catalog,
  events: ImportEvents,
): Promise<Loaded> {
  const graph = prepared(given, catalog);

  const attempt = async (actual?: ResolvedFlow['relationships']): Promise<[Loaded, ProcessorVerdict[]]> => {
    const { resolved, instrumented } = plan(graph, catalog, actual);
    events.importing();
    const imported = await ImportedFlow.import(rest, agent, instrumented).catch((error: unknown) => {
      const answer = refusal(error, 400, 409);
      throw answer === undefined ? error : invalidFlow([{ component: graph.groups[0]!.name, explanation: answer }]);
    });
    events.imported(imported, resolved);
    const processors = await imported.processors();
    return [{ resolved, imported }, processors];
  };

  let [loaded, processors] = await attempt();
  const actual = relationshipsOf(processors, loaded.imported);
  if (!isResolvedWith(loaded.resolved, actual)) {
    // Some relationships follow from properties in ways that only the processor knows, and each must lead somewhere.
    await events.remove();
    [loaded, processors] = await attempt(actual);
  }
  await validate(loaded, processors, catalog);
  return loaded;
}

/** The flow with this NiFi's names. Throws if it has problems that need no NiFi to find. */
export function prepared(given: FlowGraph, catalog: Catalog): FlowGraph {
  const graph = prepareFlow(given, catalog);
  refuse([
    ...foreignProblems(graph),
    ...typeProblems(graph, catalog),
    ...parameterProblems(graph),
    ...settingProblems(graph),
  ]);
  return graph;
}

/** What to import of a prepared flow. */
export function plan(
  graph: FlowGraph,
  catalog: Catalog,
  actual?: ResolvedFlow['relationships'],
): { resolved: ResolvedFlow; instrumented: FlowGraph } {
  const resolved = resolveFlow(graph, catalog, actual);
  const instrumented = withShortFetches(instrument(withoutBadConnections(resolved, catalog), catalog), catalog);
  return { resolved, instrumented };
}

/** Judges a flow that is in NiFi from an earlier test. False if its processors have other relationships this time. */
export async function validateAgain(loaded: Loaded, catalog: Catalog): Promise<boolean> {
  const processors = await loaded.imported.processors();
  if (!isResolvedWith(loaded.resolved, relationshipsOf(processors, loaded.imported))) return false;
  await validate(loaded, processors, catalog);
  return true;
}

function isResolvedWith({ relationships }: ResolvedFlow, actual: ReadonlyMap<string, readonly string[]>): boolean {
  return [...actual].every(([id, names]) => String(relationships.get(id)?.toSorted() ?? names) === String(names));
}

async function validate({ imported, resolved }: Loaded, judged: ProcessorVerdict[], catalog: Catalog): Promise<void> {
  const serviceProblems = await enableServices(imported);
  const hasNewServices = imported.graph.services.length > 0 && serviceProblems.length === 0;
  const processors = hasNewServices ? await revalidated(imported) : judged;
  const misnamed = await misnamedProperties(imported, catalog);
  const isTold = ({ component, subject, explanation }: FlowProblem): boolean =>
    misnamed.some((each) => each.component === component && each.subject === subject) ||
    (serviceProblems.length > 0 && isAboutServiceState(explanation));
  const verdicts = [...serviceProblems, ...processors.flatMap(validationProblems)];
  refuse([...connectionProblems(resolved, catalog), ...misnamed, ...verdicts.filter((problem) => !isTold(problem))]);
}

function refuse(problems: readonly FlowProblem[]): void {
  if (problems.length > 0)
    throw invalidFlow([...new Map(problems.map((problem) => [describeProblem(problem), problem])).values()]);
}

function foreignProblems(graph: FlowGraph): FlowProblem[] {
  return [
    ...enabledExtensions(graph)
      .filter((node) => node.implementation)
      .map(({ name }) => ({
        component: name,
        explanation: 'is written in TypeScript, which only the engine "embedded" runs',
      })),
    ...statelessProblems(graph),
  ];
}

/** NiFi would refuse the whole import over a bad connection. Left out, it is reported with NiFi's other findings. */
function withoutBadConnections(flow: ResolvedFlow, catalog: Catalog): ResolvedFlow {
  const forbidden = new Set(
    flow.graph.components
      .filter((node) => node.kind === 'processor' && catalog.processor(node)?.input === 'forbidden')
      .map(({ id }) => id),
  );
  const connections = flow.graph.connections.filter(
    ({ sourceId, destinationId, relationships }) =>
      !forbidden.has(destinationId) && (relationships.length > 0 || !flow.relationships.has(sourceId)),
  );
  if (connections.length === flow.graph.connections.length) return flow;
  // Resolving again auto-terminates what those connections had.
  return resolveFlow({ ...flow.graph, connections }, catalog, flow.relationships);
}

function relationshipsOf(processors: readonly ProcessorVerdict[], flow: ImportedFlow): Map<string, string[]> {
  // A Python processor has no relationships until it has loaded, which one that is broken or disabled may not have.
  const inPython = new Set(
    flow.graph.components
      .filter(isProcessor)
      .filter(isPython)
      .map(({ id }) => flow.nifiId(id)),
  );
  const known = processors.filter(({ id, component }) => component.relationships.length > 0 || !inPython.has(id));
  return new Map(known.map(({ id, component }) => [flow.graphId(id)!, component.relationships.toSorted()]));
}

function revalidated(flow: ImportedFlow): Promise<ProcessorVerdict[]> {
  const isAnyDisabled = flow.graph.services.some((service) => service.disabled);
  const read = async (): Promise<ProcessorVerdict[] | false> => {
    const processors = await flow.processors();
    return (
      (isAnyDisabled || !processors.some(({ component }) => component.state !== 'DISABLED' && isStale(component))) &&
      processors
    );
  };
  return poll(read, STEP_TIMEOUT_MS, () => 'NiFi did not finish validating the flow.');
}
