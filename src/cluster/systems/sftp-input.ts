import { posix } from 'node:path';
import { fitsPattern } from '../../catalog/file-processors';
import { propertyValue } from '../../catalog/property-history';
import { isWithin } from '../../common/shared-paths';
import { Turns } from '../../common/turns';
import { isProcessor, simpleName, type ProcessorNode } from '../../flow/graph';
import { readTable } from '../../records/read';
import type { SftpClient } from '../../sandbox/servers';
import type { DeployedFlow } from '../state/deployed-flow';
import type { UnreadInput } from '../state/systems';
import type { Server } from './system';

/** A processor that lists or fetches the server's files, and what it has given out so far. */
interface Reader {
  readonly deployed: DeployedFlow;
  readonly node: ProcessorNode;
  readonly role: string;
  seen: number;
  readonly paths: Set<string>;
}

/** Finds which of the files that a test has put on an SFTP server no flow has fetched. */
export class SftpInput {
  readonly #server: Server<SftpClient>;
  /** When each was modified, in the whole seconds that SFTP has. */
  readonly #given = new Map<string, number>();
  readonly #readers = new Map<ProcessorNode, Reader>();
  readonly #turns = new Turns();

  constructor(server: Server<SftpClient>) {
    this.#server = server;
  }

  /** A file that replaces another must be fetched anew. */
  async add(path: string, modifiedMs: number, put: () => Promise<void>): Promise<void> {
    if (this.#given.has(path)) for (const { paths } of await this.#catchUp(true)) paths.delete(path);
    await put();
    this.#given.set(path, Math.floor(modifiedMs / 1000));
  }

  async unread(): Promise<UnreadInput[]> {
    if (this.#given.size === 0) return [];
    const readers = await this.#catchUp(false);
    const sources = readers.filter(({ role }) => role !== 'Fetch');
    // A flow that only lists files has done all that it does with them.
    const fetches = ({ deployed }: Reader): boolean =>
      readers.some((each) => each.role === 'Fetch' && each.deployed === deployed);
    const takers = readers.filter((reader) => reader.role !== 'List' || !fetches(reader));
    const left = [...this.#given.keys()].filter(
      (path) => !takers.some((reader) => reader.paths.has(path)) && sources.some((each) => isNear(each, path)),
    );
    if (left.length === 0) return [];
    // A flow may have deleted or moved a file that it had no need to fetch.
    const present = new Set((await this.#server.client.list('/')).map(({ path }) => path));
    const passed = new Map(sources.map((source) => [source, this.#latestListedBy(source)]));
    const mayTake = (source: Reader, path: string): boolean =>
      selects(source, path) && !source.paths.has(path) && this.#given.get(path)! >= passed.get(source)!;
    return left
      .filter((path) => present.has(path))
      .map((path) => {
        const coming = sources.find((source) => mayTake(source, path));
        const { deployed, node } = coming ?? sources.find((source) => isNear(source, path))!;
        const text = `${this.#server.name}:${path}`;
        return { text, reader: { deployed, componentId: node.id }, mayYetBeRead: coming !== undefined };
      });
  }

  /** A ListSFTP that tracks time stamps never lists a file that is older than the latest that it has listed. */
  #latestListedBy(source: Reader): number {
    const tracksTimes = source.role === 'List' && /^(timestamps)?$/.test(valueOf(source, 'Listing Strategy'));
    const paths = tracksTimes ? [...source.paths] : [];
    return paths.reduce((latest, path) => Math.max(latest, this.#given.get(path) ?? latest), -Infinity);
  }

  /** Takes in the FlowFiles that the readers have made since the last call. `isForced` asks even if the last snapshot shows none. */
  #catchUp(isForced: boolean): Promise<Reader[]> {
    return this.#turns.take(async () => {
      const readers = this.#server.state.deployments
        .filter(({ isRunning }) => isRunning)
        .flatMap((deployed) => this.#readersIn(deployed));
      for (const reader of readers) {
        const outlet = { componentId: reader.node.id, relationship: 'success' };
        if (!isForced && reader.deployed.countAt(outlet) <= reader.seen) continue;
        for (const { attributes, content } of await reader.deployed.engine.flowFiles(outlet, reader.seen)) {
          reader.seen++;
          const isListing = reader.role === 'List' && 'record.count' in attributes;
          const files = isListing
            ? readTable(Buffer.from(content), `The listing of ${reader.node.name}`).rows
            : [attributes];
          for (const file of files) reader.paths.add(pathOf(reader, file as Record<string, string>));
        }
      }
      return readers;
    });
  }

  #readersIn(deployed: DeployedFlow): Reader[] {
    const served = this.#server.served.get(deployed.name);
    return deployed.index.graph.components.filter(isProcessor).flatMap((node) => {
      const role = /^(List|Get|Fetch)SFTP$/.exec(simpleName(node.type))?.[1];
      if (role === undefined || !served?.has(node.id)) return [];
      if (!this.#readers.has(node)) this.#readers.set(node, { deployed, node, role, seen: 0, paths: new Set() });
      return this.#readers.get(node)!;
    });
  }
}

function pathOf({ role }: Reader, attributes: Readonly<Record<string, string>>): string {
  const fetched = role === 'Fetch' ? attributes['sftp.remote.filename'] : undefined;
  return posix.resolve('/', fetched ?? posix.join(attributes['path'] ?? '', attributes['filename'] ?? ''));
}

function valueOf({ node, deployed }: Reader, property: string): string {
  return propertyValue(node, deployed.index.graph, property);
}

/** Of a folder with an expression in it, only the part before the expression is known. */
function folderOf(source: Reader): string {
  return posix.resolve('/', valueOf(source, 'Remote Path').replace(/[^/]*\$\{.*/s, ''));
}

/** A source at the root is meant to read a folder below it only if it searches there. */
function isNear(source: Reader, path: string): boolean {
  const folder = folderOf(source);
  return folder === '/' ? posix.dirname(path) === '/' || selects(source, path) : isWithin(path, folder);
}

/** Whether a source's settings on names take a file in. */
function selects(source: Reader, path: string): boolean {
  const inner = posix.relative(folderOf(source), posix.dirname(path));
  if (inner.startsWith('..')) return false;
  const name = posix.basename(path);
  const isDotted = /(^|\/)\./.test(posix.join(inner, name)) && valueOf(source, 'Ignore Dotted Files') !== 'false';
  const isReached =
    inner === '' ||
    valueOf(source, 'Remote Path').includes('${') ||
    (valueOf(source, 'Search Recursively') === 'true' && fitsPattern(inner, valueOf(source, 'Path Filter Regex')));
  return !isDotted && isReached && fitsPattern(name, valueOf(source, 'File Filter Regex'));
}
