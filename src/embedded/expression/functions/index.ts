import { DATE_METHODS } from './dates';
import type { Method } from './define';
import { ENCODING_METHODS } from './encodings';
import { JSON_METHODS } from './json';
import { LOGIC_METHODS, REDUCERS } from './logic';
import { NUMBER_METHODS } from './numbers';
import { PATTERN_METHODS } from './patterns';
import { evaluateELString, SOURCE_FUNCTIONS } from './sources';
import { STRING_METHODS } from './strings';

const METHOD_GROUPS: Readonly<Record<string, Readonly<Record<string, Method>>>> = {
  Logic: LOGIC_METHODS,
  Strings: { ...STRING_METHODS, evaluateELString },
  'Regular expressions': PATTERN_METHODS,
  Encodings: ENCODING_METHODS,
  JSON: JSON_METHODS,
  Numbers: NUMBER_METHODS,
  Dates: DATE_METHODS,
  'Several values': REDUCERS,
};

export const METHODS = new Map(Object.values(METHOD_GROUPS).flatMap((group) => Object.entries(group)));
export const SOURCES = new Map(Object.entries(SOURCE_FUNCTIONS));
export const SELECTORS = new Map<string, { quantifier: 'any' | 'all'; selects: 'named' | 'matching' | 'delineated' }>([
  ['anyAttribute', { quantifier: 'any', selects: 'named' }],
  ['allAttributes', { quantifier: 'all', selects: 'named' }],
  ['anyMatchingAttribute', { quantifier: 'any', selects: 'matching' }],
  ['allMatchingAttributes', { quantifier: 'all', selects: 'matching' }],
  ['anyDelineatedValue', { quantifier: 'any', selects: 'delineated' }],
  ['allDelineatedValues', { quantifier: 'all', selects: 'delineated' }],
]);

export interface ExpressionFunction {
  readonly name: string;
  readonly group: string;
}

/** Every function of the Expression Language. `math` comes twice, because it also runs without a subject. */
export const EXPRESSION_FUNCTIONS: readonly ExpressionFunction[] = [
  ...Object.entries(METHOD_GROUPS).flatMap(([group, methods]) => Object.keys(methods).map((name) => ({ name, group }))),
  ...[...SELECTORS.keys()].map((name) => ({ name, group: 'Several values' })),
  ...[...SOURCES.keys()].map((name) => ({ name, group: 'Without a subject' })),
];
