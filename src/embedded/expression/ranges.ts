export interface Range {
  readonly start: number;
  /** Just past the closing brace. */
  readonly end: number;
}

/**
 * Where NiFi sees `${…}` in a text, or else the escaped form `$${…}`. Its counts of dollars and backslashes
 * run on across other characters, and flows depend on the outcome, so these do too.
 */
export function findRanges(text: string, kind: 'expressions' | 'escapes'): Range[] {
  const ranges: Range[] = [];
  if (!text.includes('{')) return ranges;
  let start = -1;
  let depth = 0;
  let dollars = 0;
  let backslashes = 0;
  let previous = '';
  for (let index = 0; index < text.length; index++) {
    const character = text[index]!;
    if (start >= 0 && (character === '"' || character === "'") && (previous !== '\\' || backslashes % 2 === 0)) {
      index = closingQuote(text, index);
      continue;
    }
    if (character === '}' && depth === 0) continue;
    if (character === '{') {
      const opens = depth === 0 && previous === '$' && (dollars % 2 === 0) === (kind === 'escapes');
      if (opens) start = index - (kind === 'escapes' ? dollars : 1);
      if (start >= 0) depth++;
    } else if (character === '}') {
      if (--depth === 0) {
        ranges.push({ start, end: index + 1 });
        start = -1;
      }
    } else if (character === '$') dollars++;
    else if (character === '\\') backslashes++;
    else dollars = 0;
    previous = character;
  }
  return ranges;
}

function closingQuote(text: string, opening: number): number {
  let backslashes = 0;
  for (let index = opening + 1; index < text.length; index++) {
    if (text[index] === '\\') backslashes++;
    else if (text[index] === text[opening] && (backslashes % 2 === 0 || text[index - 1] !== '\\')) return index;
  }
  return text.length;
}

/** Each range's text with the text before it, and then the rest. */
export function cutAt(text: string, ranges: readonly Range[]): { pieces: [string, string][]; rest: string } {
  const pieces = ranges.map(({ start, end }, index): [string, string] => [
    text.substring(Math.min(ranges[index - 1]?.end ?? 0, start), start),
    text.slice(start, end),
  ]);
  return { pieces, rest: text.slice(ranges.at(-1)?.end ?? 0) };
}

/** Halves the run of `$` that ends `text`, rounding up. */
export function halveTrailingDollars(text: string): string {
  let kept = text.length;
  while (text[kept - 1] === '$') kept--;
  return text.slice(0, kept + Math.ceil((text.length - kept) / 2));
}
