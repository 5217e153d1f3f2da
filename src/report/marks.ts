import { isLoss, type FlowFileEnd } from '../cluster/state/observation';
import type { DeploymentRecord } from '../cluster/explain/record';
import { byId, groupBy } from '../common/collections';
import { counted } from '../common/text';
import { fedComponents } from '../flow/flow-index';
import { countsOf, unusedOf, type FlowCoverage } from './coverage';

/** The most serious tone comes first. A group takes the most serious tone of its components. */
const TONES = ['bad', 'warn', 'good', 'plain'] as const;
export type Tone = (typeof TONES)[number];

export interface Note {
  readonly text: string;
  readonly tone: Tone;
}

/** What is drawn over a flow. */
export interface Marks {
  /** By outlet. Absent for a flow that has not run. */
  readonly counts?: ReadonlyMap<string, number>;
  markOf(componentId: string): { readonly tone: Tone; readonly notes: readonly Note[] };
}

export const NO_MARKS: Marks = { markOf: () => ({ tone: 'plain', notes: [] }) };

export function gravest(tones: readonly Tone[]): Tone {
  return TONES.find((tone) => tones.includes(tone)) ?? 'plain';
}

/** `hasFailed` also marks the sources of a flow in which nothing moved, which is normal in a test that passed. */
export function runMarks({ graph, outlets, ends, logs, problems }: DeploymentRecord, hasFailed: boolean): Marks {
  const endsAt = groupBy(ends, ({ componentId }) => componentId);
  const errorsAt = groupBy(
    logs.filter(({ level }) => level === 'error'),
    ({ componentId }) => componentId,
  );
  const givers = new Set(outlets.map(({ componentId }) => componentId));
  const fed = fedComponents(graph.connections);
  const hasRun = problems.length === 0;
  return {
    counts: hasRun ? countsOf(outlets) : undefined,
    markOf(id) {
      const errors = errorsAt.get(id)?.length;
      const isSilent = hasFailed && hasRun && outlets.length === 0 && !fed.has(id);
      const notes: Note[] = [
        ...problems
          .filter(({ componentIds }) => componentIds.includes(id))
          .map(({ subject, explanation }): Note => ({
            tone: 'bad',
            text: subject ? `invalid ${subject}` : explanation,
          })),
        ...(endsAt.get(id) ?? []).map(noteOf),
        ...(errors ? [{ tone: 'warn', text: `${counted(errors, 'error')} logged` } as const] : []),
        ...(isSilent ? [{ tone: 'warn', text: 'gave no FlowFile' } as const] : []),
      ];
      return { tone: gravest([...notes.map(({ tone }) => tone), givers.has(id) ? 'good' : 'plain']), notes };
    },
  };
}

function noteOf(end: FlowFileEnd): Note {
  const { count, fate, relationship } = end;
  const text = `${count} ${fate === 'waiting' ? 'queued' : fate}${relationship ? ` on ${relationship}` : ''}`;
  return { text, tone: isLoss(end) ? 'bad' : fate === 'ended' ? 'plain' : 'warn' };
}

export function coverageMarks({ details, outlets }: FlowCoverage): Marks {
  const processors = byId(details);
  return {
    counts: countsOf(outlets),
    markOf(id) {
      const processor = processors.get(id);
      if (!processor) return { tone: 'plain', notes: [] };
      if (!processor.covered) return { tone: 'bad', notes: [{ tone: 'bad', text: 'no data' }] };
      const notes = unusedOf(processor).map((name): Note => ({ tone: 'warn', text: `no data on ${name}` }));
      return { tone: notes.length > 0 ? 'warn' : 'good', notes };
    },
  };
}
