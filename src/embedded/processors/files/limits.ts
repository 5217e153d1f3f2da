import type { Stats } from 'node:fs';
import type { PropertyContext } from '../../api/properties';
import { StandardValidators as is } from '../../api/standard-validators';
import { modifiedAt } from './walk';

/** The properties by which GetFile and ListFile pass files over, but for their patterns. */
export const FILE_LIMITS = {
  'Ignore Hidden Files': { required: true },
  'Minimum File Age': { required: true, validators: [is.timePeriod] },
  'Maximum File Age': { validators: [is.timePeriodBetween(100, Infinity)] },
  'Minimum File Size': { required: true, validators: [is.dataSize] },
  'Maximum File Size': { validators: [is.dataSize] },
} as const;

export function limitsOf(
  context: Pick<PropertyContext<typeof FILE_LIMITS>, 'property'>,
): (name: string, stats: Stats) => boolean {
  const skipsHidden = context.property('Ignore Hidden Files').asBoolean();
  const minAge = context.property('Minimum File Age').asDurationMs();
  const maxAge = context.property('Maximum File Age').asDurationMs() ?? Infinity;
  const minSize = context.property('Minimum File Size').asBytes();
  const maxSize = context.property('Maximum File Size').asBytes() ?? Infinity;
  return (name, stats) => {
    const age = Date.now() - modifiedAt(stats);
    const fits = stats.size >= minSize && stats.size <= maxSize && age >= minAge && age <= maxAge;
    return fits && !(skipsHidden && name.startsWith('.'));
  };
}
