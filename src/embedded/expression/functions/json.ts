import { catching, JavaException } from '../../java/errors';
import { type JsonValue, jsonText, parseJson, stringifyJson } from '../../java/json';
import { compileJsonPath, type JsonPath, PathNotFound } from '../../java/json-path';
import { trim } from '../../java/strings';
import { cast, printed } from '../casts';
import type { Run, Term } from '../term';
import { type Method, method, present } from './define';

type Apply = (document: JsonValue, path: JsonPath, values: readonly Term[], run: Run) => string;

/** A function of a document, a path and `valueCount` more arguments. */
function onPath(valueCount: number, apply: Apply): Method {
  return {
    arity: [1 + valueCount, 1 + valueCount],
    build(input, [argument, ...values]) {
      const [subject, path] = [cast(input, 'STRING'), cast(argument!, 'STRING')];
      if (path.literal !== undefined) compileJsonPath(present(path.literal, 'the path'));
      if (values.some(({ type, role }) => type === 'DATE' || type === 'INSTANT' || role === 'reduction')) {
        throw new JavaException('a JSON value must be a string, a number or a boolean; wrap it in literal()');
      }
      return {
        type: 'STRING',
        subject,
        evaluate(run) {
          const document = parseJson(subject.evaluate(run) ?? '');
          return apply(document, compileJsonPath(path.evaluate(run) ?? ''), values, run);
        },
      };
    },
  };
}

/** NiFi logs this as an error, and gives an empty text. */
function emptyAfter(error: JavaException, run: Run | undefined): string {
  run?.scope.logError?.(`A JSONPath does not fit the document: ${error.message}`);
  return '';
}

/** The document after `change`. NiFi keeps it if the path is not found. */
function changed(document: JsonValue, run: Run | undefined, change: () => void, keepsIfNotFound = true): string {
  return catching(
    () => (change(), stringifyJson(document)),
    (error) => (keepsIfNotFound && error instanceof PathNotFound ? stringifyJson(document) : emptyAfter(error, run)),
  );
}

function updating(operation: 'set' | 'add'): Method {
  return onPath(1, (document, path, [argument], run) => {
    const value = argument!.evaluate(run);
    return changed(document, run, () => path[operation](document, value));
  });
}

function unwrapped(value: JsonValue): JsonValue {
  return Array.isArray(value) && value.length === 1 ? unwrapped(value[0]!) : value;
}

export const JSON_METHODS: Record<string, Method> = {
  isJson: method({ on: 'STRING', gives: 'BOOLEAN', ifNull: false }, (untrimmed) => {
    const text = trim(untrimmed);
    return (
      ['[]', '{}'].includes(text.charAt(0) + text.at(-1)) &&
      catching(
        () => !!parseJson(text),
        () => false,
      )
    );
  }),
  jsonPath: onPath(0, (document, path, _, run) =>
    catching(
      () => jsonText(unwrapped(path.read(document))),
      (error) => (error instanceof PathNotFound ? '' : emptyAfter(error, run)),
    ),
  ),
  // NiFi logs nothing for a deletion that fails.
  jsonPathDelete: onPath(0, (document, path) => changed(document, undefined, () => path.delete(document))),
  jsonPathSet: updating('set'),
  jsonPathAdd: updating('add'),
  jsonPathPut: onPath(2, (document, path, args, run) => {
    const [value, key] = args.toReversed().map((argument) => printed(argument).evaluate(run));
    const name = present(key ?? null, 'the key');
    return changed(document, run, () => path.put(document, name, value ?? null), false);
  }),
};
