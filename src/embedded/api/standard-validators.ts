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
 * const properties = { batchSize: { default: '10', validators: [StandardValidators.positiveInteger] } };
 */
export const StandardValidators = {
  /** Any text but the empty one. */
  nonEmpty,
  /** Text that is more than white space. */
  nonBlank,
  /** For a dynamic property whose name becomes an attribute's. */
  attributeName,
  /** `true` or `false`, in any letter case. */
  boolean: literal((_, input) => /^(true|false)$/i.test(input) || 'must be "true" or "false"'),
  /** A whole number that fits Java's `int`. */
  integer: integerBetween(-INT_MAX - 1, INT_MAX),
  /** A whole number from 1. */
  positiveInteger: integerBetween(1, INT_MAX),
  /** A whole number from 0. */
  nonNegativeInteger: integerBetween(0, INT_MAX),
  /** A whole number from 0 to 65535. */
  port: integerBetween(0, 65535),
  /** Makes a validator of whole numbers from the minimum to the maximum. */
  integerBetween,
  /** A time period, such as `30 sec`. */
  timePeriod: timePeriodBetween(0, Infinity),
  /** Makes a validator of time periods from the minimum to the maximum. */
  timePeriodBetween,
  /** A data size, such as `1 MB`. */
  dataSize: dataSizeBetween(0, Infinity),
  /** Makes a validator of data sizes from the minimum to the maximum. */
  dataSizeBetween,
  /** The name of a character set, such as `UTF-8`. */
  characterSet: parsedBy(charset),
  /** A regular expression in Java's syntax. */
  regularExpression: parsedBy(compileJavaRegex),
  /** Text in which each `${...}` is well formed. */
  expression,
  /** Exactly one `${...}`, which gives true or false. */
  booleanExpression,
  /** A URL with the scheme `http`, `https`, `ftp` or `file`. */
  url: literal(
    (_, input) =>
      (URL.canParse(input) && /^(https?|ftp|file):/i.test(input)) || 'is not a URL such as "http://host/path"',
  ),
  /** The path of a file that exists. */
  fileExists: exists('file'),
  /** The path of a directory that exists. */
  directoryExists: exists('directory'),
  /** Makes a validator of text in which the pattern is found. */
  matches,
} as const;
