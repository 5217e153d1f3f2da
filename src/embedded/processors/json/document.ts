import type { ProcessContext } from '../../api/definition';
import type { PropertyValidator } from '../../api/properties';
import type { FlowFile, ProcessSession } from '../../api/session';
import { StandardValidators as is } from '../../api/standard-validators';
import { UTF_8 } from '../../java/charsets';
import { jsonText, parseJson, type JsonValue } from '../../java/json';
import { compileJsonPath, PathNotFound } from '../../java/json-path';
import { routeToFailure } from '../routes';

/** What EvaluateJsonPath and SplitJson have in common. */

export const JSON_PROPERTIES = {
  'Null Value Representation': { required: true },
  'Max String Length': { required: true, validators: [is.dataSize] },
} as const;
type Context = Pick<ProcessContext<typeof JSON_PROPERTIES>, 'property' | 'log'>;

export const isJsonPath: PropertyValidator = (_, input) => {
  compileJsonPath(input);
  return true;
};

/** Content that is not JSON goes to `failure`, and gives nothing. */
export async function documentOf(
  context: Context,
  session: ProcessSession,
  flowFile: FlowFile,
): Promise<JsonValue | undefined> {
  const text = UTF_8.decode(await session.readBytes(flowFile));
  const maxStringLength = context.property('Max String Length').asBytes();
  try {
    return parseJson(text, { maxStringLength });
  } catch (error) {
    routeToFailure(context, session, flowFile, error);
    return undefined;
  }
}

/** Undefined if the path leads nowhere. */
export function readPath(document: JsonValue, path: string): JsonValue | undefined {
  try {
    return compileJsonPath(path).read(document);
  } catch (error) {
    if (error instanceof PathNotFound) return undefined;
    throw error;
  }
}

export function resultText(context: Context, value: JsonValue): string {
  return jsonText(value, context.property('Null Value Representation').value === 'empty string' ? '' : 'null');
}
