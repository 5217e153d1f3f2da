import type { Duplex } from 'node:stream';
import type * as Library from '@platformatic/kafka';
import { withDeadline } from '../../../common/deadline';
import { TestkitError } from '../../../common/errors';
import { poll } from '../../../common/poll';
import { Reconnecting } from './driver';

export type KafkaLibrary = typeof Library;

/** How long the broker may take over a request, or go on saying that it is not ready for it. */
export const PATIENCE_MS = 30_000;
const SIZE_BYTES = 4;
/** The request's number, and an empty list of tagged fields. */
const ANSWER_HEADER_BYTES = 5;

interface Api<Arguments extends unknown[], Answer> {
  async(connection: Library.Connection, ...args: Arguments): Promise<Answer>;
}

interface Reason {
  readonly apiId: string;
  readonly message: string;
  readonly serverErrorMessage: string | null;
  readonly canRetry: boolean;
}

/**
 * The library's requests, over a socket into the cluster. The library's own connection takes no socket, and its producer
 * and consumer would look the broker's advertised name up on the test's machine.
 */
export class BrokerConnection {
  readonly #wire: Reconnecting<Wire>;

  constructor(library: KafkaLibrary, connect: () => Promise<Duplex>) {
    this.#wire = new Reconnecting(async (onLost) => new Wire(library, (await connect()).once('close', onLost)));
  }

  /**
   * Asks again while the broker answers that it is not ready, as it does for a topic that was just made. An error's
   * `details` has Kafka's name for it.
   */
  ask<Arguments extends unknown[], Answer>(api: Api<Arguments, Answer>, ...args: NoInfer<Arguments>): Promise<Answer> {
    let refusal = '';
    const attempt = async (): Promise<Answer | undefined> => {
      const answer = api.async((await this.#wire.get()) as unknown as Library.Connection, ...args);
      return withDeadline(answer, PATIENCE_MS, `Kafka did not answer in ${PATIENCE_MS} ms.`).catch(
        (error: { code?: string; errors: Reason[] }) => {
          if (error.code !== 'PLT_KFK_RESPONSE') throw error;
          const reason = error.errors.find(({ canRetry }) => !canRetry) ?? error.errors[0]!;
          refusal = reason.serverErrorMessage ?? reason.message;
          if (reason.canRetry) return undefined;
          throw new TestkitError('BAD_ARGUMENT', `Kafka refused: ${refusal}`, { details: reason.apiId });
        },
      );
    };
    return poll(attempt, PATIENCE_MS, () => `Kafka was not ready in ${PATIENCE_MS} ms: ${refusal}`);
  }
}

/** The part of the library's `Connection` that its requests use. A broker answers one socket's requests in order. */
class Wire {
  readonly #library: KafkaLibrary;
  readonly #socket: Duplex;
  readonly #waiting: ((answer: Buffer | undefined) => void)[] = [];
  #size: number | undefined;

  constructor(library: KafkaLibrary, socket: Duplex) {
    this.#library = library;
    this.#socket = socket
      .on('readable', () => this.#receive())
      .once('end', () => socket.destroy())
      .once('close', () => this.#waiting.splice(0).forEach((take) => take(undefined)));
  }

  /** Only for the versions of requests whose headers have tagged fields. */
  send(...[key, version, payload, parse, , , done]: Parameters<Library.Connection['send']>): void {
    const { Reader, Writer } = this.#library;
    const header = Writer.create().appendInt16(key).appendInt16(version).appendInt32(0);
    const request = header.appendString('nifi-testkit', false).appendTaggedFields().appendFrom(payload());
    this.#waiting.push((answer) => {
      try {
        if (!answer) throw new TestkitError('UNREACHABLE', 'Kafka closed the connection.');
        done(null, parse(0, key, version, Reader.from(answer.subarray(ANSWER_HEADER_BYTES))));
      } catch (error) {
        done(error as Error);
      }
    });
    this.#socket.write(request.prependLength().buffer);
  }

  #receive(): void {
    for (;;) {
      const wanted = this.#size ?? SIZE_BYTES;
      const bytes = this.#socket.read(wanted) as Buffer | null;
      if (bytes?.length !== wanted) return;
      if (this.#size !== undefined) this.#waiting.shift()?.(bytes);
      this.#size = this.#size === undefined ? bytes.readInt32BE() : undefined;
    }
  }
}
