import { randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import { groupBy } from '../../../common/collections';
import { codeOf, TestkitError } from '../../../common/errors';
import type { FlowGraph } from '../../../flow/graph';
import { isWithin, STAGING } from '../../../common/shared-paths';
import type { FileEntry, FileTime, SandboxFiles, Upload } from '../../../sandbox/files';
import { byReference } from '../../../rpc/peer';
import { fileUsesOf, type FileUse } from './file-use';
import { Turns } from '../../../common/turns';

const CHUNK_BYTES = 1024 * 1024;

/**
 * One cluster's /tmp on a Swarm, where each node has a volume of its own. A file from the test goes to the node whose
 * GetFile will take it, so that it is taken once, and to every node if none will. Reading looks at all the nodes.
 */
export class SpreadFiles implements SandboxFiles {
  readonly #home: SandboxFiles;
  readonly #nodes: SandboxFiles[] = [];
  /** By deployment, the earliest first. */
  readonly #uses = new Map<object, readonly (FileUse & { readonly node: SandboxFiles })[]>();
  /** The nodes that got each of the test's files. */
  readonly #holders = new Map<string, readonly SandboxFiles[]>();
  /** The times that the test gave its files, which their copies keep. */
  readonly #times = new Map<string, number | undefined>();
  readonly #turns = new Turns();
  readonly #watches = new Map<SandboxFiles, { version: number; next?: Promise<void> }>();
  #version = 0;

  constructor(home: SandboxFiles) {
    this.#home = home;
    this.#nodes.push(home);
    byReference(this);
  }

  /** Brings the test's files to a node, before an engine there validates its flow. */
  addNode(node: SandboxFiles): Promise<void> {
    return this.#turns.take(async () => {
      if (!this.#nodes.includes(node)) this.#nodes.push(node);
      await this.#redistribute();
    });
  }

  /** Must be called before the flow starts. */
  addFlow(deployment: object, node: SandboxFiles, graph: FlowGraph): Promise<void> {
    return this.#turns.take(async () => {
      const uses = fileUsesOf(graph).map((use) => ({ ...use, node }));
      const elsewhere = this.#allUses().filter((use) => use.node !== node);
      for (const use of uses) for (const other of elsewhere) refuseHandOver(use, other);
      this.#uses.set(deployment, uses);
      await this.#redistribute();
    });
  }

  removeFlow(deployment: object): void {
    this.#uses.delete(deployment);
  }

  write(path: string, content: Uint8Array, replace = true, modifiedMs?: number): Promise<void> {
    this.#times.set(path, modifiedMs);
    return this.#turns.take(() => this.#place(path, (node) => node.write(path, content, replace, modifiedMs)));
  }

  async upload(path: string, replace: boolean, modifiedMs?: number): Promise<Upload> {
    this.#times.set(path, modifiedMs);
    const staged = `${STAGING}/${randomUUID()}`;
    const upload = await this.#home.upload(staged, true);
    const deliver = (): Promise<void> =>
      this.#place(path, (node) => copy(this.#home, staged, node, path, replace, modifiedMs));
    return byReference<Upload>({
      write: (chunk) => upload.write(chunk),
      abort: () => upload.abort(),
      commit: async () => {
        await upload.commit();
        await this.#turns.take(deliver).finally(() => this.#home.remove(staged));
      },
    });
  }

  async append(path: string, content: Uint8Array, modifiedMs?: number): Promise<void> {
    this.#times.set(path, modifiedMs);
    await this.#turns.take(() => this.#wherever((node) => node.append(path, content, modifiedMs)));
  }

  rename(from: string, to: string): Promise<void> {
    return this.#turns.take(async () => {
      const holders = await this.#wherever((node) => node.rename(from, to).then(() => node));
      this.#times.set(to, this.#times.get(from));
      this.#holders.delete(from);
      this.#holders.set(to, holders);
      await this.#redistribute();
    });
  }

  async makeFolder(path: string): Promise<void> {
    await Promise.all(this.#nodes.map((node) => node.makeFolder(path)));
  }

  async remove(path: string): Promise<void> {
    await Promise.all(this.#nodes.map((node) => node.remove(path)));
  }

  async read(path: string): Promise<Uint8Array> {
    return (await this.#wherever((node) => node.read(path)))[0]!;
  }

  async readRange(path: string, position: number, length: number): Promise<Uint8Array> {
    return (await this.#wherever((node) => node.readRange(path, position, length)))[0]!;
  }

  async sha256(path: string): Promise<string> {
    return (await this.#wherever((node) => node.sha256(path)))[0]!;
  }

  async names(folder: string): Promise<string[]> {
    const entries = await this.#merged(folder, async (node) => (await node.names(folder)).map((name) => ({ name })));
    return entries.map(({ name }) => name);
  }

  times(folder: string, nowMs: number): Promise<FileTime[]> {
    return this.#merged(folder, (node) => node.times(folder, nowMs));
  }

  list(folder: string): Promise<FileEntry[]> {
    return this.#merged(folder, (node) => node.list(folder));
  }

  async outputChanged(version: number): Promise<number> {
    if (this.#version <= version) await Promise.race(this.#nodes.map((node) => this.#nextChange(node)));
    return this.#version;
  }

  #nextChange(node: SandboxFiles): Promise<void> {
    const watch = this.#watches.get(node) ?? { version: 0 };
    this.#watches.set(node, watch);
    watch.next ??= node.outputChanged(watch.version).then((version) => {
      this.#watches.set(node, { version });
      this.#version++;
    });
    return watch.next;
  }

  #allUses(): (FileUse & { readonly node: SandboxFiles })[] {
    return [...this.#uses.values()].flat();
  }

  #nodesFor(path: string): readonly SandboxFiles[] {
    const taker = this.#allUses().find((use) => use.takes(path));
    return taker ? [taker.node] : [...this.#nodes];
  }

  async #place(path: string, put: (node: SandboxFiles) => Promise<void>): Promise<void> {
    const nodes = this.#nodesFor(path);
    await Promise.all(nodes.map(put));
    this.#holders.set(path, nodes);
  }

  async #redistribute(): Promise<void> {
    for (const [path, holders] of this.#holders) {
      const wanted = this.#nodesFor(path);
      const missing = wanted.filter((node) => !holders.includes(node));
      const surplus = holders.filter((node) => !wanted.includes(node));
      if (missing.length + surplus.length === 0) continue;
      try {
        await Promise.all(holders.map((node) => node.readRange(path, 0, 0)));
        await Promise.all(missing.map((node) => copy(holders[0]!, path, node, path, true, this.#times.get(path))));
        await Promise.all(surplus.map((node) => node.remove(path)));
        this.#holders.set(path, wanted);
      } catch (error) {
        if (codeOf(error) !== 'ENOENT') throw error;
        // A flow has taken one of the copies, so the file counts as taken.
        await this.remove(path);
        this.#holders.delete(path);
      }
    }
  }

  /** The results from the nodes that have the file. Rejects as one host would if none has. */
  async #wherever<T>(work: (node: SandboxFiles) => Promise<T>): Promise<T[]> {
    const outcomes = await Promise.allSettled(this.#nodes.map(work));
    const errors = outcomes.flatMap((outcome): unknown[] => (outcome.status === 'rejected' ? [outcome.reason] : []));
    const error = errors.find((each) => codeOf(each) !== 'ENOENT');
    if (error !== undefined || errors.length === outcomes.length) throw error ?? errors[0];
    return outcomes.flatMap((outcome) => (outcome.status === 'fulfilled' ? [outcome.value] : []));
  }

  /** Copies of a test's file count once, and not at all if any is gone. Each file that a flow wrote counts. */
  async #merged<T extends { name: string }>(folder: string, list: (node: SandboxFiles) => Promise<T[]>): Promise<T[]> {
    const entries = (await this.#turns.take(() => Promise.all(this.#nodes.map(list)))).flat();
    return [...groupBy(entries, ({ name }) => name)]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .flatMap(([name, same]) => {
        const copies = this.#holders.get(posix.join(folder, name))?.length ?? 1;
        return same.slice(copies - 1);
      });
  }
}

async function copy(
  from: SandboxFiles,
  source: string,
  to: SandboxFiles,
  target: string,
  replace: boolean,
  modifiedMs: number | undefined,
): Promise<void> {
  const upload = await to.upload(target, replace, modifiedMs);
  for (let position = 0, length = CHUNK_BYTES; length === CHUNK_BYTES; position += length) {
    const chunk = await from.readRange(source, position, CHUNK_BYTES);
    length = chunk.length;
    await upload.write(chunk);
  }
  await upload.commit();
}

function refuseHandOver(one: FileUse, other: FileUse): void {
  const [writer, reader] = one.kind === 'writes' ? [one, other] : [other, one];
  if (one.kind === other.kind || !(isWithin(one.folder, other.folder) || isWithin(other.folder, one.folder))) return;
  throw new TestkitError(
    'UNSUPPORTED',
    `${writer.component} writes to ${writer.folder}, which ${reader.component} reads on another Swarm node. ` +
      'A file that a flow writes stays on its node, so place both deployments on the same one.',
  );
}
