import type { Duplex } from 'node:stream';
import { Decoder, Encoder, ExtensionCodec } from '@msgpack/msgpack';
import { codeOf, messageOf, TestkitError, type ErrorCode } from '../common/errors';
import { FrameWriter, readFrames } from './frames';

type PlainError = {
  readonly code?: string;
  readonly message: string;
  readonly details?: unknown;
  readonly cause?: PlainError;
};
type Message =
  | readonly ['call', call: number, target: number, method: string, args: readonly { readonly value?: unknown }[]]
  | readonly ['done', call: number, result: { readonly value?: unknown }]
  | readonly ['fail', call: number, error: PlainError]
  | readonly ['drop', target: number];

/**
 * An object of strings, such as a FlowFile's attributes, crosses as JSON. MessagePack would drop the byte order mark at
 * the start of a long string, replace half of a surrogate pair, and refuse the key `__proto__`.
 */
const TEXTS = {
  type: 1,
  encode: (value: unknown) =>
    Object.prototype.toString.call(value) === '[object Object]' &&
    Object.values(value as object).every((each) => typeof each === 'string')
      ? Buffer.from(JSON.stringify(value))
      : null,
  decode: (bytes: Uint8Array): unknown => JSON.parse(Buffer.from(bytes).toString()),
};

const references = new WeakSet<object>();

/** Marks an object to cross to another process as a handle on its asynchronous methods. Anything else is copied. */
export function byReference<T extends object>(object: T): T {
  references.add(object);
  return object;
}

/**
 * One end of a two-way call channel over a stream. Each end may offer a root object.
 * A handle can be passed on to a third process, and its object is let go when the handle is collected.
 */
export class Peer {
  /** Resolves when the stream ends. Calls reject with `DISCONNECTED` from then on. */
  readonly closed: Promise<void>;
  readonly #stream: Duplex;
  readonly #frames: FrameWriter;
  readonly #label: string;
  readonly #offered = new Map<number, object>();
  readonly #pending = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();
  readonly #collected = new FinalizationRegistry((target: number) => this.#send(['drop', target]));
  readonly #encoder: Encoder;
  #count = 0;
  #isOpen = true;

  /** `label` names the other end in errors. */
  constructor(stream: Duplex, label: string, root?: object) {
    this.#stream = stream;
    this.#frames = new FrameWriter(stream);
    this.#label = label;
    if (root) this.#offered.set(0, root);
    const extensionCodec = new ExtensionCodec();
    extensionCodec.register({
      type: 0,
      encode: (value) => (references.has(value as object) ? this.#offer(value as object) : null),
      decode: (bytes) => this.#handle(Number(Buffer.from(bytes).toString())),
    });
    extensionCodec.register(TEXTS);
    this.#encoder = new Encoder({ extensionCodec, ignoreUndefined: true });
    const decoder = new Decoder({ extensionCodec });
    readFrames(stream, (body) => {
      try {
        this.#receive(decoder.decode(body) as Message);
      } catch (error) {
        stream.destroy(error as Error);
      }
    });
    this.closed = new Promise((resolve) => {
      const close = (cause?: unknown): void => {
        this.#isOpen = false;
        stream.destroy();
        for (const call of this.#pending.values()) call.reject(this.#disconnected(cause));
        this.#pending.clear();
        this.#offered.clear();
        resolve();
      };
      stream
        .on('error', close)
        .on('end', close)
        .on('close', () => close());
    });
  }

  /** The other end's root object. */
  root<T extends object>(): T {
    return this.#handle(0) as T;
  }

  close(): void {
    this.#frames.flush();
    this.#stream.destroy();
  }

  #offer(object: object): Uint8Array {
    this.#offered.set(++this.#count, object);
    return Buffer.from(String(this.#count));
  }

  #handle(target: number): object {
    const handle: object = new Proxy(Object.create(null) as object, {
      // Each method holds the handle, so that the handle is not collected while a method is in use.
      get: (_, method) =>
        typeof method === 'symbol' || method === 'then'
          ? undefined
          : (...args: unknown[]) => handle && this.#call(target, method, args),
    });
    if (target !== 0) this.#collected.register(handle, target);
    return byReference(handle);
  }

  #call(target: number, method: string, args: readonly unknown[]): Promise<unknown> {
    if (!this.#isOpen) return Promise.reject(this.#disconnected());
    const call = ++this.#count;
    return new Promise((resolve, reject) => {
      // Boxed, because MessagePack turns a bare undefined into null.
      this.#send(['call', call, target, method, args.map((value) => ({ value }))]);
      this.#pending.set(call, { resolve, reject });
    });
  }

  #receive(message: Message): void {
    if (message[0] === 'drop') return void this.#offered.delete(message[1]);
    if (message[0] === 'call') return void this.#answer(message[1], message[2], message[3], message[4]);
    const call = this.#pending.get(message[1]);
    this.#pending.delete(message[1]);
    if (message[0] === 'done') call?.resolve(message[2].value);
    else call?.reject(toError(message[2]));
  }

  async #answer(call: number, target: number, method: string, args: readonly { value?: unknown }[]): Promise<void> {
    try {
      const object = this.#offered.get(target) as Record<string, (...args: unknown[]) => unknown>;
      this.#send(['done', call, { value: await object[method]!(...args.map(({ value }) => value)) }]);
    } catch (error) {
      this.#send(['fail', call, toPlainError(error)]);
    }
  }

  #send(message: Message): void {
    if (this.#isOpen) this.#frames.write(this.#encoder.encodeSharedRef(message));
  }

  #disconnected(cause?: unknown): TestkitError {
    return new TestkitError('DISCONNECTED', `The connection to ${this.#label} has closed.`, { cause });
  }
}

function toPlainError(error: unknown): PlainError {
  const { details, cause } = (error ?? {}) as Partial<TestkitError>;
  return { code: codeOf(error), message: messageOf(error), details, cause: cause ? toPlainError(cause) : undefined };
}

/** An error keeps its code, also a system's code such as `ENOENT`. */
function toError({ code = 'ENGINE_FAILED', message, details, cause }: PlainError): TestkitError {
  return new TestkitError(code as ErrorCode, message, { details, ...(cause && { cause: toError(cause) }) });
}
