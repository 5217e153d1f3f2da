import { posix } from 'node:path';
import { unescape } from 'node:querystring';
import {
  keepsFiles,
  pathOf,
  readsFiles,
  selectsFile,
  sourceFileOf,
  tailedFileOf,
  watchedFolder,
} from '../../catalog/file-processors';
import { propertyValue } from '../../catalog/property-history';
import { flowPathOf, INPUT, RESOURCES, sharedPathOf } from '../../common/shared-paths';
import { isProcessor, simpleName, type ProcessorNode } from '../../flow/graph';
import type { SandboxFiles } from '../../sandbox/files';
import type { ClusterState } from '../state/cluster-state';
import type { DeployedFlow } from '../state/deployed-flow';
import type { Observation } from '../state/observation';
import type { Waiting } from '../time/waiting';
import { historyOf } from '../state/history';
import { unreadInSystems } from '../state/systems';

/** A file that no flow has read, or not to its end. */
export interface UnreadFile {
  readonly path: string;
  /** The label of a source that looks in its folder. */
  readonly reader?: string;
  /** A source's settings take it in, so it may yet be read. */
  readonly isSelected: boolean;
  /** The system that holds it. `path` then only describes it. */
  readonly system?: string;
}

interface Reader {
  readonly deployed: DeployedFlow;
  readonly node: ProcessorNode;
  readonly folder: string;
  /** How many FlowFiles it has made. */
  readonly count: number;
}

/** What a source that leaves its files in place has read. */
interface Reading {
  seen: number;
  /** How much of each file, by its path. */
  readonly bytes: Map<string, number>;
  /** The listings of a ListFile that writes records. */
  records: string;
}

const readings = new WeakMap<ProcessorNode, Promise<Reading>>();

/** The input that no flow has read: files, and what the test has put into a system. */
export async function unreadFiles(
  state: ClusterState,
  observations: readonly Observation[],
  files: SandboxFiles,
  waiting?: Waiting,
): Promise<UnreadFile[]> {
  const [own, remote] = await Promise.all([
    unreadInFolders(state, observations, files, waiting),
    unreadInSystems(state, observations, waiting),
  ]);
  return own.concat(
    remote.map(({ text, reader, mayYetBeRead, system }) => ({
      path: text,
      reader: reader?.deployed.index.label(reader.componentId),
      isSelected: mayYetBeRead,
      system,
    })),
  );
}

/** The files that the test has given as input, or that a source is set to read, and that no flow has read whole. */
async function unreadInFolders(
  state: ClusterState,
  observations: readonly Observation[],
  files: SandboxFiles,
  waiting?: Waiting,
): Promise<UnreadFile[]> {
  const history = historyOf(state);
  const readers = observations.flatMap(readersIn);
  const folders = [...new Set([INPUT, ...readers.map(({ folder }) => folder)])];
  const listings = folders
    .filter((folder) => !folders.some((other) => isBelow(folder, other)))
    .map(async (folder) =>
      (await files.times(folder, state.time.nowMs)).map(({ name, size }) => [`${folder}/${name}`, size] as const),
    );
  const sizes = new Map((await Promise.all(listings)).flat());
  if (sizes.size === 0) return [];

  const read = new Set<string>();
  for (const reader of readers) for (const path of await readBy(reader, sizes, history.files)) read.add(path);
  const left = [...sizes.keys()].flatMap((path): UnreadFile | [] => {
    if (read.has(path)) return [];
    const near = readers.filter(({ folder }) => isBelow(path, folder));
    const selecting = near.filter(({ deployed, node }) => selectsFile(node, deployed.index.graph, path));
    const isInput = isBelow(path, INPUT) || (near.length > 0 && !isBelow(path, RESOURCES));
    if (selecting.length === 0 && !(isInput && history.files.has(path))) return [];
    const concerned = selecting.length > 0 ? selecting : near;
    if (waiting?.hasFile(path) || concerned.some(({ deployed, node }) => waiting?.has(deployed, node.id))) return [];
    const [first] = concerned;
    return { path, reader: first?.deployed.index.label(first.node.id), isSelected: selecting.length > 0 };
  });
  const fetched = new Set(
    left.length > 0 ? (await Promise.all(observations.map(fetchedIn))).flat().map(sharedPathOf) : [],
  );
  return left
    .filter(({ path, isSelected }) => isSelected || !fetched.has(path))
    .map((file) => ({ ...file, path: flowPathOf(file.path) }));
}

function isBelow(path: string, folder: string): boolean {
  return path.startsWith(`${folder}/`);
}

function readersIn({ deployed, snapshot }: Observation): Reader[] {
  const { graph } = deployed.index;
  return graph.components.filter(isProcessor).flatMap((node) => {
    if (!readsFiles(node)) return [];
    // Only its engine can evaluate an expression, so such a source is taken to read the input folder.
    const folder = watchedFolder(node, graph)?.replace(/\/$/, '') ?? INPUT;
    const count = snapshot.outlets.find(({ componentId }) => componentId === node.id)?.count ?? 0;
    return isBelow(folder, '/tmp') && !node.disabled ? { deployed, node, folder, count } : [];
  });
}

/** The files that are still there, and that a source has read as they are now. */
async function readBy(
  reader: Reader,
  sizes: ReadonlyMap<string, number>,
  origins: ReadonlyMap<string, string>,
): Promise<string[]> {
  const { deployed, node, count } = reader;
  const { graph } = deployed.index;
  if (!keepsFiles(node, graph)) return [];
  const { seen, bytes, records } = await readingOf(reader);
  const paths = [...sizes.keys()];
  const isTail = simpleName(node.type) === 'TailFile';
  // An engine that was restarted no longer has the FlowFiles from before.
  const cannotTell =
    seen < count || (isTail && propertyValue(node, graph, 'Initial Start Position') === 'Current Time');
  if (cannotTell) return paths.filter((path) => selectsFile(node, graph, path));
  if (!isTail) {
    const isListed = (path: string): boolean =>
      records !== '' && selectsFile(node, graph, path) && records.includes(posix.basename(path));
    return paths.filter((path) => [sizes.get(path), Infinity].includes(bytes.get(path) ?? -1) || isListed(path));
  }
  // What TailFile reads of a file that was rolled over counts for the file that it tails.
  const tailed = (path: string): string | undefined =>
    bytes.has(path) ? path : bytes.has(origins.get(path) ?? '') ? origins.get(path) : tailedFileOf(node, graph, path);
  const owed = new Map<string | undefined, number>();
  for (const path of paths) owed.set(tailed(path), (owed.get(tailed(path)) ?? 0) + sizes.get(path)!);
  return paths.filter((path) => {
    const file = tailed(path);
    return file !== undefined && (bytes.get(file) ?? 0) >= owed.get(file)!;
  });
}

/** Each FlowFile is fetched once, also when two checks run side by side. */
function readingOf({ deployed, node, count }: Reader): Promise<Reading> {
  const empty = (): Reading => ({ seen: 0, bytes: new Map(), records: '' });
  const type = simpleName(node.type);
  const updated = (readings.get(node)?.catch(empty) ?? Promise.resolve(empty())).then(async (reading) => {
    const outlet = { componentId: node.id, relationship: 'success' };
    const fresh = count > reading.seen ? await deployed.engine.flowFiles(outlet, reading.seen) : [];
    for (const { attributes, content } of fresh) {
      const path = sourceFileOf(attributes);
      if (type === 'TailFile') reading.bytes.set(path, (reading.bytes.get(path) ?? 0) + content.length);
      else if (type !== 'ListFile') reading.bytes.set(path, content.length);
      else if ('record.count' in attributes) reading.records += Buffer.from(content).toString();
      else reading.bytes.set(path, Number(attributes['file.size'] ?? Infinity));
    }
    reading.seen += fresh.length;
    return reading;
  });
  readings.set(node, updated);
  return updated;
}

/** The files that a FetchFile has read. */
async function fetchedIn({ deployed, snapshot }: Observation): Promise<string[]> {
  const { engine, index, capabilities } = deployed;
  const outlets = snapshot.outlets.filter(({ componentId, relationship }) => {
    const node = index.components.get(componentId)!;
    return relationship === 'success' && isProcessor(node) && simpleName(node.type) === 'FetchFile';
  });
  if (outlets.length === 0) return [];
  if (capabilities.provenance !== 'none') {
    const fetches = (await engine.provenance()).filter(({ type }) => type === 'FETCH');
    return fetches.map(({ transitUri = '' }) => fileOfUri(transitUri));
  }
  const paths = outlets.map(async (outlet) => {
    const template = pathOf(index.components.get(outlet.componentId) as ProcessorNode, index.graph);
    return (await engine.flowFiles(outlet, 0)).map(({ attributes }) =>
      template === ''
        ? sourceFileOf(attributes)
        : posix.normalize(template.replace(/\$\{([\w.]+)\}/g, (_, name: string) => attributes[name] ?? '')),
    );
  });
  return (await Promise.all(paths)).flat();
}

/** The path in a `file:` address. Any other address is left as it is. */
export function fileOfUri(uri: string): string {
  return uri.replace(/^file:(?:\/\/)?(.*)/s, (_, path: string) => flowPathOf(posix.normalize(unescape(path))));
}
