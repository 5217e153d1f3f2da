import { JavaException } from '../java/errors';

export class LineTooLong extends JavaException {}

const FIRST_BUFFER = 8192;
const LINE_END = /(?<=\n)|(?<=\r)(?!\n)/;

/** Of the LF, CRLF or CR that ends a line. Zero if it has none. */
export function endingLength(line: string): number {
  return line.endsWith('\r\n') ? 2 : Number(line.endsWith('\n') || line.endsWith('\r'));
}

/** NiFi's buffer grows in steps, and only while the next step stays within the maximum. */
function capacityFor(maxSize: number): number {
  if (maxSize === Infinity) return maxSize;
  let capacity = FIRST_BUFFER;
  for (let next = capacity; next <= maxSize; next += Math.min(next, 1 << 20)) capacity = next;
  return capacity;
}

/**
 * Lines with their endings (LF, CRLF or CR), a batch at a time.
 * Throws `LineTooLong` where NiFi's buffer of at most `maxSize` characters would overflow.
 */
export async function* linesOf(texts: AsyncIterable<string>, maxSize = Infinity): AsyncIterable<string[]> {
  const capacity = capacityFor(maxSize);
  const check = (line: string): void => {
    if (line.length >= capacity && (line.length > capacity || !line.endsWith('\n'))) {
      throw new LineTooLong(`a line is longer than the buffer of ${capacity} characters`);
    }
  };
  let open = '';
  let endedInReturn = false;
  for await (const text of texts) {
    if (text === '') continue;
    const lines = text.split(LINE_END);
    if (endedInReturn && !text.startsWith('\n')) lines.unshift(open);
    else lines[0] = open + lines[0]!;
    lines.forEach(check);
    open = text.endsWith('\n') ? '' : lines.pop()!;
    endedInReturn = text.endsWith('\r');
    if (lines.length > 0) yield lines;
  }
  if (open !== '') yield [open];
}
