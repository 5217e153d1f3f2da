import { charset } from '../api/charset';
import type { PropertyValidator } from '../api/properties';
import type { FlowFile, ProcessSession } from '../api/session';
import { compileJavaRegex } from '../java/regex';
import { firstBytes } from './streams';

/** What the processors that search content have in common. */

/** As in NiFi, a pattern with expressions must be valid even where every attribute is absent. */
export function patternWithGroups(minimum: number, maximum = Infinity): PropertyValidator {
  return (subject, input, context) => {
    const { groupCount } = compileJavaRegex(
      context.hasExpression(subject) ? context.expression(input).evaluate() : input,
    );
    if (groupCount < minimum) return `needs at least ${minimum} capturing group`;
    return groupCount <= maximum || `has more than ${maximum} capturing groups`;
  };
}

export const isPattern = patternWithGroups(0);

/** The first `maxBytes` of the content, as text. */
export async function headOf(
  session: ProcessSession,
  flowFile: FlowFile,
  maxBytes: number,
  charsetName: string,
): Promise<string> {
  const bytes = await firstBytes(session.read(flowFile), maxBytes);
  return charset(charsetName).decode(bytes);
}

/** `Pattern.quote`, for the value of an expression inside a pattern. */
export function quoteValue(value: string): string {
  return `\\Q${value.replaceAll('\\E', '\\E\\\\E\\Q')}\\E`;
}
