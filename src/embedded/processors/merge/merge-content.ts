import type { ValidationFailure } from '../../api/properties';
import type { FlowFile, ProcessSession } from '../../api/session';
import { builtIn } from '../built-in';
import { routeToFailure } from '../routes';
import { NO_LIMITS, type BinLimits } from './bin';
import { Binner } from './binner';
import { mergeBin } from './merge-bin';
import { MERGE_PROPERTIES, type MergeContext } from './properties';
import { isSince } from '../../java/versions';

const BATCH = 1000;

export const MergeContent = builtIn({
  name: 'org.apache.nifi.processors.standard.MergeContent',
  properties: MERGE_PROPERTIES,
  triggerWhenEmpty: true,
  triggerSerially: true,
  validate(context) {
    const { minBytes, maxBytes, minEntries, maxEntries } = limitsOf(context);
    const above = (subject: 'Minimum Group Size' | 'Minimum Number of Entries'): ValidationFailure[] => [
      { subject, input: context.property(subject).value, explanation: 'is above the maximum' },
    ];
    return [
      ...(minBytes > maxBytes ? above('Minimum Group Size') : []),
      ...(minEntries > maxEntries ? above('Minimum Number of Entries') : []),
    ];
  },
  onScheduled(context) {
    const defragments = context.property('Merge Strategy').value === 'Defragment';
    return new Binner({
      ...limitsOf(context),
      defragments,
      maxBins: context.property('Maximum number of Bins').asInteger(),
      // NiFi counts whole seconds.
      maxAgeMs: Math.floor((context.property('Max Bin Age').asDurationMs() ?? Infinity) / 1000) * 1000,
      agesWhileBusy: isSince(context, '2.5.0'),
      insertion: context.property('FlowFile Insertion Strategy').value,
      endsBin: (flowFile) => !defragments && context.property('Bin Termination Check').asBoolean(flowFile) === true,
      newSession: () => context.newSession(),
      now: () => context.now(),
    });
  },
  async onTrigger(context, session, binner) {
    let isIdle = true;
    for (let batch; binner.hasRoom && (batch = session.getBatch(BATCH)).length > 0;) {
      for (const [group, flowFiles] of grouped(context, session, batch)) {
        for (const flowFile of flowFiles) binner.add(group, flowFile, session);
        isIdle = false;
      }
    }
    session.commit();
    binner.sweep(isIdle);
    if (binner.timeoutAt < Infinity) context.waitsUntil(binner.timeoutAt, 'bin age');
    for (let bin; (bin = binner.ready.shift());) {
      try {
        await mergeBin(context, bin);
        bin.session.commit();
      } catch (error) {
        bin.session.rollback({ penalize: true });
        throw error;
      }
    }
  },
  onStopped: (_, binner) => binner.rollback(),
});

type Settings = Pick<MergeContext, 'property' | 'nifiVersion'>;

/** From 2.4.0 on, Defragment ignores the properties of bin packing. */
function goesByFragmentsAlone(context: Settings): boolean {
  return context.property('Merge Strategy').value === 'Defragment' && isSince(context, '2.4.0');
}

function limitsOf(context: Settings): BinLimits {
  if (goesByFragmentsAlone(context)) return NO_LIMITS;
  return {
    minBytes: context.property('Minimum Group Size').asBytes(),
    maxBytes: context.property('Maximum Group Size').asBytes() ?? Infinity,
    minEntries: context.property('Minimum Number of Entries').asInteger(),
    maxEntries: context.property('Maximum Number of Entries').asInteger(),
  };
}

function grouped(
  context: MergeContext,
  session: ProcessSession,
  batch: readonly FlowFile[],
): Map<string | undefined, FlowFile[]> {
  const defragments = context.property('Merge Strategy').value === 'Defragment';
  const correlates = !goesByFragmentsAlone(context);
  const groups = new Map<string | undefined, FlowFile[]>();
  for (const flowFile of batch) {
    try {
      const name = correlates ? context.property('Correlation Attribute Name').evaluate(flowFile) : undefined;
      const correlated = name === undefined ? undefined : flowFile.attributes[name];
      const group = correlated ?? (defragments ? flowFile.attributes['fragment.identifier'] : undefined);
      (groups.get(group) ?? groups.set(group, []).get(group)!).push(flowFile);
    } catch (error) {
      // NiFi commits here, which fails, and so rolls all back, unless the FlowFile came alone.
      if (batch.length > 1) throw error;
      routeToFailure(context, session, flowFile, error);
    }
  }
  return groups;
}
