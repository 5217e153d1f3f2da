import { OLDEST_RELEASE } from '../../catalog/releases';
import { catching, excerpt, JavaException, refusal } from '../java/errors';
import { compileTerm } from './compile';
import { escapeParameters } from './parameters';
import { findRanges } from './ranges';
import type { ExpressionScope } from './scope';
import { compileTemplate, evaluateTemplate, type Template } from './template';
import type { ResultType } from './term';

export { EXPRESSION_FUNCTIONS } from './functions';
export { substituteParameters } from './parameters';
export type { Counter, ExpressionScope, ParameterLookup } from './scope';

/** A property value, compiled. */
export interface PreparedExpression {
  /** Whether the value holds any `${…}`, valid or not. */
  readonly isPresent: boolean;
  /** Why NiFi finds the value invalid, if it does. `evaluate` then throws. */
  readonly problem: string | undefined;
  /** `decorate` is applied to each expression's result, never to the text around it. */
  evaluate(scope?: ExpressionScope, decorate?: (value: string) => string): string;
}

/**
 * Compiles a property value whose parameters `substituteParameters` has filled in.
 * Compiling and evaluating throw `UNSUPPORTED` for what cannot be matched exactly.
 * Evaluating throws a `JavaException` where NiFi's evaluation fails.
 */
export function compileExpression(text: string, nifiVersion: string = OLDEST_RELEASE): PreparedExpression {
  const template = catching<Template | string>(
    () => compileTemplate(escapeParameters(text), 'property', nifiVersion),
    (error) => explain(text, error),
  );
  return {
    isPresent: findRanges(text, 'expressions').length > 0,
    problem: typeof template === 'string' ? template : undefined,
    evaluate(scope = {}, decorate) {
      if (typeof template === 'string') throw new JavaException(template);
      try {
        return evaluateTemplate(template, { scope, depth: 0, nifiVersion }, decorate);
      } catch (cause) {
        if (cause instanceof RangeError) throw refusal(`a result as large as that of ${excerpt(text)}`);
        if (!(cause instanceof JavaException)) throw cause;
        throw new JavaException(`Cannot evaluate ${excerpt(text)}: ${cause.message}`, { cause });
      }
    },
  };
}

/**
 * Why NiFi's validator for expressions rejects `text`, if it does. With `resultType`, the text
 * must be exactly one expression of that type, as RouteOnAttribute demands with `BOOLEAN`.
 */
export function validateExpression(
  text: string,
  resultType?: ResultType,
  nifiVersion: string = OLDEST_RELEASE,
): string | undefined {
  const ranges = findRanges(text, 'expressions');
  return catching(
    () => {
      const types = ranges.map(({ start, end }) => compileTerm(text.slice(start, end), { nifiVersion, depth: 0 }).type);
      if (resultType === undefined) return undefined;
      if (ranges[0]?.start !== 0 || ranges[0].end !== text.length) {
        return `${excerpt(text)} must be exactly one expression, with nothing around it`;
      }
      return types[0] === resultType
        ? undefined
        : `${excerpt(text)} gives a ${types[0]}, but must give a ${resultType}`;
    },
    (error) => explain(text, error),
  );
}

function explain(text: string, error: JavaException): string {
  return `${excerpt(text)} is not a valid expression: ${error.message}`;
}
