import { JavaException } from '../java/errors';
import { formatDouble, longValue, parseDouble, parseLong } from '../java/numbers';
import { trim } from '../java/strings';
import { dateFromText, dateToText, instantFromText, instantToText, millisOf, NANOS_PER_MILLI } from './times';
import type { ResultType, Run, Term, ValueTypes } from './term';

const WHOLE = /^([+-]?)(?:(\d+)|0x([\da-f]+))$/i;
const DECIMAL =
  /^[+-]?(?:Infinity|NaN|\d+\.\d+(?:[eE][+-]?\d+)?|\.\d+(?:[eE][+-]?\d+)?|0[xX](?:[\da-fA-F]+(?:\.[\da-fA-F]*)?[pP][+-]?\d+|\.[\da-fA-F]+(?:[pP][+-]?\d+)?))$/;

/** NiFi's reading of text as a number, which takes `1.5e3` and `0x1F` but neither `1e3` nor `1.`. */
function numberFromText(text: string): bigint | number | null {
  const trimmed = trim(text);
  const whole = WHOLE.exec(trimmed);
  if (whole) return whole[2] ? parseLong(trimmed) : parseLong(whole[1]! + whole[3]!, 16);
  return DECIMAL.test(trimmed) ? parseDouble(trimmed) : null;
}

function numberToText(value: bigint | number): string {
  return typeof value === 'bigint' ? String(value) : formatDouble(value);
}

type Conversions<To extends ResultType> = {
  readonly [From in ResultType]?: (value: ValueTypes[From], run: Run) => ValueTypes[To] | null;
};

const same = <T>(value: T): T => value;
const instantOf = (millis: bigint | number): bigint => longValue(millis) * NANOS_PER_MILLI;

function viaNumber<T>(convert: (value: bigint | number) => T): (text: string) => T | null {
  return (text) => {
    const value = numberFromText(text);
    return value === null ? null : convert(value);
  };
}

const CONVERSIONS: { readonly [To in ResultType]: Conversions<To> } = {
  STRING: {
    BOOLEAN: String,
    WHOLE_NUMBER: String,
    DECIMAL: formatDouble,
    NUMBER: numberToText,
    DATE: dateToText,
    INSTANT: instantToText,
  },
  BOOLEAN: { STRING: (text) => /^true$/i.test(trim(text)) },
  WHOLE_NUMBER: { STRING: viaNumber(longValue), DECIMAL: longValue, NUMBER: longValue, DATE: same, INSTANT: millisOf },
  DECIMAL: { STRING: viaNumber(Number), WHOLE_NUMBER: Number, NUMBER: Number, DATE: Number },
  NUMBER: { STRING: numberFromText, WHOLE_NUMBER: same, DECIMAL: same, DATE: same, INSTANT: millisOf },
  // NiFi accepts a date where it wants an instant, and the reverse, but makes null of both.
  DATE: { STRING: dateFromText, WHOLE_NUMBER: same, DECIMAL: longValue, NUMBER: longValue, INSTANT: () => null },
  INSTANT: {
    STRING: instantFromText,
    WHOLE_NUMBER: instantOf,
    DECIMAL: instantOf,
    NUMBER: instantOf,
    DATE: () => null,
  },
};

/** `term` as the type `to`. Throws where NiFi finds the expression invalid. */
export function cast<To extends ResultType>(term: Term, to: To): Term<To> {
  if (term.role === 'reduction' && term.type === 'STRING' && (to === 'STRING' || to === 'BOOLEAN')) {
    throw new JavaException('the result of join() over several values cannot be used here; wrap it in literal()');
  }
  if (term.type === to) return term as Term<To>;
  const convert = CONVERSIONS[to][term.type] as ((value: unknown, run: Run) => ValueTypes[To] | null) | undefined;
  if (!convert) throw new JavaException(`a ${term.type} cannot be used as a ${to}`);
  return {
    type: to,
    subject: term,
    evaluate(run) {
      const value = term.evaluate(run);
      return value === null ? null : convert(value, run);
    },
  };
}

/** Like a cast to `STRING`, but for any term. */
export function printed(term: Term): Term<'STRING'> {
  return term.type === 'STRING' ? (term as Term<'STRING'>) : cast(term, 'STRING');
}
