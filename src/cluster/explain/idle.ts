import { adviceFirst } from '../../common/advice';
import { isProcessor } from '../../flow/graph';
import { fedComponents } from '../../flow/flow-index';
import type { Observation } from '../state/observation';
import { destinationOf } from '../time/waiting';

/** A sentence for each processor that could have given output and has not run: it is disabled, or its cron has not fired. */
export function idleProcessors({ deployed, snapshot }: Observation): string[] {
  const { index } = deployed;
  const fed = fedComponents(index.graph.connections);
  const queued = new Set(snapshot.queues.map(({ connectionId }) => destinationOf(deployed, connectionId)));
  return index.graph.components.flatMap((node) => {
    const name = index.label(node.id);
    const isDisabled = 'disabled' in node && node.disabled;
    if (isDisabled) return queued.has(node.id) || !fed.has(node.id) ? `${name} is disabled.` : [];
    if (!isProcessor(node) || node.schedule?.strategy !== 'cron') return [];
    const cron = `${name} runs on the cron schedule "${node.schedule.expression}"`;
    if (queued.has(node.id)) return `${cron}, and its next time has not come.`;
    if (!snapshot.sources.some(({ componentId, runs }) => componentId === node.id && runs === 0)) return [];
    return `${cron}, which has not fired.${deployed.isTimed ? ` ${adviceFirst('runSource', name)}.` : ''}`;
  });
}
