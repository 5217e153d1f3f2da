import { posix } from 'node:path';
import { sharedPathOf } from '../common/shared-paths';
import { simpleName, type Extension, type FlowGraph, type ProcessorNode } from '../flow/graph';
import { parseDurationMs } from '../flow/units';
import { propertyValue } from './property-history';

/** What NiFi's processors do with the files of their own machine. */

interface FileProcessor {
  /** A source `takes` the files that it reads away, or `reads` them in place. The `other` kinds go by a FlowFile. */
  readonly role: 'takes' | 'reads' | 'writes' | 'other';
  /** The properties that say where, under any of their names. The first is the main one. */
  readonly paths: readonly [string, ...string[]];
  /** The values with which a source reads each file of a folder once, and at once. */
  readonly promptly?: Readonly<Record<string, string>>;
}

const FILE_PROCESSORS = new Map(
  Object.entries<FileProcessor>({
    GetFile: {
      role: 'takes',
      paths: ['Input Directory'],
      promptly: { 'Keep Source File': 'false', 'Polling Interval': '0 sec', 'Minimum File Age': '0 sec' },
    },
    ListFile: { role: 'reads', paths: ['Input Directory'], promptly: { 'Minimum File Age': '0 sec' } },
    TailFile: { role: 'reads', paths: ['File to Tail'] },
    PutFile: { role: 'writes', paths: ['Directory'] },
    FetchFile: { role: 'other', paths: ['File to Fetch', 'Move Destination Directory'] },
    DeleteFile: { role: 'other', paths: ['Directory Path', 'Filename'] },
  }),
);

export function fileProcessorOf({ type }: Pick<Extension, 'type'>): FileProcessor | undefined {
  return FILE_PROCESSORS.get(simpleName(type));
}

/** Whether the processor is a source that looks for files. */
export function readsFiles(node: Extension): boolean {
  return ['takes', 'reads'].includes(fileProcessorOf(node)?.role ?? '');
}

export function writesFiles(node: Extension): boolean {
  return fileProcessorOf(node)?.role === 'writes';
}

/** Whether a source leaves the files that it has read where they are. */
export function keepsFiles(node: Extension, graph: FlowGraph): boolean {
  const isKept = propertyValue(node, graph, 'Keep Source File').toLowerCase() === 'true';
  return readsFiles(node) && (isKept || fileProcessorOf(node)?.role === 'reads');
}

/** The folder or file that a processor reads or writes, as the flow gives it. Empty for any other processor. */
export function pathOf(node: Extension, graph: FlowGraph): string {
  const property = fileProcessorOf(node)?.paths[0];
  return property === undefined ? '' : propertyValue(node, graph, property);
}

/** The paths at which a processor writes, moves or deletes files. */
export function changedPaths(node: Extension, graph: FlowGraph): string[] {
  const { role = 'reads', paths = [] } = fileProcessorOf(node) ?? {};
  const onlyFetches =
    simpleName(node.type) === 'FetchFile' && (node.properties['Completion Strategy'] ?? 'None') === 'None';
  return role === 'reads' || onlyFetches ? [] : paths.map((name) => propertyValue(node, graph, name));
}

/** Where in the shared volume a processor's path lies, unless it is one of the engine's own. */
function placeOf(node: Extension & Pick<ProcessorNode, 'usesEngineFiles'>, path: string): string {
  return node.usesEngineFiles || !path.startsWith('/') ? posix.normalize(path) : sharedPathOf(posix.normalize(path));
}

/** Where a file source looks. Undefined if only its engine can tell. */
export function watchedFolder(node: Extension, graph: FlowGraph): string | undefined {
  const given = pathOf(node, graph);
  const isTail = simpleName(node.type) === 'TailFile';
  const path = isTail ? propertyValue(node, graph, 'tail-base-directory') || posix.dirname(given) : given;
  return path.includes('${') ? undefined : placeOf(node, path);
}

/** Which files of its folder a source reads. `filter` is a Java pattern for their names, or empty. */
export function selectionOf(node: Extension, graph: FlowGraph): { filter: string; isRecursive: boolean } {
  return {
    filter: propertyValue(node, graph, 'File Filter'),
    isRecursive: propertyValue(node, graph, 'Recurse Subdirectories').toLowerCase() !== 'false',
  };
}

/** Whether a source's folder, filters and other settings on names take a file in. */
export function selectsFile(node: Extension, graph: FlowGraph, path: string): boolean {
  const folder = watchedFolder(node, graph);
  if (folder === undefined) return false;
  const value = (name: string): string => propertyValue(node, graph, name);
  const [name, inner] = [posix.basename(path), posix.relative(folder, posix.dirname(path))];
  if (inner.startsWith('..')) return false;
  if (simpleName(node.type) === 'TailFile') {
    return value('tail-mode') === 'Multiple files'
      ? fitsPattern(posix.join(inner, name), pathOf(node, graph))
      : path === placeOf(node, pathOf(node, graph));
  }
  const { filter, isRecursive } = selectionOf(node, graph);
  const isHidden = name.startsWith('.') && value('Ignore Hidden Files').toLowerCase() !== 'false';
  return (
    !isHidden &&
    fitsPattern(name, filter) &&
    (inner === '' || (isRecursive && fitsPattern(inner, value('Path Filter'))))
  );
}

/** The file that a TailFile follows, if `path` is that file or one into which it was rolled over. */
export function tailedFileOf(node: Extension, graph: FlowGraph, path: string): string | undefined {
  if (selectsFile(node, graph, path)) return path;
  const tailed = placeOf(node, pathOf(node, graph));
  const glob = propertyValue(node, graph, 'Rolling Filename Pattern').replace('${filename}', posix.parse(tailed).name);
  const pattern = glob
    .replace(/[^\w*?]/g, '\\$&')
    .replaceAll('*', '.*')
    .replaceAll('?', '.');
  const isRolled =
    glob !== '' && posix.dirname(path) === posix.dirname(tailed) && fitsPattern(posix.basename(path), pattern);
  return isRolled ? tailed : undefined;
}

/** An empty pattern fits all, and so does one in a syntax that only Java has. */
export function fitsPattern(text: string, pattern: string): boolean {
  try {
    return pattern === '' || new RegExp(`^(?:${pattern})$`).test(text);
  } catch {
    return true;
  }
}

/** The file of which a source made the FlowFile with these attributes. */
export function sourceFileOf(attributes: Readonly<Record<string, string>>): string {
  // The TailFile of MiNiFi C++ has the whole path here, and the range of bytes in `filename`.
  const tailedByAgent = 'TextFragmentAttribute.offset' in attributes ? attributes['absolute.path'] : undefined;
  return sharedPathOf(
    posix.normalize(
      attributes['tailfile.original.path'] ??
        tailedByAgent ??
        `${attributes['absolute.path']}/${attributes['filename']}`,
    ),
  );
}

/** ListFile holds back its newest files until their time stamp is surely past. */
const LISTING_LAG_MS = 250;

export function listingLagMs({ type }: Extension): number {
  return simpleName(type) === 'ListFile' ? LISTING_LAG_MS : 0;
}

/** How long GetFile rests between two listings of its folder. */
export function pollingMs(node: Extension, graph: FlowGraph): number {
  return parseDurationMs(propertyValue(node, graph, 'Polling Interval')) ?? 0;
}

/** How long after a file has appeared a running source may still pass it over. */
export function pickUpDelayMs(node: Extension, graph: FlowGraph): number {
  const age = parseDurationMs(propertyValue(node, graph, 'Minimum File Age')) ?? 0;
  return pollingMs(node, graph) + age + listingLagMs(node);
}
