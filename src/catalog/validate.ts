import { byId } from '../common/collections';
import { didYouMean, quoted } from '../common/suggest';
import { extensionsOf, isPython } from '../flow/extensions';
import { isProcessor, simpleName, type FlowGraph, type ProcessorNode, type ServiceNode } from '../flow/graph';
import { parameterReferences, parametersOf } from '../flow/parameters';
import type { FlowProblem } from '../flow/problems';
import { parseDataSizeBytes, parseDurationMs } from '../flow/units';
import type { Catalog } from './catalog';
import type { ResolvedFlow } from './resolve';
import { explainMissingType } from './type-history';
import { propertyProblems } from './validate-properties';
import { looseEnds } from './wiring';
import { advice, adviceFirst } from '../common/advice';

/** All that a catalog can tell about a resolved flow. An engine adds what its own validators find. */
export function findProblems(flow: ResolvedFlow, catalog: Catalog): FlowProblem[] {
  const { graph } = flow;
  return [
    ...typeProblems(graph, catalog),
    ...parameterProblems(graph),
    ...settingProblems(graph),
    ...connectionProblems(flow, catalog),
    ...enabledExtensions(graph).flatMap((node) => propertyProblems(node, graph, catalog)),
  ];
}

export function enabledExtensions(graph: FlowGraph): (ProcessorNode | ServiceNode)[] {
  return extensionsOf(graph).filter((node) => !node.disabled);
}

export function typeProblems(graph: FlowGraph, catalog: Catalog): FlowProblem[] {
  const exporter =
    graph.origin?.version === undefined ? '' : ` The flow was exported by version ${graph.origin.version}.`;
  return enabledExtensions(graph)
    .filter((node) => !catalog.typeOf(node))
    .map((node) => {
      const installed = catalog.manifest[node.kind === 'processor' ? 'processors' : 'services'].map(({ type }) => type);
      const moved = installed.find((type) => simpleName(type) === simpleName(node.type));
      const hint = moved ? ` Did you mean "${moved}"?` : didYouMean(simpleName(node.type), installed.map(simpleName));
      const { version } = catalog.manifest;
      const fate = catalog.kind === 'minifi-cpp' ? '' : explainMissingType(node, version, catalog.kind === 'nifi');
      const elsewhere = catalog.kind === 'embedded' ? ` If NiFi has it, ${advice('useNifi')}.` : '';
      const reason =
        catalog.kind === 'nifi' && isPython(node)
          ? `${hint} It is written in Python: ${advice('addPython')}.`
          : fate
            ? ` ${fate}${exporter}`
            : hint + exporter + elsewhere;
      const explanation = `this engine (version ${version}) has no such ${node.kind}.${reason}`;
      return { component: node.name, subject: 'type', input: node.type, explanation };
    });
}

export function parameterProblems(graph: FlowGraph): FlowProblem[] {
  return enabledExtensions(graph).flatMap((node) => {
    const parameters = parametersOf(graph, node.groupId);
    return Object.entries(node.properties).flatMap(([subject, value]) =>
      parameterReferences(value ?? '')
        // Text such as `#{a + b}` in a script is no parameter's name, and engines leave it alone.
        .filter((name) => /^[\w .-]+$/.test(name) && !parameters.has(name))
        .map((name) => ({
          component: node.name,
          subject,
          ...(!node.sensitiveProperties?.includes(subject) && { input: value! }),
          explanation: `there is no parameter "${name}".${didYouMean(name, [...parameters.keys()]) || ` ${adviceFirst(node.sensitiveProperties?.includes(subject) ? 'giveSecret' : 'giveParameter', name)}.`}`,
        })),
    );
  });
}

export function settingProblems(graph: FlowGraph): FlowProblem[] {
  const problems: FlowProblem[] = [];
  const check = (
    component: string,
    subject: string,
    input: string | undefined,
    parse: (text: string) => unknown,
  ): void => {
    if (input === undefined || input.includes('#{') || parse(input) !== undefined) return;
    const explanation =
      parse === parseDurationMs ? 'is not a time period such as "30 sec"' : 'is not a data size such as "1 GB"';
    problems.push({ component, subject, input, explanation });
  };
  for (const { name, schedule, penaltyDuration, yieldDuration, retry } of graph.components.filter(isProcessor)) {
    check(name, 'schedule', schedule?.strategy === 'timer' ? schedule.period : undefined, parseDurationMs);
    check(name, 'penaltyDuration', penaltyDuration, parseDurationMs);
    check(name, 'yieldDuration', yieldDuration, parseDurationMs);
    check(name, 'maxBackoffPeriod', retry?.maxBackoffPeriod, parseDurationMs);
  }
  const components = byId(graph.components);
  for (const connection of graph.connections) {
    const name = `${components.get(connection.sourceId)?.name} -> ${components.get(connection.destinationId)?.name}`;
    check(name, 'flowFileExpiration', connection.flowFileExpiration, parseDurationMs);
    check(name, 'backPressureDataSizeThreshold', connection.backPressureDataSizeThreshold, parseDataSizeBytes);
  }
  return problems;
}

export function connectionProblems(
  { graph, relationships, unterminated }: ResolvedFlow,
  catalog: Catalog,
): FlowProblem[] {
  const problems = looseEnds(graph, unterminated);
  const checkNames = (processor: ProcessorNode, names: readonly string[] = []): void => {
    const known = relationships.get(processor.id);
    for (const input of names.filter((name) => known && !known.includes(name))) {
      const explanation = `there is no such relationship.${didYouMean(input, known!) || ` It has ${quoted(known!)}.`}`;
      problems.push({ component: processor.name, subject: 'relationship', input, explanation });
    }
  };
  const components = byId(graph.components);
  for (const connection of graph.connections) {
    const source = components.get(connection.sourceId)!;
    const destination = components.get(connection.destinationId)!;
    if (isProcessor(source) && !source.disabled) {
      checkNames(source, connection.relationships);
      if (connection.relationships.length === 0) {
        const explanation = `has no main relationship for .to() to follow. Use .route() with one of ${quoted(relationships.get(source.id) ?? [])}`;
        problems.push({ component: source.name, explanation });
      }
    }
    if (isProcessor(destination) && !destination.disabled && catalog.processor(destination)?.input === 'forbidden') {
      problems.push({
        component: destination.name,
        explanation: `takes no input, but "${source.name}" is connected to it`,
      });
    }
  }
  for (const processor of graph.components.filter(isProcessor)) {
    checkNames(processor, processor.excused);
    // An export may keep the name of a route that has since been removed.
    if (!graph.origin) checkNames(processor, processor.retry?.relationships);
  }
  return problems;
}
