import { posix } from 'node:path';
import { types } from 'node:util';
import { hash } from 'node:crypto';
import { withDeadline } from '../../common/deadline';
import { codeOf, TestkitError } from '../../common/errors';
import { flowPathOf } from '../../common/shared-paths';
import type { FileEntry, SandboxFiles } from '../../sandbox/files';
import type { OutputFile } from '../../validators/validator';
import type { OpenSandbox } from './cluster-state';
import { foldersOf, type OutputFolder } from './flow-folders';
import { withRecords } from '../../records/read';

/** Text is written as UTF-8. A stream is never held in memory as a whole. */
export type Contents = string | Uint8Array | AsyncIterable<string | Uint8Array>;

const CHUNK_BYTES = 1024 * 1024;
const READ_TIMEOUT_MS = 600_000;

/** The path of a name in a folder. It may have folders of its own, and may not leave the one that it is in. */
export function pathIn(folder: string, name: string): string {
  const isPlain = typeof name === 'string' && !/^\/|\/$|[\\\0]/.test(name);
  const path = isPlain ? posix.join(folder, name) : '';
  if (path.startsWith(`${folder}/`)) return path;
  throw new TestkitError(
    'BAD_ARGUMENT',
    `The name ${JSON.stringify(name)} does not stay inside ${folder}. Use a relative name with no backslash, such as "data/a.txt".`,
  );
}

export function bytesOf(contents: string | Uint8Array): Uint8Array {
  if (typeof contents === 'string') return Buffer.from(contents);
  if (types.isUint8Array(contents)) return contents;
  throw new TestkitError(
    'BAD_ARGUMENT',
    `Content must be text or bytes, not ${contents === null ? 'null' : typeof contents}. For an object, use JSON.stringify.`,
  );
}

/** The file appears whole, or not at all. */
export async function writeWhole(
  files: SandboxFiles,
  path: string,
  contents: Contents,
  replace: boolean,
  modifiedMs?: number,
): Promise<void> {
  const isStream = typeof contents === 'object' && contents !== null && Symbol.asyncIterator in contents;
  const source = isStream ? contents : [bytesOf(contents)];
  if (Array.isArray(source) && source[0]!.length <= CHUNK_BYTES)
    return files.write(path, source[0]!, replace, modifiedMs);

  const upload = await files.upload(path, replace, modifiedMs);
  try {
    for await (const chunk of evenChunks(source)) await upload.write(chunk);
  } catch (error) {
    await upload.abort().catch(() => {});
    throw error;
  }
  await upload.commit();
}

/** Each chunk costs a round trip, and memory at every hop. */
async function* evenChunks(
  source: AsyncIterable<string | Uint8Array> | Iterable<Uint8Array>,
): AsyncGenerator<Uint8Array> {
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  let filled = 0;
  for await (const piece of source) {
    for (let rest = bytesOf(piece); rest.length > 0;) {
      const taken = Math.min(rest.length, CHUNK_BYTES - filled);
      chunk.set(rest.subarray(0, taken), filled);
      rest = rest.subarray(taken);
      filled = (filled + taken) % CHUNK_BYTES;
      if (filled === 0) yield chunk;
    }
  }
  yield chunk.subarray(0, filled);
}

/** A test reads output files after the call that listed them, so each read needs a timer to keep the process alive. */
function inTime<T>(reading: Promise<T>, path: string): Promise<T> {
  return withDeadline(reading, READ_TIMEOUT_MS, `Reading ${path} took more than ${READ_TIMEOUT_MS} ms.`);
}

async function* readChunks(files: SandboxFiles, path: string): AsyncGenerator<Uint8Array> {
  for (let position = 0, length = CHUNK_BYTES; length === CHUNK_BYTES; position += length) {
    const chunk = await inTime(files.readRange(path, position, CHUNK_BYTES), path);
    length = chunk.length;
    yield chunk;
  }
}

export async function readWhole(files: SandboxFiles, path: string): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  for await (const chunk of readChunks(files, path)) chunks.push(chunk);
  return Buffer.concat(chunks);
}

function sha256Of(files: SandboxFiles, path: string): Promise<string> {
  return inTime(files.sha256(path), path);
}

export async function outputFiles(open: OpenSandbox): Promise<OutputFile[]> {
  const { files } = open;
  const describe = ({ folder, prefix }: OutputFolder, { name, size, content }: FileEntry): OutputFile => {
    // There may be a hundred thousand of these, so no text is made for one that may not be needed.
    const bytes = async (): Promise<Buffer> => (content ? Buffer.from(content) : readWhole(files, `${folder}/${name}`));
    const file = {
      name: prefix === '' ? name : posix.join(prefix, name),
      size,
      bytes,
      text: async () => (await bytes()).toString(),
      stream: () => readChunks(files, `${folder}/${name}`),
      sha256: async () => (content ? hash('sha256', content) : sha256Of(files, `${folder}/${name}`)),
    };
    return withRecords(file, file.name, bytes);
  };
  const lists = foldersOf(open).outputs.map(async (each) =>
    (await files.list(each.folder)).map((entry) => describe(each, entry)),
  );
  return (await Promise.all(lists)).flat().sort((first, second) => (first.name < second.name ? -1 : 1));
}

const REASONS: Readonly<Record<string, string>> = {
  ENOENT: 'there is no such file. A flow may have taken it',
  EEXIST: 'a file of that name is there, which no flow has taken yet. Use another name, or wait for the flow',
  EISDIR: 'it is a folder',
  ENOTDIR: 'a part of its path is a file',
  ENAMETOOLONG: 'its name is too long',
};

/** Says what went wrong in the cluster's paths, not the machine's. An error of the user's own stream has another path. */
export function explainFileError(action: string, path: string): (error: unknown) => never {
  return (cause) => {
    const reason = REASONS[codeOf(cause) ?? ''];
    const isOurs =
      reason !== undefined && (action === 'read' || (cause as Error).message.includes(posix.basename(path)));
    throw isOurs
      ? new TestkitError('BAD_ARGUMENT', `Could not ${action} ${flowPathOf(path)}: ${reason}.`, { cause })
      : cause;
  };
}

/** A stream may fail before the cluster is ready to read it. Unheard, that would crash the test; reading it later rethrows. */
export function holdErrors(contents: Contents): void {
  (contents as Partial<NodeJS.ReadableStream> | undefined)?.on?.('error', () => {});
}
