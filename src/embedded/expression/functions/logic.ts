import { equalsIgnoreCase, trim } from '../../java/strings';
import { cast, printed } from '../casts';
import { remembered, type Term } from '../term';
import { type Method, method, nullable, present } from './define';

const QUESTION = { on: 'STRING', takes: 'STRING', gives: 'BOOLEAN', arity: [0, 0] } as const;

function comparing(test: (text: string, other: string) => boolean): Method {
  return method({ on: 'STRING', takes: ['STRING'], gives: 'BOOLEAN', ifNull: false }, (text, [argument]) => {
    const other = argument();
    return other !== null && test(text, other);
  });
}

/** `and` or `or`. Over several attributes NiFi evaluates the argument only once. */
function connective(decisive: boolean): Method {
  return nullable({ on: 'BOOLEAN', takes: 'BOOLEAN', gives: 'BOOLEAN', arity: [1, 1] }, (value, args, run) =>
    value === decisive ? decisive : remembered(run, args, () => args[0]!.evaluate(run)),
  );
}

const equals: Method = {
  arity: [1, 1],
  build(subject, [argument]) {
    const comparable = (term: Term): Term => {
      if (subject.type === argument!.type) return term;
      return printed(term.type === 'DATE' ? cast(term, 'WHOLE_NUMBER') : term);
    };
    const [left, right] = [comparable(subject), comparable(argument!)];
    return {
      type: 'BOOLEAN',
      subject,
      evaluate(run) {
        const value = left.evaluate(run);
        return value !== null && Object.is(value, right.evaluate(run));
      },
    };
  },
};

export const LOGIC_METHODS: Record<string, Method> = {
  isNull: nullable(QUESTION, (text) => text === null),
  notNull: nullable(QUESTION, (text) => text !== null),
  isEmpty: nullable(QUESTION, (text) => trim(text ?? '') === ''),
  equals,
  equalsIgnoreCase: comparing(equalsIgnoreCase),
  startsWith: comparing((text, other) => text.startsWith(other)),
  endsWith: comparing((text, other) => text.endsWith(other)),
  contains: comparing((text, other) => text.includes(other)),
  in: nullable(
    { ...QUESTION, arity: [1, Infinity] },
    (text, options, run) => text !== null && options.some((option) => option.evaluate(run) === text),
  ),
  and: connective(false),
  or: connective(true),
  not: nullable({ ...QUESTION, on: 'BOOLEAN' }, (value) => !present(value, 'the subject of not()')),
  ifElse: nullable({ on: 'BOOLEAN', takes: 'STRING', gives: 'STRING', arity: [2, 2] }, (value, [yes, no], run) =>
    (value ? yes : no)!.evaluate(run),
  ),
};

export const REDUCERS: Record<string, Method> = {
  count: {
    arity: [0, 0],
    build: (subject) => ({
      type: 'WHOLE_NUMBER',
      role: 'reducer',
      subject,
      evaluate(run) {
        const value = subject.evaluate(run);
        const counted = remembered(run, subject, () => ({ count: 0n }));
        return value === null || value === false ? counted.count : ++counted.count;
      },
    }),
  },
  join: {
    arity: [1, 1],
    build(input, [argument]) {
      const [subject, delimiter] = [cast(input, 'STRING'), cast(argument!, 'STRING')];
      return {
        type: 'STRING',
        role: 'reducer',
        subject,
        evaluate(run) {
          const value = subject.evaluate(run) ?? '';
          const separator = delimiter.evaluate(run) ?? 'null';
          const joined = remembered<{ text?: string }>(run, subject, () => ({}));
          return (joined.text = joined.text === undefined ? value : joined.text + separator + value);
        },
      };
    },
  },
};
