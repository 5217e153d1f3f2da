import type { ProcessContext } from '../../api/definition';
import type { PropertyValidator } from '../../api/properties';
import { StandardValidators as is } from '../../api/standard-validators';
import { INT_MAX } from '../../java/numbers';
import { EXACT_LEVELS } from '../deflate';

const isDelimiter: PropertyValidator = (subject, input, context) =>
  context.property('Delimiter Strategy').value !== 'Filename' || is.fileExists(subject, input, context);
const delimiter = { validators: [is.nonEmpty, isDelimiter] } as const;

export const MERGE_PROPERTIES = {
  'Merge Strategy': { required: true },
  'Merge Format': { required: true, only: ['Binary Concatenation', 'TAR', 'ZIP'] },
  'Attribute Strategy': { required: true },
  'Correlation Attribute Name': { validators: [is.nonBlank] },
  'Minimum Number of Entries': { required: true, validators: [is.positiveInteger] },
  'Maximum Number of Entries': { required: true, validators: [is.positiveInteger] },
  'Minimum Group Size': { required: true, validators: [is.dataSize] },
  'Maximum Group Size': { validators: [is.dataSize] },
  'Bin Termination Check': { validators: [is.booleanExpression] },
  'FlowFile Insertion Strategy': { required: true },
  'Max Bin Age': { validators: [is.timePeriodBetween(1000, INT_MAX * 1000)] },
  'Maximum number of Bins': { required: true, validators: [is.positiveInteger] },
  'Delimiter Strategy': { required: true },
  'Header File': delimiter,
  'Footer File': delimiter,
  'Demarcator File': delimiter,
  'Compression Level': { required: true, only: EXACT_LEVELS },
  'Keep Path': { required: true },
  'Tar Modified Time': { required: true, validators: [is.nonEmpty] },
} as const;

export type MergeContext = ProcessContext<typeof MERGE_PROPERTIES>;
