const CAPACITY = 500;

/** Remembers the latest results of `compute`. Patterns can come from attributes, so the memory is bounded. */
export function memoized<T>(compute: (key: string) => T): (key: string) => T {
  const results = new Map<string, T>();
  return (key) => {
    let result = results.get(key);
    if (result === undefined) {
      result = compute(key);
      if (results.size >= CAPACITY) results.clear();
      results.set(key, result);
    }
    return result;
  };
}

/** Computes on first use. */
export function lazy<T>(compute: () => T): () => T {
  let result: T | undefined;
  return () => (result ??= compute());
}
