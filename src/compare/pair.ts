/** One value for each side of a comparison. */
export type Pair<T> = readonly [before: T, after: T];

export function both<T, U>([before, after]: Pair<T>, map: (value: T, side: 0 | 1) => U): Pair<U> {
  return [map(before, 0), map(after, 1)];
}
