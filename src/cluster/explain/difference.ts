import { isUtf8 } from 'node:buffer';
import { counted } from '../../common/text';
import type { Mismatch } from '../../validators/validator';

export type Contents = NonNullable<Mismatch['contents']>;

const BLOCK_BYTES = 4096;
/** The diff covers this much from a little before the first difference, so a huge file costs no more than a small one. */
const DIFFED_BYTES = 32 * 1024;
const MAX_EDITS = 500;
const CONTEXT_LINES = 2;
const SHOWN_LINES = 30;
const SHOWN_IN_A_ROW = 12;
const SHOWN_CHARACTERS = 110;
const SHOWN_BYTES = 16;

export function firstDifference({ expected, received }: Contents): number {
  const end = Math.min(expected.length, received.length);
  const block = (bytes: Uint8Array, start: number): Uint8Array => bytes.subarray(start, start + BLOCK_BYTES);
  let offset = 0;
  while (offset + BLOCK_BYTES <= end && Buffer.compare(block(expected, offset), block(received, offset)) === 0)
    offset += BLOCK_BYTES;
  while (offset < end && expected[offset] === received[offset]) offset++;
  return offset;
}

/** One line, with no content in it, so that it can be made before secrets are masked. */
export function describeDifference(contents: Contents): string {
  const offset = firstDifference(contents);
  const { name, expected, received } = contents;
  const line = isText(contents) ? `line ${lineAt(expected, offset)}, ` : '';
  return `${name} at ${line}offset ${offset}; expected ${counted(expected.length, 'byte')}, received ${received.length}`;
}

/** Lines of a diff for text, and the bytes at the first difference for all else. */
export function diffLines(contents: Contents): string[] {
  const offset = firstDifference(contents);
  if (isText(contents)) return textDiff(contents, offset);
  const hex = (bytes: Uint8Array): string =>
    Array.from(bytes.subarray(offset, offset + SHOWN_BYTES), (byte) => byte.toString(16).padStart(2, '0')).join(' ');
  return [`- ${hex(contents.expected) || '(end)'}`, `+ ${hex(contents.received) || '(end)'}`];
}

function isText({ expected, received }: Contents): boolean {
  return [expected, received].every((bytes) => isUtf8(bytes) && !bytes.includes(0));
}

function lineAt(bytes: Uint8Array, offset: number): number {
  let line = 1;
  for (let at = bytes.indexOf(10); at >= 0 && at < offset; at = bytes.indexOf(10, at + 1)) line++;
  return line;
}

function textDiff({ expected, received }: Contents, offset: number): string[] {
  const { diffLines: compare } = require('diff') as typeof import('diff');
  const linesOf = (text: string): string[] => text.split(/(?<=\n)/).filter(Boolean);
  const text = (bytes: Uint8Array, start: number, end: number): string =>
    Buffer.from(bytes.subarray(Math.max(0, start), end)).toString();

  const lineStart = expected.subarray(0, offset).lastIndexOf(10) + 1;
  const isFarIn = offset - lineStart > SHOWN_CHARACTERS - 20;
  const start = isFarIn ? offset - SHOWN_CHARACTERS / 2 : lineStart;
  const [from, to] = [expected, received].map(
    (bytes) => (isFarIn ? '…' : '') + text(bytes, start, start + DIFFED_BYTES),
  );
  const changes = compare(from!, to!, { maxEditLength: MAX_EDITS }) ?? [
    { value: from!, removed: true, added: false },
    { value: to!, removed: false, added: true },
  ];
  const isCut = Math.max(expected.length, received.length) > start + DIFFED_BYTES;
  // Where both were cut off, they differ for that reason alone.
  const lastSame = changes.findLastIndex(({ added, removed }) => !added && !removed);
  const real = isCut && lastSame > 0 ? changes.slice(0, lastSame + 1) : changes;

  const before = linesOf(text(expected, lineStart - DIFFED_BYTES, lineStart)).slice(-CONTEXT_LINES);
  const lines = real.flatMap(({ value, added, removed }, index) => {
    const all = linesOf(value);
    if (added || removed) {
      const shown = all.slice(0, SHOWN_IN_A_ROW).map((line) => visible(line, true));
      return [...shown, ...(all.length > shown.length ? ['…'] : [])].map((line) => `${added ? '+' : '-'} ${line}`);
    }
    const tail = index === real.length - 1 ? [] : all.slice(CONTEXT_LINES).slice(-CONTEXT_LINES);
    const gap = all.length > CONTEXT_LINES + tail.length ? ['…'] : [];
    return [...all.slice(0, CONTEXT_LINES), ...gap, ...tail].map((line) => `  ${visible(line, false)}`);
  });
  const shown = [...before.map((line) => `  ${visible(line, false)}`), ...lines];
  return shown.length > SHOWN_LINES ? [...shown.slice(0, SHOWN_LINES), '  …'] : shown;
}

/** A changed line shows its ending and its trailing blanks, since either may be all that differs. */
function visible(line: string, isChanged: boolean): string {
  const shown = line.length > SHOWN_CHARACTERS ? `${line.slice(0, SHOWN_CHARACTERS)}…` : line;
  if (!isChanged) return shown.trimEnd();
  return shown
    .replace(/ +(?=\r?\n?$)/, (blanks) => '·'.repeat(blanks.length))
    .replace(/[\t\r\n]/g, (character) => JSON.stringify(character).slice(1, -1));
}
