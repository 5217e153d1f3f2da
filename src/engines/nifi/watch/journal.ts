import { codeOf, messageOf, TestkitError } from '../../../common/errors';
import type { AgentChannel } from '../agent/channel';
import { mismatch, WATCHED_MEMBERS } from '../internals';

/** The most that one call to the agent carries, which bounds the memory that it takes in NiFi. */
export const CHUNK_BYTES = 2 ** 20;

export type FilePart = readonly [path: string, offset: number, length: number];
type Paths = Readonly<Record<'moves' | 'flowFiles' | 'provenance', string>>;

/** The files in which the agent keeps what its hooks see of one flow. Each has a JSON value on a line. */
export class Journal {
  readonly agent: AgentChannel;
  readonly paths: Paths;

  private constructor(agent: AgentChannel, paths: Paths) {
    this.agent = agent;
    this.paths = paths;
  }

  /** Empties the files, and rejects if the hooks do not fit this NiFi. */
  static async begin(agent: AgentChannel, image: string): Promise<Journal> {
    const { missing, ...paths } = await agent
      .askWith<Paths & { missing: string[] }>('Watch', WATCHED_MEMBERS)
      .catch((cause: unknown) => {
        if (codeOf(cause) === 'ENGINE_FAILED') throw mismatch('the code that is watched', messageOf(cause));
        throw new TestkitError(
          'ENGINE_FAILED',
          `The Java agent that watches flows does not answer in the container of ${image} (${messageOf(cause)}). The image needs Java 21 or later, with the module java.instrument.`,
          { cause },
        );
      });
    if (missing.length > 0) throw mismatch('the code that is watched', `it has no ${missing.join(', and no ')}`);
    return new Journal(agent, paths);
  }

  /** The parts' bytes, end to end. */
  async read(parts: readonly FilePart[]): Promise<Buffer> {
    const bytes = Buffer.allocUnsafe(parts.reduce((sum, [, , length]) => sum + length, 0));
    let filled = 0;
    for (const chunk of chunksOf(parts))
      filled += bytes.write(await this.agent.askWith<string>('ReadFiles', chunk.flat()), filled, 'base64');
    return bytes;
  }

  /** The text of parts that hold whole lines, some lines at a time. It is ASCII, so a character is a byte. */
  async *lines(parts: readonly FilePart[]): AsyncGenerator<string> {
    let rest = '';
    for (const chunk of chunksOf(parts)) {
      const text = rest + (await this.read(chunk)).toString();
      const end = text.lastIndexOf('\n') + 1;
      rest = text.slice(end);
      yield text.slice(0, end);
    }
  }
}

export function valuesIn<Value>(lines: string): Value[] {
  return JSON.parse(`[${lines.trimEnd().replaceAll('\n', ',')}]`) as Value[];
}

/** Joins parts that follow each other in a file, and cuts them into calls. */
function* chunksOf(parts: readonly FilePart[]): Generator<FilePart[]> {
  let chunk: FilePart[] = [];
  let room = CHUNK_BYTES;
  for (const [path, offset, length] of parts) {
    for (let done = 0; done < length;) {
      const size = Math.min(room, length - done);
      const last = chunk.at(-1);
      if (last?.[0] === path && last[1] + last[2] === offset + done)
        chunk.splice(-1, 1, [path, last[1], last[2] + size]);
      else chunk.push([path, offset + done, size]);
      done += size;
      if ((room -= size) > 0) continue;
      yield chunk;
      [chunk, room] = [[], CHUNK_BYTES];
    }
  }
  if (chunk.length > 0) yield chunk;
}
