const formats = new Map<string, Intl.DateTimeFormat>();

/** How far the wall clock of an IANA time zone is ahead of UTC at a moment. */
export function zoneOffsetMs(timeZone: string, atMs: number): number {
  // `Intl` is slow to start, and most flows run in UTC.
  if (timeZone === 'UTC' || timeZone === 'Etc/UTC') return 0;
  if (!formats.has(timeZone)) {
    formats.set(timeZone, new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset', year: 'numeric' }));
  }
  const offset = formats.get(timeZone)!.format(atMs).split('GMT')[1]!;
  const [hours = 0, minutes = 0, seconds = 0] = (offset.match(/\d\d/g) ?? []).map(Number);
  return (offset.startsWith('-') ? -1000 : 1000) * (hours * 3600 + minutes * 60 + seconds);
}
