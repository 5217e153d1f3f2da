import type { Catalog } from '../../catalog/catalog';
import { mapExtensions } from '../../flow/extensions';
import { isProcessor, type FlowGraph, type Schedule } from '../../flow/graph';
import { invalidFlow, type FlowProblem } from '../../flow/problems';
import { MINIFI_CPP_BUNDLE_GROUP, NIFI_DEFAULTS } from '../flow-definition';
import { upgradeCron } from './cron';
import { fitNames } from './names';
import { pinDefaults, upgradeValues } from './properties';
import { upgradeVariables } from './variables';

const BEFORE_NIFI_2 = /^[01]\./;

/**
 * Puts any flow in the catalog's property names, and makes a loaded one what it would be after an upgrade to the
 * catalog's version. Refuses what no upgrade can keep.
 */
export function upgradeFlow(given: FlowGraph, catalog: Catalog): FlowGraph {
  const graph = mapExtensions(given, (node) => {
    const type = catalog.typeOf(node);
    if (!type) return node;
    const fitted = fitNames(node, given, type);
    return node.fromFile ? fitted : pinDefaults(fitted, type);
  });
  const { origin } = graph;
  const { version, processors } = catalog.manifest;
  const isCpp = processors.some(
    ({ bundle }) => bundle.group === MINIFI_CPP_BUNDLE_GROUP && !bundle.artifact.endsWith('-nar'),
  );
  if (!origin || isCpp || version.startsWith('1.')) return graph;

  // Files without bundles come from before NiFi 1.2, or from MiNiFi 1.
  const hasQuartz = origin.dialect === 'nifi' && BEFORE_NIFI_2.test(origin.version ?? '1.');
  const problems: FlowProblem[] = [];
  const upgrade = (component: string, schedule: Schedule): Schedule => {
    if (schedule.strategy === 'event') return { strategy: 'timer', period: NIFI_DEFAULTS.period };
    if (schedule.strategy !== 'cron' || !hasQuartz) return schedule;
    const expression = upgradeCron(schedule.expression);
    if (expression !== undefined) return { strategy: 'cron', expression };
    const explanation = `names a year, as ${exporterOf(graph)} could and NiFi ${version} cannot. Give another with "schedules"`;
    problems.push({ component, subject: 'schedule', input: schedule.expression, explanation });
    return schedule;
  };
  const components = graph.components.map((node) =>
    isProcessor(node) && node.schedule ? { ...node, schedule: upgrade(node.name, node.schedule) } : node,
  );
  if (problems.length > 0) throw invalidFlow(problems);

  const upgraded = mapExtensions({ ...graph, components }, (node) => {
    const type = catalog.typeOf(node);
    return type ? upgradeValues(node, type) : node;
  });
  return upgradeVariables(upgraded, catalog);
}

function exporterOf({ origin }: FlowGraph): string {
  return origin?.version === undefined ? 'the NiFi that exported it' : `NiFi ${origin.version}, which exported it,`;
}
