import { posix } from 'node:path';
import type { FlowEdits } from '../flow/edit/edits';
import { isProcessor, simpleName, type FlowGraph, type ProcessorNode } from '../flow/graph';
import { propertyText } from '../flow/parameters';
import { INPUT, OUTPUT } from '../common/shared-paths';
import { say } from './flow-options';

/** Each file is read once, and at once. */
const PROMPTLY: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  GetFile: { 'Keep Source File': 'false', 'Polling Interval': '0 sec', 'Minimum File Age': '0 sec' },
  ListFile: { 'Minimum File Age': '0 sec' },
};

export interface Rewiring {
  readonly edits: Required<Pick<FlowEdits, 'properties' | 'schedules'>>;
  /** The folders that the flow reads, which must exist. None if it reads no files. */
  readonly inputFolders: readonly string[];
  readonly writesFiles: boolean;
  /** The PutFiles whose folder is known only as they run. */
  readonly rovingIds: readonly string[];
}

/** Points a production flow's file sources at the input and its PutFiles at the output. Several keep their places relative to each other. */
export function rewire(graph: FlowGraph): Rewiring {
  const ofType = (types: readonly string[]): ProcessorNode[] =>
    graph.components.filter(isProcessor).filter((node) => !node.disabled && types.includes(simpleName(node.type)));
  const readers = moved(graph, ofType(Object.keys(PROMPTLY)), 'Input Directory', INPUT);
  const writers = moved(graph, ofType(['PutFile']), 'Directory', OUTPUT);
  return {
    edits: {
      properties: Object.fromEntries([
        ...readers.map(
          ([node, folder]) => [node.id, { ...PROMPTLY[simpleName(node.type)], 'Input Directory': folder }] as const,
        ),
        ...writers.map(([node, folder]) => [node.id, { Directory: folder }] as const),
      ]),
      schedules: Object.fromEntries(readers.map(([node]) => [node.id, { period: '0 sec' }])),
    },
    inputFolders: readers.map(([, folder]) => folder),
    writesFiles: writers.length > 0,
    rovingIds: writers.filter(([, folder]) => folder.includes('${')).map(([{ id }]) => id),
  };
}

function moved(
  graph: FlowGraph,
  nodes: readonly ProcessorNode[],
  property: string,
  root: string,
): [ProcessorNode, string][] {
  const given = nodes.map((node) => propertyText(node, graph, property));
  const paths = given.map((path) => path.split(/[/\\]/).filter((part) => part !== ''));
  const isThere = given.every((path) => `${path}/`.startsWith(`${root}/`));
  // An expression may differ for each FlowFile, so it is never part of what the paths have in common.
  const isShared = (part: string, index: number): boolean =>
    !(part.includes('${') && root === OUTPUT) && paths.every((path) => path[index] === part);
  const firstOwn = (paths[0] ?? []).findIndex((part, index) => !isShared(part, index));
  return nodes.map((node, index) => {
    const own = firstOwn < 0 ? paths[index]!.slice(paths[0]!.length) : paths[index]!.slice(firstOwn);
    const folder = isThere ? given[index]! : posix.join(root, ...own.filter((part) => part !== '..'));
    if (folder !== given[index]) say(`${node.name}: ${folder} stands for ${node.properties[property] ?? 'its folder'}`);
    return [node, folder];
  });
}
