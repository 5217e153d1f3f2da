import { ANY, complement, type Flags, shorthandSet } from './sets';

const OUTSIDE_CRLF = String.raw`(?!(?<=\r)\n)`;

function terminator(flags: Flags): string {
  return flags.includes('d') ? String.raw`\n` : String.raw`[\n\r\x85\u2028\u2029]`;
}

export function dotSet(flags: Flags): string {
  return flags.includes('s') ? ANY : complement(terminator(flags));
}

export function lineStart(flags: Flags): string {
  if (!flags.includes('m')) return '^';
  return `(?<=^|${terminator(flags)})(?!$)${flags.includes('d') ? '' : OUTSIDE_CRLF}`;
}

export function lineEnd(flags: Flags): string {
  if (flags.includes('d')) return flags.includes('m') ? String.raw`(?=\n|$)` : String.raw`(?=\n?$)`;
  const ahead = flags.includes('m') ? `${terminator(flags)}|$` : String.raw`(?:\r\n|${terminator(flags)})?$`;
  return `(?=${ahead})${OUTSIDE_CRLF}`;
}

/** Java counts a combining mark on a letter as part of the word, even where `\w` does not. */
export function wordBoundary(flags: Flags, negated: boolean): string {
  const word = shorthandSet('w', flags);
  const marked = String.raw`[[\p{L}\p{Nd}]&&[\0-\uffff]][\p{Mn}&&[\0-\uffff]]+`;
  const before = `${word}|${marked}`;
  const after = String.raw`${word}|\p{Mn}(?<=${marked})`;
  const [ifInside, ifOutside] = negated ? ['=', '!'] : ['!', '='];
  return `(?:(?<=${before})(?${ifInside}${after})|(?<!${before})(?${ifOutside}${after}))`;
}
