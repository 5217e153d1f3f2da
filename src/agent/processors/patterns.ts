import { charset } from '../api/charset';
import type { PropertyValidator } from '../api/properties';
import type { FlowFile, ProcessSession } from '../api/session';
import { literal } from '../api/standard-validators';
import { compileJavaRegex } from '../java/regex';

/** What the processors that search content have in common. */

export function patternWithGroups(minimum: number, maximum = Infinity): PropertyValidator {
  return literal((_, input) => {
    const { groupCount } = compileJavaRegex(input);
    if (groupCount < minimum) return `needs at least ${minimum} capturing group`;
    return groupCount <= maximum || `has more than ${maximum} capturing groups`;
  });
}

/** The first `maxBytes` of the content, as text. */
export async function headOf(
  session: ProcessSession,
  flowFile: FlowFile,
  maxBytes: number,
  charsetName: string,
): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of session.read(flowFile)) {
    chunks.push(chunk);
    size += chunk.length;
    if (size >= maxBytes) break;
  }
  return charset(charsetName).decode(Buffer.concat(chunks, Math.min(size, maxBytes)));
}

/** `Pattern.quote`, for the value of an expression inside a pattern. */
export function quoteValue(value: string): string {
  return `\\Q${value.replaceAll('\\E', '\\E\\\\E\\Q')}\\E`;
}
