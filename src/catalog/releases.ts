/** Apache NiFi's releases that the kit knows, oldest first. */
export const NIFI_RELEASES = [
  '2.3.0',
  '2.4.0',
  '2.5.0',
  '2.6.0',
  '2.7.0',
  '2.7.1',
  '2.7.2',
  '2.8.0',
  '2.9.0',
  '2.10.0',
  '2.11.0',
] as const;

export type NifiRelease = (typeof NIFI_RELEASES)[number];

/** A flow runs on it unless something names another. */
export const OLDEST_RELEASE: NifiRelease = NIFI_RELEASES[0];
export const NEWEST_RELEASE: NifiRelease = NIFI_RELEASES.at(-1)!;

/** Major, minor and patch. A vendor's build, as in `2.3.0.4.10.0.0-147`, and a snapshot begin with Apache's numbers. */
function numbersOf(version: string): number[] {
  const [, ...numbers] = /^(\d+)(?:\.(\d+))?(?:\.(\d+))?/.exec(version) ?? [];
  return [0, 1, 2].map((index) => Number(numbers[index] ?? 0));
}

/** Negative if `a` is the older, and zero if both are builds of one release. A text with no number is older than any. */
export function compareVersions(a: string, b: string): number {
  const others = numbersOf(b);
  return numbersOf(a).reduce((order, number, index) => order || number - others[index]!, 0);
}

/** The newest known release that is no later than a version. An older version, or none, gives the oldest. */
export function nearestRelease(version = ''): NifiRelease {
  return NIFI_RELEASES.findLast((release) => compareVersions(release, version) <= 0) ?? OLDEST_RELEASE;
}
