import type { Stats } from 'node:fs';
import type { ProcessContext } from '../../api/definition';
import { StandardValidators as is } from '../../api/standard-validators';
import { modifiedAt } from './walk';

/** The clock that stamps a test's input may be a little ahead of the engine's. */
const CLOCK_SKEW_MS = 1000;

/** The properties by which GetFile and ListFile pass files over, but for their patterns. */
export const FILE_LIMITS = {
  'Ignore Hidden Files': { required: true },
  'Minimum File Age': { required: true, validators: [is.timePeriod] },
  'Maximum File Age': { validators: [is.timePeriodBetween(100, Infinity)] },
  'Minimum File Size': { required: true, validators: [is.dataSize] },
  'Maximum File Size': { validators: [is.dataSize] },
} as const;

export function limitsOf(
  context: Pick<ProcessContext<typeof FILE_LIMITS>, 'property' | 'now' | 'waitsUntil'>,
): (name: string, stats: Stats) => boolean {
  const skipsHidden = context.property('Ignore Hidden Files').asBoolean();
  const minAge = context.property('Minimum File Age').asDurationMs();
  const maxAge = context.property('Maximum File Age').asDurationMs() ?? Infinity;
  const minSize = context.property('Minimum File Size').asBytes();
  const maxSize = context.property('Maximum File Size').asBytes() ?? Infinity;
  return (name, stats) => {
    const age = context.now() - modifiedAt(stats);
    if (stats.size < minSize || stats.size > maxSize || age > maxAge || (skipsHidden && name.startsWith('.')))
      return false;
    const isOldEnough = age >= (minAge || -CLOCK_SKEW_MS);
    if (!isOldEnough) context.waitsUntil(modifiedAt(stats) + minAge, 'file age');
    return isOldEnough;
  };
}
