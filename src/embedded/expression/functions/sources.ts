import { randomBytes, randomUUID } from 'node:crypto';
import { epochMs } from '../../../common/real-time';
import { JavaException, refusal } from '../../java/errors';
import { memoized } from '../../java/memo';
import { parseInteger } from '../../java/numbers';
import { buildUri } from '../../java/uri';
import { cast, printed } from '../casts';
import { ownValue } from '../scope';
import { compileTemplate, evaluateTemplate } from '../template';
import type { ResultType, Run, ValueTypes } from '../term';
import { method, present, type Source } from './define';

const MAX_EVALUATION_DEPTH = 20;

function source<T extends ResultType>(type: T, evaluate: (run: Run) => ValueTypes[T]): Source {
  return { arity: [0, 0], build: () => ({ type, evaluate }) };
}

export const SOURCE_FUNCTIONS: Record<string, Source> = {
  literal: {
    arity: [1, 1],
    build([argument]) {
      const text = printed(argument!);
      return { type: 'STRING', evaluate: (run) => text.evaluate(run) ?? 'null' };
    },
  },
  now: source('DATE', ({ scope }) => BigInt(scope.clock?.now() ?? epochMs())),
  UUID: source('STRING', () => randomUUID()),
  nextInt: source('WHOLE_NUMBER', ({ scope }) => (scope.counter ? scope.counter.next++ : 0n)),
  random: source('WHOLE_NUMBER', () => randomBytes(8).readBigUInt64BE() >> 1n),
  ip: source('STRING', () => '127.0.0.1'),
  // The engine has one thread, and names it as NiFi names the first of its pool.
  thread: source('STRING', () => 'Timer-Driven Process Thread-1'),
  hostname: {
    arity: [0, 1],
    build([qualified]) {
      if (qualified?.literal === null) throw new JavaException('hostname() takes only true or false');
      return { type: 'STRING', evaluate: ({ scope }) => scope.hostname ?? 'localhost' };
    },
  },
  math: {
    arity: [1, 1],
    build([argument]) {
      const name = cast(argument!, 'STRING');
      return {
        type: 'NUMBER',
        evaluate(run) {
          const methodName = name.evaluate(run);
          if (methodName === 'random' || methodName === null) return methodName && Math.random();
          throw new JavaException(`Java has no Math.${methodName}() without arguments`);
        },
      };
    },
  },
  getStateValue: {
    arity: [1, 1],
    build: ([key]) =>
      method({ on: 'STRING', gives: 'STRING' }, (name, _, { scope }) => {
        return ownValue(present(scope.state ?? null, 'the state of this processor'), name) ?? null;
      }).build(key!, []),
  },
  getUri: {
    arity: [7, 7],
    build(inputs) {
      const args = inputs.map((argument) => cast(argument, 'STRING'));
      return {
        type: 'STRING',
        evaluate(run) {
          const [scheme, user, host, port, path, query, fragment] = args.map((part) => part.evaluate(run) ?? undefined);
          return buildUri({ scheme, user, host, port: parseInteger(port ?? 'null'), path, query, fragment });
        },
      };
    },
  },
};

const templateOf = memoized((nifiVersion) => memoized((text) => compileTemplate(text, 'value', nifiVersion)));

/** The one place where a value is read as an expression. Parameters are hidden from it, as in NiFi. */
export const evaluateELString = method({ on: 'STRING', gives: 'STRING' }, (text, _, { scope, depth, nifiVersion }) => {
  if (depth >= MAX_EVALUATION_DEPTH) throw refusal(`evaluateELString() nested more than ${MAX_EVALUATION_DEPTH} deep`);
  return evaluateTemplate(templateOf(nifiVersion)(text), {
    scope: { ...scope, parameters: undefined },
    depth: depth + 1,
    nifiVersion,
  });
});
