import { TestkitError } from '../../common/errors';
import type { EngineContainer } from '../driver';

export const CONTROLLER_PORT = 9998;

const OPERATIONS = { start: 1, stop: 2, describe: 4, update: 6 } as const;
/** An answer is the operation, a length of four bytes, and the text. */
const ANSWER_HEADER_BYTES = 5;

/**
 * One command on the agent's controller socket, which takes one a connection. Resolves with the answer, or with nothing
 * once the agent has closed the connection: it has then carried out `start` or `stop`, and queued an `update`.
 */
export async function command(
  container: EngineContainer,
  operation: keyof typeof OPERATIONS,
  ...words: readonly string[]
): Promise<string | undefined> {
  const socket = await container.connect(CONTROLLER_PORT).catch((cause: unknown) => {
    throw new TestkitError('ENGINE_FAILED', "MiNiFi C++'s controller socket does not answer.", { cause });
  });
  socket.write(Buffer.concat([Buffer.of(OPERATIONS[operation]), ...words.map(withLength)]));
  let answer = Buffer.alloc(0);
  // Leaving the loop closes the socket.
  for await (const chunk of socket) {
    answer = Buffer.concat([answer, chunk as Buffer]);
    if (answer.length >= ANSWER_HEADER_BYTES && answer.length >= ANSWER_HEADER_BYTES + answer.readUInt32BE(1)) {
      return answer.toString('utf8', ANSWER_HEADER_BYTES);
    }
  }
  return undefined;
}

function withLength(word: string): Buffer {
  const bytes = Buffer.from(`\0\0${word}`);
  bytes.writeUInt16BE(bytes.length - 2);
  return bytes;
}
