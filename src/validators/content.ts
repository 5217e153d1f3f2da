import { hash } from 'node:crypto';
import { types } from 'node:util';
import { TestkitError } from '../common/errors';
import { describeBytes } from './describe';
import type { Mismatch, OutputFile } from './validator';

/** Text and bytes must equal the whole file. A pattern is searched for in its text. A digest suits a huge file. */
export type ExpectedContent = string | Uint8Array | RegExp | { readonly sha256: string };

const MAX_DIFFED_BYTES = 64 * 1024 * 1024;

export interface ContentMatcher {
  readonly description: string;
  /** Only equal contents share a key. A pattern has none. */
  digest?(): string;
  matches(file: OutputFile): Promise<boolean>;
  difference(file: OutputFile): Promise<Mismatch['contents']>;
}

export function contentMatcher(expected: ExpectedContent): ContentMatcher {
  const difference = async (): Promise<undefined> => undefined;
  if (types.isRegExp(expected)) {
    // `search` ignores the `lastIndex` that a global pattern keeps between calls.
    return {
      description: `text that matches ${String(expected)}`,
      matches: async (file) => (await file.text()).search(expected) >= 0,
      difference,
    };
  }
  if (typeof expected === 'string' || types.isUint8Array(expected)) return new ExactContent(expected);
  if (!/^[0-9a-f]{64}$/i.test(expected?.sha256 ?? '')) {
    throw new TestkitError(
      'BAD_ARGUMENT',
      'Expected content must be text, bytes, a regular expression, or { sha256 } with 64 hexadecimal digits.',
    );
  }
  const digest = expected.sha256.toLowerCase();
  return {
    description: `content with the SHA-256 ${digest}`,
    digest: () => digest,
    matches: async (file) => (await file.sha256()) === digest,
    difference,
  };
}

/** A class, because a test may expect a hundred thousand contents, and closures would take several times the memory. */
class ExactContent implements ContentMatcher {
  readonly #content: string | Buffer;
  #digest: string | undefined;

  constructor(content: string | Uint8Array) {
    this.#content = typeof content === 'string' ? content : Buffer.from(content);
  }

  get description(): string {
    return describeBytes(this.#bytes);
  }

  digest(): string {
    return (this.#digest ??= hash('sha256', this.#content));
  }

  async matches(file: OutputFile): Promise<boolean> {
    return file.size === Buffer.byteLength(this.#content) && this.#bytes.equals(await file.bytes());
  }

  async difference(file: OutputFile): Promise<Mismatch['contents']> {
    return file.size > MAX_DIFFED_BYTES
      ? undefined
      : { name: file.name, expected: this.#bytes, received: await file.bytes() };
  }

  get #bytes(): Buffer {
    return typeof this.#content === 'string' ? Buffer.from(this.#content) : this.#content;
  }
}
