import { types } from 'node:util';
import { LosslessNumber, parse, splitNumber, stringify } from 'lossless-json';
import { messageOf, TestkitError } from '../common/errors';
import { checkKind, RECORD, type Kind } from '../common/options';
import { describeBytes, describeFiles } from './describe';
import type { Mismatch, OutputFile, OutputValidator } from './validator';

/**
 * Exactly one file, whose JSON equals this value. Key order and spacing do not count. Numbers are compared by value,
 * with every digit, so give a long integer as a `bigint`.
 */
export class JsonOutputValidator implements OutputValidator {
  readonly atLeast = false;
  readonly #expected: Buffer;
  readonly #description: string;

  constructor(expected: unknown) {
    const text = stringify(expected, checked);
    if (text === undefined)
      throw new TestkitError('BAD_ARGUMENT', 'JsonOutputValidator takes a value that JSON can hold.');
    this.#expected = canonical(text);
    this.#description = `exactly 1 file, with the JSON ${describeBytes(Buffer.from(text))}`;
  }

  async validate(files: readonly OutputFile[]): Promise<Mismatch | undefined> {
    const [file, ...others] = files;
    const mismatch = async (note = ''): Promise<Mismatch> => ({
      expected: this.#description,
      received: (await describeFiles(files)) + note,
    });
    if (!file || others.length > 0) return mismatch();
    const text = await file.text();
    try {
      const received = canonical(text);
      if (received.equals(this.#expected)) return undefined;
      return { ...(await mismatch()), contents: { name: file.name, expected: this.#expected, received } };
    } catch (error) {
      return mismatch(`, which is not JSON: ${messageOf(error)}`);
    }
  }
}

/** Writing a `Map` or a promise gives `{}`, and `NaN` gives `null`, which the test did not mean. */
const JSON_VALUE: Kind = {
  noun: 'a value that JSON can hold',
  fits: (value) =>
    typeof value === 'number'
      ? Number.isFinite(value)
      : Object(value) !== value || Array.isArray(value) || RECORD.fits(value) || types.isDate(value),
};

function checked(key: string, value: unknown): unknown {
  checkKind(key === '' ? 'The expected JSON' : `"${key}" in the expected JSON`, value, JSON_VALUE);
  return value;
}

/** One spelling for equal values. `JSON.parse` would round two long numbers to the same one. */
function canonical(text: string): Buffer {
  const sorted = (_: string, value: unknown): unknown =>
    typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof LosslessNumber)
      ? Object.fromEntries(Object.entries(value).sort(([first], [second]) => (first < second ? -1 : 1)))
      : value;
  return Buffer.from(`${stringify(parse(text, sorted, exactly), undefined, 2)}\n`);
}

/** As JavaScript spells a number, but with every digit. */
function exactly(text: string): LosslessNumber {
  const { sign, digits, exponent } = splitNumber(text);
  const pointed = (all: string, at: number): string => (all.length > at ? `${all.slice(0, at)}.${all.slice(at)}` : all);
  if (exponent < -6 || exponent >= Math.max(21, digits.length))
    return new LosslessNumber(`${sign}${pointed(digits, 1)}e${exponent}`);
  const padded = exponent < 0 ? '0'.repeat(-exponent) + digits : digits.padEnd(exponent + 1, '0');
  return new LosslessNumber(sign + pointed(padded, Math.max(0, exponent) + 1));
}
