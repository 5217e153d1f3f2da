import { excerpt, JavaException, refusal } from '../errors';
import { type Element, type Field, type NumberStyle, numberStyle, offsetStyle, wordsOf } from './pattern';
import type { Parsed } from './resolve';
import { regionOf } from './zone-names';
import { offsetSeconds, zoneOf } from './zones';

/** A field as a piece of a regular expression, and how to read what that piece matched. */
interface Piece {
  readonly source: string;
  read(text: string, parsed: Parsed): void;
}

function store(parsed: Parsed, letter: string, value: number): void {
  const key = letter === 'L' ? 'M' : letter;
  if ((parsed.fields[key] ??= value) !== value) throw new JavaException(`it gives "${letter}" two values`);
}

const isFixed = (style: NumberStyle): boolean => style.min === style.max && style.sign === 'NOT_NEGATIVE';

/**
 * Numbers side by side, as in `yyyyMMdd`, share one run of digits. The last one of varying width, or else
 * the first, leaves room for those after it. Gives that room, or -1 for the others.
 */
function roomAfter(styles: readonly (NumberStyle | undefined)[], index: number): number {
  let room = 0;
  let next = index + 1;
  for (; styles[next] && isFixed(styles[next]!); next++) room += styles[next]!.max;
  return styles[next] || (styles[index - 1] && isFixed(styles[index]!)) ? -1 : room;
}

function numberPiece({ letter, count }: Field, style: NumberStyle, room: number, lenient: boolean): Piece {
  if (letter === 'S') {
    const source = lenient ? '\\d{0,9}' : `\\d{${count}}`;
    return {
      source,
      read: (text, parsed) => store(parsed, 'n', Number(text.padEnd(9, '0'))),
    };
  }
  const isReduced = 'uyY'.includes(letter) && count === 2;
  const keepsWidth = !lenient || (!isReduced && (room < 0 || (room > 0 && isFixed(style))));
  const [min, max] = keepsWidth ? [style.min, style.max] : [1, 9];
  const signs = {
    NORMAL: lenient ? '[+-]?' : '-?',
    EXCEEDS_PAD: '[+-]?',
    NOT_NEGATIVE: lenient && !isFixed(style) ? '[+-]?' : '',
  };
  const digits = room > 0 ? `(?:\\d{${min},${max}}(?=\\d{${room}})|\\d{${min}})` : `\\d{${min},${max}}`;
  return {
    source: signs[style.sign] + digits,
    read(text, parsed) {
      const needsPlus = style.sign === 'EXCEEDS_PAD' && /^\+?\d/.test(text) && text.replace('+', '').length > min;
      if (!lenient && (/^-0+$/.test(text) || needsPlus !== text.startsWith('+'))) {
        throw new JavaException(`${text} has the wrong sign for its width`);
      }
      store(parsed, letter, Number(text) + (isReduced && text.length === 2 ? 2000 : 0));
    },
  };
}

function wordPiece(field: Field, lenient: boolean): Piece {
  const styles = (lenient ? [4, 3] : [field.count]).map((count) => wordsOf({ ...field, count })!);
  const initials = styles[0]!.map((word) => word[0]).join('');
  return {
    source: styles.flat().join('|') + (lenient ? `|[${initials}]|[+-]?\\d{1,9}` : ''),
    read(text, parsed) {
      if (/^[a-z]$/i.test(text)) throw refusal(`a date in which one letter, "${text}", stands for a word`);
      const index = styles.flat().findIndex((word) => word.toLowerCase() === text.toLowerCase());
      store(
        parsed,
        field.letter,
        index < 0 ? Number(text) : (index % styles[0]!.length) + Number(field.letter !== 'a'),
      );
    },
  };
}

function offsetPiece([shape, zero]: readonly [string, string], lenient: boolean): Piece {
  const pair = `${shape.includes(':') ? ':' : ''}[0-5]\\d`;
  const strict = (shape.includes('MM') ? pair : `(?:${pair})?`) + (shape.includes('ss') ? `(?:${pair})?` : '');
  return {
    source: `${zero.replace('+', '\\+')}|[+-][0-5]\\d${lenient ? `(?:${pair}){0,2}` : strict}`,
    read: (text, parsed) => store(parsed, 'X', offsetSeconds(text)),
  };
}

function zonePiece({ letter }: Field): Piece {
  return {
    source: String.raw`(?:UTC|GMT)?[+-]\d\d:\d\d(?::\d\d)?|[A-Za-z]+\/[\w\/+-]+|[A-Za-z]+\d?`,
    read(text, parsed) {
      const region = letter === 'z' ? regionOf(text) : undefined;
      if (!region && !/^(Z|UTC|GMT)$|:|^[A-Z][a-z]+\/[A-Z]/.test(text))
        throw refusal(`the time zone ${excerpt(text)} in a date`);
      parsed.zone = zoneOf(region?.id ?? text);
      parsed.isStandardTime = region?.isStandardTime;
    },
  };
}

/** Java tells where a zone's name ends from its list of all names, which `Intl` does not offer. */
function endsName(rest: readonly Element[]): boolean {
  const next = rest.find((element) => typeof element === 'string' || 'letter' in element);
  return next === undefined || (typeof next === 'string' && /^[^\w/:+-]/.test(next));
}

/** Translates a pattern to a regular expression. Java never backtracks into a field, so each is atomic. */
export function translateForParsing(
  elements: readonly Element[],
  pattern: string,
  lenient: boolean,
): (text: string) => Parsed {
  const styles = elements.map((element) =>
    typeof element === 'object' && 'letter' in element ? numberStyle(element) : undefined,
  );
  const pieces = new Map<number, Piece>();
  const sections: number[] = [];
  const sources = elements.map((element, index) => {
    if (typeof element === 'string') return element.replace(/[^\w\u0080-\uffff]/g, '\\$&');
    if ('bracket' in element) {
      if (element.bracket === ']') return `)?))\\k<g${sections.pop()}>`;
      sections.push(index);
      return `(?=(?<g${index}>(?:`;
    }
    const [number, offset] = [styles[index], offsetStyle(element)];
    if (
      !offset &&
      (!'uyYMLDdEaHkKhmsSnzV'.includes(element.letter) || (element.letter === 'z' && element.count === 4))
    ) {
      throw refusal(`parsing with "${element.letter.repeat(element.count)}" in the date pattern ${excerpt(pattern)}`);
    }
    if ('zV'.includes(element.letter) && !endsName(elements.slice(index + 1))) {
      throw refusal(`a time zone with no separator after it in the date pattern ${excerpt(pattern)}`);
    }
    if (number) pieces.set(index, numberPiece(element, number, roomAfter(styles, index), lenient));
    else if (offset) pieces.set(index, offsetPiece(offset, lenient));
    else pieces.set(index, wordsOf(element) ? wordPiece(element, lenient) : zonePiece(element));
    const atomic = `(?=(?<g${index}>${pieces.get(index)!.source}))\\k<g${index}>`;
    // A lenient fraction without digits counts as zero, except at the end of the text.
    return lenient && element.letter === 'S' ? `(?:$|(?!$)${atomic})` : atomic;
  });
  const regex = new RegExp(`^${sources.join('')}$`, lenient ? 'i' : '');
  return (text) => {
    const found = regex.exec(text);
    if (!found) throw new JavaException('it has another form');
    const parsed: Parsed = { fields: {} };
    for (const [index, piece] of pieces) {
      const matched = found.groups![`g${index}`];
      if (matched !== undefined) piece.read(matched, parsed);
    }
    return parsed;
  };
}
