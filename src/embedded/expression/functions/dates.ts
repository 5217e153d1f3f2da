import { catching, JavaException, refusal } from '../../java/errors';
import { exactLong } from '../../java/numbers';
import { cast } from '../casts';
import type { ResultType, Term } from '../term';
import { dates, defaultZone, millisOf, NANOS_PER_MILLI } from '../times';
import { type Method, method, present } from './define';

type Literal = string | null | undefined;

/** NiFi checks the plain pattern of `format` and `toDate`, and then their plain zone, when it validates. */
function validating(use: 'format' | 'parse'): (pattern?: Literal, zone?: Literal) => void {
  return (pattern, zone) => {
    if (pattern === undefined) return;
    const compiled = dates().compileDatePattern(present(pattern, 'the date pattern'));
    if (zone !== undefined) dates().zoneOf(present(zone, 'the time zone'));
    compiled.prepare(use);
  };
}

/** With instants, a bad pattern fails only when it runs. A refusal need not wait. */
function refusing(use: 'format' | 'parse'): (pattern?: Literal) => void {
  return (pattern) =>
    catching(
      () => validating(use)(pattern),
      () => undefined,
    );
}

function patternToPrint(pattern: string | null): string {
  // NiFi returns no result at all here, and what then happens depends on the function around.
  if (pattern === null) throw refusal('formatting a date with a null pattern');
  return pattern;
}

/** `toDate` or `toInstant`, which takes anything but a text with a pattern for epoch milliseconds. */
function conversion(gives: ResultType, factor: bigint, fromText: Method): Method {
  const fromNumber = method({ on: 'WHOLE_NUMBER', gives }, (millis) => millis * factor);
  return {
    arity: [0, 2],
    build(subject, args) {
      if (args.length > 0 && args.length < fromText.arity[0])
        throw new JavaException('a pattern needs a time zone too');
      return subject.type === 'STRING' && args.length > 0
        ? fromText.build(subject, args)
        : fromNumber.build(subject, []);
    },
  };
}

function sinceEpoch(unit: bigint): Method {
  const count = method({ on: 'INSTANT', gives: 'NUMBER' }, (instant) => exactLong(instant / unit));
  return {
    arity: [0, 0],
    build(subject) {
      if (subject.type !== 'INSTANT')
        throw new JavaException(`a ${subject.type} is no INSTANT; call toInstant() first`);
      return count.build(subject, []);
    },
  };
}

/** NiFi evaluates the pattern, and so meets its failures, even when the text is null. */
function alwaysReadingPattern(parse: Method): Method {
  return {
    arity: parse.arity,
    build(subject, args) {
      const [term, pattern]: [Term, Term] = [parse.build(subject, args), cast(args[0]!, 'STRING')];
      return { ...term, evaluate: (run) => term.evaluate(run) ?? (pattern.evaluate(run), null) };
    },
  };
}

const textToDate = method(
  { on: 'STRING', takes: ['STRING'], optional: ['STRING'], gives: 'DATE', check: validating('parse') },
  (text, [argument, zone], run) => {
    const pattern = argument();
    if (pattern === null) return null;
    const [compiled, id, local] = [dates().compileDatePattern(pattern), zone?.() ?? null, defaultZone(run)];
    const named = id === null ? local : dates().zoneOf(id);
    return millisOf(compiled.parseLeniently(text, named, local, run));
  },
);

const textToInstant = method(
  { on: 'STRING', takes: ['STRING', 'STRING'], gives: 'INSTANT', check: refusing('parse') },
  (text, [argument, zone]) => {
    const pattern = argument();
    if (pattern === null) return null;
    return dates()
      .compileDatePattern(pattern)
      .parse(text, dates().zoneOf(present(zone(), 'the time zone')));
  },
);

export const DATE_METHODS: Record<string, Method> = {
  format: method(
    { on: 'DATE', takes: ['STRING'], optional: ['STRING'], gives: 'STRING', check: validating('format') },
    (millis, [pattern, zone], run) => {
      const [compiled, id] = [dates().compileDatePattern(patternToPrint(pattern())), zone?.() ?? null];
      return compiled.format(millis * NANOS_PER_MILLI, id === null ? defaultZone(run) : dates().zoneOf(id));
    },
  ),
  formatInstant: method(
    { on: 'INSTANT', takes: ['STRING', 'STRING'], gives: 'STRING', check: refusing('format') },
    (instant, [pattern, zone]) => {
      const compiled = dates().compileDatePattern(patternToPrint(pattern()));
      return compiled.format(instant, dates().zoneOf(present(zone(), 'the time zone')));
    },
  ),
  toDate: conversion('DATE', 1n, alwaysReadingPattern(textToDate)),
  toInstant: conversion('INSTANT', NANOS_PER_MILLI, alwaysReadingPattern(textToInstant)),
  toMicros: sinceEpoch(1000n),
  toNanos: sinceEpoch(1n),
};
