import * as joda from '@js-joda/core';
import { excerpt, JavaException, refusal } from '../errors';
import { type Element, type Field, type NumberStyle, numberStyle, offsetStyle, wordsOf } from './pattern';
import type { Zone } from './zones';

const { ChronoField, DateTimeFormatterBuilder, DayOfWeek, IsoFields, TemporalAdjusters } = joda;

export type Printer = (time: joda.OffsetDateTime, zone: Zone) => string;

const FIELDS: Readonly<Record<string, joda.TemporalField>> = {
  G: ChronoField.ERA,
  u: ChronoField.YEAR,
  y: ChronoField.YEAR_OF_ERA,
  Q: IsoFields.QUARTER_OF_YEAR,
  q: IsoFields.QUARTER_OF_YEAR,
  M: ChronoField.MONTH_OF_YEAR,
  L: ChronoField.MONTH_OF_YEAR,
  D: ChronoField.DAY_OF_YEAR,
  d: ChronoField.DAY_OF_MONTH,
  F: ChronoField.ALIGNED_WEEK_OF_MONTH,
  E: ChronoField.DAY_OF_WEEK,
  e: ChronoField.DAY_OF_WEEK,
  c: ChronoField.DAY_OF_WEEK,
  a: ChronoField.AMPM_OF_DAY,
  H: ChronoField.HOUR_OF_DAY,
  k: ChronoField.CLOCK_HOUR_OF_DAY,
  K: ChronoField.HOUR_OF_AMPM,
  h: ChronoField.CLOCK_HOUR_OF_AMPM,
  m: ChronoField.MINUTE_OF_HOUR,
  s: ChronoField.SECOND_OF_MINUTE,
  A: ChronoField.MILLI_OF_DAY,
  n: ChronoField.NANO_OF_SECOND,
  N: ChronoField.NANO_OF_DAY,
  Y: ChronoField.YEAR,
  w: ChronoField.ALIGNED_WEEK_OF_YEAR,
  W: ChronoField.ALIGNED_WEEK_OF_MONTH,
};

const endOfWeek = (time: joda.OffsetDateTime): joda.OffsetDateTime =>
  time.with(TemporalAdjusters.nextOrSame(DayOfWeek.SATURDAY));

/** js-joda has no American weeks, which run from Sunday. Each of their fields is an ISO field of a nearby day. */
const WEEK_SHIFTS: Readonly<Record<string, (time: joda.OffsetDateTime) => joda.OffsetDateTime>> = {
  Y: endOfWeek,
  w: endOfWeek,
  e: (time) => time.plusDays(1),
  c: (time) => time.plusDays(1),
};

function printerOf(builder: joda.DateTimeFormatterBuilder): (time: joda.OffsetDateTime) => string {
  const formatter = builder.toFormatter();
  return (time) => formatter.format(time);
}

function numberPrinter({ letter, count }: Field, { min, max, sign }: NumberStyle): Printer {
  const builder = new DateTimeFormatterBuilder();
  if (letter === 'S') return printerOf(builder.appendFraction(ChronoField.NANO_OF_SECOND, count, count, false));
  if (letter === 'W')
    return (time) => String(Math.ceil((time.dayOfMonth() + (time.withDayOfMonth(1).dayOfWeek().value() % 7)) / 7));
  if ('uyY'.includes(letter) && count === 2) builder.appendValueReduced(FIELDS[letter]!, 2, 2, 2000);
  else builder.appendValue(FIELDS[letter]!, min, Math.min(max, 15), joda.SignStyle[sign]);
  const [print, shift] = [printerOf(builder), WEEK_SHIFTS[letter]];
  return shift ? (time) => print(shift(time)) : print;
}

function fieldPrinter(field: Field): Printer | undefined {
  const { letter, count } = field;
  if ('gBv'.includes(letter) || count > 10) return undefined;
  const [number, offset, words] = [numberStyle(field), offsetStyle(field), wordsOf(field)];
  if (number) return numberPrinter(field, number);
  if (offset) return printerOf(new DateTimeFormatterBuilder().appendOffset(...offset));
  if (words) return (time) => words[time.getLong(FIELDS[letter]!) - FIELDS[letter]!.range().minimum()]!;
  if (letter === 'V') return (_, zone) => zone.id;
  if (letter === 'z') return (time, zone) => zone.nameAt(time.toEpochSecond(), count === 4 ? 'long' : 'short');
  return (time) => {
    const full = time.offset().id().replace('Z', '');
    return `GMT${count === 4 ? full : full.replace(/^(.)0/, '$1').replace(/^(.\d+):00$/, '$1')}`;
  };
}

/** Translates each field of a pattern to a js-joda formatter. */
export function translateForPrinting(elements: readonly Element[], pattern: string): Printer {
  const printers = elements.map((element): Printer => {
    if (typeof element === 'string') return () => element;
    if ('bracket' in element) return () => '';
    const printer = fieldPrinter(element);
    if (!printer) throw refusal(`the letter "${element.letter}" in the date pattern ${excerpt(pattern)}`);
    return printer;
  });
  return (time, zone) => printers.map((print) => print(time, zone)).join('');
}

/** Runs js-joda, whose exceptions for values out of range are Java's. */
export function withJoda<T>(work: () => T): T {
  try {
    return work();
  } catch (cause) {
    throw cause instanceof joda.DateTimeException ? new JavaException(cause.message, { cause }) : cause;
  }
}
