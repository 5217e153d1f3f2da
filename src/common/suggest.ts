import { closest, distance } from 'fastest-levenshtein';

/** The candidate that `name` is most likely a misspelling of. */
export function nearest(name: string, candidates: readonly string[]): string | undefined {
  if (candidates.length === 0) return undefined;
  const folded = candidates.map((candidate) => candidate.toLowerCase());
  const best = closest(name.toLowerCase(), folded);
  const isClose = distance(name.toLowerCase(), best) <= Math.max(1, Math.round(best.length / 4));
  // Two swapped letters are two edits, which is too far for a short name.
  const letters = (text: string): string => text.split('').sort().join('');
  const typed = letters(name.toLowerCase());
  return candidates[isClose ? folded.indexOf(best) : folded.findIndex((each) => letters(each) === typed)];
}

/** ` Did you mean "x"?`, or nothing. */
export function didYouMean(name: string, candidates: readonly string[]): string {
  const match = nearest(name, candidates);
  return match === undefined ? '' : ` Did you mean "${match}"?`;
}

export function quoted(names: Iterable<string>): string {
  return [...names].map((name) => JSON.stringify(name)).join(', ');
}
