import { statSync } from 'node:fs';
import { parseDataSizeBytes, parseDurationMs } from '../../flow/units';
import { validateExpression } from '../expression';
import { INT_MAX } from '../java/numbers';
import { compileJavaRegex } from '../java/regex';
import { charset } from './charset';
import type { PropertyValidator } from './properties';

const OTHER_THAN_TEXT = ['BOOLEAN', 'WHOLE_NUMBER', 'DECIMAL', 'NUMBER', 'DATE', 'INSTANT'] as const;

/** A validator of the final value, which lets an expression through because its result is not known yet. */
export function literal(check: PropertyValidator): PropertyValidator {
  return (subject, input, context) => context.hasExpression(subject) || check(subject, input, context);
}

function integerBetween(minimum: number, maximum: number): PropertyValidator {
  return literal((_, input) => {
    if (!/^[+-]?\d+$/.test(input)) return 'is not a whole number';
    return (Number(input) >= minimum && Number(input) <= maximum) || `must be from ${minimum} to ${maximum}`;
  });
}

function timePeriodBetween(minimumMs: number, maximumMs: number): PropertyValidator {
  return literal((_, input) => {
    const ms = input === input.trim() ? parseDurationMs(input) : undefined;
    if (ms === undefined) return 'is not a time period, such as "30 sec"';
    return ms < minimumMs ? `must be at least ${minimumMs} ms` : ms <= maximumMs || `must be at most ${maximumMs} ms`;
  });
}

function dataSizeBetween(minimumBytes: number, maximumBytes: number): PropertyValidator {
  return literal((_, input) => {
    const bytes = input === input.trim() ? parseDataSizeBytes(input) : undefined;
    if (bytes === undefined) return 'is not a data size, such as "1 MB"';
    if (bytes < minimumBytes) return `must be at least ${minimumBytes} B`;
    return bytes <= maximumBytes || `must be at most ${maximumBytes} B`;
  });
}

function exists(kind: 'file' | 'directory'): PropertyValidator {
  return literal((_, input, context) => {
    const stats = statSync(context.realPath(input), { throwIfNoEntry: false });
    if (stats === undefined) return `the ${kind} does not exist`;
    return stats.isDirectory() === (kind === 'directory') || `is not a ${kind}`;
  });
}

/** An expression passes if it gives text. */
function parsedBy(parse: (input: string) => unknown): PropertyValidator {
  return (subject, input, context) => {
    if (context.hasExpression(subject)) {
      const type = OTHER_THAN_TEXT.find((each) => validateExpression(input, each, context.nifiVersion) === undefined);
      return type === undefined || `gives a ${type}, but must give text`;
    }
    parse(input);
    return true;
  };
}

function matches(pattern: RegExp): PropertyValidator {
  return literal((_, input) => input.search(pattern) >= 0 || `does not match ${String(pattern)}`);
}

const nonEmpty: PropertyValidator = (_, input) => input !== '' || 'cannot be empty';
const nonBlank: PropertyValidator = (_, input) => input.trim() !== '' || 'cannot be blank';
const attributeName: PropertyValidator = (subject) =>
  subject.trim() !== '' || 'the name of an attribute cannot be blank';
const expression: PropertyValidator = (_, input, { nifiVersion }) =>
  validateExpression(input, undefined, nifiVersion) ?? true;
const booleanExpression: PropertyValidator = (_, input, { nifiVersion }) =>
  validateExpression(input, 'BOOLEAN', nifiVersion) ?? true;

/**
 * Validators for the usual kinds of value. Each lets an expression through, where the property takes them.
 *
 * @example
 * batchSize: { default: '10', validators: [StandardValidators.positiveInteger] }
 */
export const StandardValidators = {
  nonEmpty,
  nonBlank,
  /** For a dynamic property whose name becomes an attribute's. */
  attributeName,
  boolean: literal((_, input) => /^(true|false)$/i.test(input) || 'must be "true" or "false"'),
  integer: integerBetween(-INT_MAX - 1, INT_MAX),
  positiveInteger: integerBetween(1, INT_MAX),
  nonNegativeInteger: integerBetween(0, INT_MAX),
  port: integerBetween(0, 65535),
  integerBetween,
  timePeriod: timePeriodBetween(0, Infinity),
  timePeriodBetween,
  dataSize: dataSizeBetween(0, Infinity),
  dataSizeBetween,
  characterSet: parsedBy(charset),
  /** In Java's syntax. */
  regularExpression: parsedBy(compileJavaRegex),
  /** Text in which each `${...}` is well formed. */
  expression,
  /** Exactly one `${...}`, which gives true or false. */
  booleanExpression,
  url: literal(
    (_, input) =>
      (URL.canParse(input) && /^(https?|ftp|file):/i.test(input)) || 'is not a URL such as "http://host/path"',
  ),
  fileExists: exists('file'),
  directoryExists: exists('directory'),
  matches,
} as const;
