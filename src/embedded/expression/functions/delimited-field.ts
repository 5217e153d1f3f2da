import { excerpt, JavaException } from '../../java/errors';
import { intValue } from '../../java/numbers';
import { type Argument, method } from './define';

function character(argument: Argument<'STRING'> | undefined, fallback: string, what: string): string {
  const value = argument ? (argument() ?? '') : fallback;
  if (value.length !== 1) throw new JavaException(`${what} must be one character, not ${excerpt(value)}`);
  return value;
}

export const delimitedField = method(
  {
    on: 'STRING',
    takes: ['WHOLE_NUMBER'],
    optional: ['STRING', 'STRING', 'STRING', 'BOOLEAN'],
    gives: 'STRING',
    ifNull: '',
  },
  (text, [index, ...options]) => {
    const wanted = text === '' ? 0n : index();
    if (wanted === null) throw new JavaException('the index of the field is null');
    if (wanted < 1n) return '';
    const delimiter = character(options[0], ',', 'the delimiter');
    const quote = character(options[1], '"', 'the quote');
    const escape = character(options[2], '\\', 'the escape');
    const strips = options[3]?.() ?? false;
    if (new Set([delimiter, quote, escape]).size < 3) {
      throw new JavaException('the delimiter, the quote and the escape must all differ');
    }
    let field = '';
    let fieldsToSkip = intValue(wanted) - 1;
    let isQuoted = false;
    let isEscaped: boolean = false;
    for (let position = 0; position < text.length && fieldsToSkip >= 0; position++) {
      const current = text[position]!;
      const togglesQuote = current === quote && !isEscaped;
      if (togglesQuote) isQuoted = !isQuoted;
      if (current === delimiter && !isEscaped && !isQuoted) fieldsToSkip--;
      else if (fieldsToSkip === 0 && !(strips && (togglesQuote || current === escape))) field += current;
      isEscaped = current === escape && !isEscaped;
    }
    return field;
  },
);
