import { TestkitError } from '../../common/errors';

const MIB = 1024 * 1024;

/** A flow of 1,000 processors is about 5 MB of JSON or XML, or 1 MB of YAML. */
export const LIMITS = {
  /** The size of a file, zipped and unzipped. */
  bytes: 128 * MIB,
  /** The size of YAML with its aliases written out. YAML is far slower to parse than JSON. */
  yamlBytes: 8 * MIB,
  /** Of objects, arrays and elements. */
  nesting: 256,
  groupNesting: 100,
} as const;

export function sizeLimit(bytes: number): string {
  return `the limit of ${bytes / MIB} MiB`;
}

export const TOO_DEEP = `it is nested more than ${LIMITS.nesting} levels deep`;

/** A reason never quotes the file beyond names and ids, and no parser's error is kept: either could show a secret. */
export function unreadable(file: string, place: string | undefined, reason: string, cause?: unknown): TestkitError {
  const message = `Cannot load ${file}${place === undefined ? '' : `, at ${place}`}: ${reason}.`;
  return new TestkitError('UNREADABLE_FLOW', message, {
    details: { file, place, reason },
    ...(cause !== undefined && { cause }),
  });
}

export function placeOf(text: string, offset: number): string {
  let line = 1;
  let lineStart = 0;
  for (let end = text.indexOf('\n'); end !== -1 && end < offset; end = text.indexOf('\n', end + 1)) {
    line++;
    lineStart = end + 1;
  }
  return `line ${line}, column ${offset - lineStart + 1}`;
}
