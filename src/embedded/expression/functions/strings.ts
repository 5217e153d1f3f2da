import { JavaException } from '../../java/errors';
import { INT_MAX, intValue } from '../../java/numbers';
import { changeCase, trim } from '../../java/strings';
import { printed } from '../casts';
import { delimitedField } from './delimited-field';
import { mapping, type Method, method, nullable, present } from './define';

const WITH_TEXT = { on: 'STRING', takes: 'STRING', gives: 'STRING', arity: [1, 1] } as const;

function cut(side: 'before' | 'after', occurrence: 'first' | 'last'): Method {
  return method({ on: 'STRING', takes: ['STRING'], gives: 'STRING', ifNull: '' }, (text, [argument]) => {
    const mark = occurrence === 'last' ? present(argument(), 'the text to look for') : argument();
    if (!mark) return text;
    const index = occurrence === 'last' ? text.lastIndexOf(mark) : text.indexOf(mark);
    if (index < 0) return text;
    return side === 'before' ? text.slice(0, index) : text.slice(index + mark.length);
  });
}

function position(find: 'indexOf' | 'lastIndexOf'): Method {
  return method({ on: 'STRING', takes: ['STRING'], gives: 'WHOLE_NUMBER', ifNull: -1n }, (text, [search]) =>
    BigInt(text[find](present(search(), 'the text to look for'))),
  );
}

function pad(side: 'padStart' | 'padEnd'): Method {
  return method(
    { on: 'STRING', takes: ['WHOLE_NUMBER'], optional: ['STRING'], gives: 'STRING' },
    (text, [length, padding]) => {
      const width = Number(length());
      return width > 0 && width <= INT_MAX ? text[side](width, padding?.() || '_') : text;
    },
  );
}

export const STRING_METHODS: Record<string, Method> = {
  toUpper: mapping((text) => changeCase(text, 'toUpperCase')),
  toLower: mapping((text) => changeCase(text, 'toLowerCase')),
  trim: mapping(trim),
  toString: {
    arity: [0, 0],
    build: (subject) => ({ type: 'STRING', subject, evaluate: printed(subject).evaluate }),
  } satisfies Method,
  length: method({ on: 'STRING', gives: 'WHOLE_NUMBER', ifNull: 0n }, (text) => BigInt(text.length)),
  append: nullable(WITH_TEXT, (text, [suffix], run) => (text ?? '') + (suffix!.evaluate(run) ?? '')),
  prepend: nullable(WITH_TEXT, (text, [prefix], run) => (prefix!.evaluate(run) ?? '') + (text ?? '')),
  replaceNull: nullable(WITH_TEXT, (text, [other], run) => text ?? other!.evaluate(run)),
  replaceEmpty: nullable(WITH_TEXT, (text, [other], run) => (trim(text ?? '') ? text : other!.evaluate(run))),
  replace: method({ on: 'STRING', takes: ['STRING', 'STRING'], gives: 'STRING' }, (text, args) => {
    const [search, replacement] = args.map((argument) => argument());
    present(replacement, 'the replacement');
    return text.replaceAll(present(search!, 'the text to look for'), () => replacement!);
  }),
  substring: method(
    { on: 'STRING', takes: ['WHOLE_NUMBER'], optional: ['WHOLE_NUMBER'], gives: 'STRING', ifNull: '' },
    (text, [from, to]) => {
      const start = intValue(present(from(), 'the start index'));
      const end = to ? intValue(present(to(), 'the end index')) : text.length;
      return start < 0 || start > end || end > text.length ? '' : text.slice(start, end);
    },
  ),
  substringBefore: cut('before', 'first'),
  substringBeforeLast: cut('before', 'last'),
  substringAfter: cut('after', 'first'),
  substringAfterLast: cut('after', 'last'),
  indexOf: position('indexOf'),
  lastIndexOf: position('lastIndexOf'),
  padLeft: pad('padStart'),
  padRight: pad('padEnd'),
  repeat: method(
    { on: 'STRING', takes: ['WHOLE_NUMBER'], optional: ['WHOLE_NUMBER'], gives: 'STRING', ifNull: '' },
    (text, [least, most]) => {
      const min = intValue(present(least(), 'the number of repeats'));
      if (min <= 0) throw new JavaException(`repeat() needs a positive count, not ${min}`);
      const max = most ? intValue(present(most(), 'the most repeats')) : min;
      if (max < min) throw new JavaException(`repeat() cannot choose between ${min} and ${max}`);
      return text.repeat(min + Math.floor(Math.random() * (max - min + 1)));
    },
  ),
  getDelimitedField: delimitedField,
};
