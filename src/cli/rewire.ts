import { posix } from 'node:path';
import { fileProcessorOf, pathOf, writesFiles } from '../catalog/file-processors';
import type { FlowEdits } from '../flow/edit/edits';
import { isProcessor, type FlowGraph, type ProcessorNode } from '../flow/graph';
import { INPUT, OUTPUT } from '../common/shared-paths';
import { say } from './flow-options';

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
  const enabled = graph.components.filter(isProcessor).filter((node) => !node.disabled);
  const folderReaders = enabled.filter((node) => fileProcessorOf(node)?.promptly);
  const readers = moved(graph, folderReaders, INPUT);
  const writers = moved(graph, enabled.filter(writesFiles), OUTPUT);
  return {
    edits: {
      properties: Object.fromEntries(
        [...readers, ...writers].map(([node, folder]) => {
          const { promptly, paths } = fileProcessorOf(node)!;
          return [node.id, { ...promptly, [paths[0]]: folder }];
        }),
      ),
      schedules: Object.fromEntries(readers.map(([node]) => [node.id, { period: '0 sec' }])),
    },
    inputFolders: readers.map(([, folder]) => folder),
    writesFiles: writers.length > 0,
    rovingIds: writers.filter(([, folder]) => folder.includes('${')).map(([{ id }]) => id),
  };
}

function moved(graph: FlowGraph, nodes: readonly ProcessorNode[], root: string): [ProcessorNode, string][] {
  const given = nodes.map((node) => pathOf(node, graph));
  const paths = given.map((path) => path.split(/[/\\]/).filter((part) => part !== ''));
  const isThere = given.every((path) => `${path}/`.startsWith(`${root}/`));
  // An expression may differ for each FlowFile, so it is never part of what the paths have in common.
  const isShared = (part: string, index: number): boolean =>
    !(part.includes('${') && root === OUTPUT) && paths.every((path) => path[index] === part);
  const firstOwn = (paths[0] ?? []).findIndex((part, index) => !isShared(part, index));
  return nodes.map((node, index) => {
    const own = firstOwn < 0 ? paths[index]!.slice(paths[0]!.length) : paths[index]!.slice(firstOwn);
    const folder = isThere ? given[index]! : posix.join(root, ...own.filter((part) => part !== '..'));
    const written = node.properties[fileProcessorOf(node)!.paths[0]] ?? 'its folder';
    if (folder !== given[index]) say(`${node.name}: ${folder} stands for ${written}`);
    return [node, folder];
  });
}
