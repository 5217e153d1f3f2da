const DURATION_UNITS: readonly (readonly [RegExp, number])[] = [
  [/^(ns|nanos?|nanoseconds?)$/, 1e-6],
  [/^(ms|millis?|milliseconds?)$/, 1],
  [/^(s|secs?|seconds?)$/, 1e3],
  [/^(m|mins?|minutes?)$/, 60e3],
  [/^(h|hrs?|hours?)$/, 3600e3],
  [/^(d|days?)$/, 86_400e3],
  [/^(w|wks?|weeks?)$/, 604_800e3],
];

/** Milliseconds in a NiFi time period such as `30 sec`; undefined if it is none. */
export function parseDurationMs(text: string): number | undefined {
  const [, amount, unit] = /^(\d+(?:\.\d*)?|\.\d+)\s*([a-z]+)$/.exec(text.trim().toLowerCase()) ?? [];
  const factor = DURATION_UNITS.find(([pattern]) => pattern.test(unit ?? ''))?.[1];
  return factor === undefined ? undefined : Number(amount) * factor;
}

/** Bytes in a NiFi data size such as `1 GB`; undefined if it is none. */
export function parseDataSizeBytes(text: string): number | undefined {
  const [, amount, unit] = /^(\d+(?:\.\d+)?)\s*([KMGT]?B)$/.exec(text.trim().toUpperCase()) ?? [];
  return unit === undefined
    ? undefined
    : Math.floor(Number(amount) * 1024 ** ['B', 'KB', 'MB', 'GB', 'TB'].indexOf(unit));
}
