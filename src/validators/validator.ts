import { messageOf, TestkitError } from '../common/errors';
import { checkOptions, FLAG, TEXT } from '../common/options';
import { describeFiles } from './describe';
import type { HasRecords } from '../records/read';

/** A file under /tmp/output. Its content is fetched when asked for. */
export interface OutputFile extends HasRecords {
  /** Its path under /tmp/output, such as `failed/a.txt`. */
  readonly name: string;
  /** Its size in bytes. */
  readonly size: number;
  /** The whole content. */
  bytes(): Promise<Buffer>;
  /** The content as UTF-8. */
  text(): Promise<string>;
  /** The content in chunks, for a file too large for memory. */
  stream(): AsyncIterable<Uint8Array>;
  /** The content's SHA-256 in hexadecimal. It is computed where the file is. */
  sha256(): Promise<string>;
}

/** What a validator found wrong. */
export interface Mismatch {
  /** The right output, in words. */
  readonly expected: string;
  /** The output that there was, in words. */
  readonly received: string;
  /** Two versions of one file, for a diff. */
  readonly contents?: { readonly name: string; readonly expected: Uint8Array; readonly received: Uint8Array };
}

/** What counts as right output. */
export interface OutputValidator {
  /** An exact validator is asked only when the cluster is quiet. An at-least one may pass while FlowFiles still move. */
  readonly atLeast: boolean;
  /** Says what is wrong with the files, or gives nothing if they are right. */
  validate(files: readonly OutputFile[]): Promise<Mismatch | undefined>;
}

/** The options of the validators that can allow more output. */
export interface MatchOptions {
  /** More output than this is fine too. For flows that never go quiet. */
  readonly atLeast?: boolean;
}

/**
 * A validator of your own. Only `true` passes: `false`, a message, a throw or a forgotten `return` fails.
 *
 * @example outputValidator('two large files', (files) => files.filter(({ size }) => size > 1e6).length === 2)
 */
export function outputValidator(
  expected: string,
  test: (files: readonly OutputFile[]) => boolean | string | Promise<boolean | string>,
  options: MatchOptions = {},
): OutputValidator {
  if (!TEXT.fits(expected) || typeof test !== 'function')
    throw new TestkitError('BAD_ARGUMENT', 'outputValidator takes a description, and then a function of the files.');
  checkOptions('outputValidator', options, { atLeast: FLAG });
  return {
    atLeast: options.atLeast ?? false,
    async validate(files) {
      try {
        const verdict: unknown = await test(files);
        if (verdict === true) return undefined;
        if (verdict === false) return { expected, received: await describeFiles(files) };
        return {
          expected,
          received: typeof verdict === 'string' ? verdict : 'no verdict: the validator must return true to pass',
        };
      } catch (error) {
        return { expected, received: messageOf(error) };
      }
    },
  };
}

/** A validator that answers `false` means a failure, which must not be read as "no mismatch". */
export async function mismatchOf(
  validator: OutputValidator,
  files: readonly OutputFile[],
): Promise<Mismatch | undefined> {
  const mismatch = await validator.validate(files);
  if (mismatch === undefined || TEXT.fits(mismatch?.expected)) return mismatch;
  throw new TestkitError(
    'BAD_ARGUMENT',
    "A validator's validate() must give { expected, received }, or nothing on a pass. For a function that returns true or false, use outputValidator(description, test).",
  );
}

export function isValidator(value: unknown): value is OutputValidator {
  return typeof (value as Partial<OutputValidator> | undefined)?.validate === 'function';
}
