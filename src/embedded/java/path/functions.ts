import { JavaException, refusal } from '../errors';
import type { JsonValue } from '../json';
import { InvalidPath } from './steps';

const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);

const AGGREGATES = new Map<string, (numbers: number[]) => number>([
  ['sum', sum],
  ['avg', (numbers) => sum(numbers) / numbers.length],
  ['min', (numbers) => numbers.reduce((least, number) => (number < least ? number : least), Number.MAX_VALUE)],
  // Jayway starts from the smallest positive double, so the maximum of negative numbers is 4.9E-324.
  ['max', (numbers) => numbers.reduce((most, number) => Math.max(most, number), Number.MIN_VALUE)],
  [
    'stddev',
    (numbers) => {
      const [count, total] = [numbers.length, sum(numbers)];
      return Math.sqrt(sum(numbers.map((number) => number * number)) / count - (total * total) / count / count);
    },
  ],
]);

/** The function that ends a path. `isAlone` says that its result is the path's result, and no item of a list. */
export function applyFunction(name: string, value: JsonValue, isAlone: boolean): JsonValue {
  const items = Array.isArray(value) ? value : undefined;
  const aggregate = AGGREGATES.get(name);
  if (aggregate) {
    const numbers = (items ?? []).filter((item) => typeof item === 'number' || typeof item === 'bigint').map(Number);
    if (numbers.length === 0) throw new JavaException(`${name}() found no numbers`);
    return aggregate(numbers);
  }
  switch (name) {
    case 'length':
    case 'size':
      return value instanceof Map ? BigInt(value.size) : items ? BigInt(items.length) : null;
    case 'keys':
      if (!(value instanceof Map)) return null;
      // A Java set is neither a list nor a map, so NiFi prints it with toString.
      if (!isAlone) throw refusal('keys() after a wildcard or a filter');
      return `[${[...value.keys()].join(', ')}]`;
    case 'first':
      if (items?.length === 0) throw refusal('first() of an empty array');
      if (!items) throw new JavaException('first() needs an array');
      return items[0]!;
    case 'last':
      if (!items || items.length < 2) throw new JavaException('last() needs an array of two or more items');
      return items.at(-1)!;
    default:
      throw new InvalidPath(`JSONPath has no function ${name}()`);
  }
}
