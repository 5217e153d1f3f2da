import { posix } from 'node:path';
import { fileProcessorOf, pathOf, readsFiles, writesFiles } from '../catalog/file-processors';
import { commonFolder, flowPathsOf } from '../catalog/flow-paths';
import { TestkitError } from '../common/errors';
import { INPUT, isWithin, OUTPUT } from '../common/shared-paths';
import { listed } from '../common/text';
import type { FlowEdits } from '../flow/edit/edits';
import { isProcessor, type FlowGraph, type ProcessorNode } from '../flow/graph';

export interface FileSource {
  readonly node: ProcessorNode;
  readonly folder: string;
  /** The flow writes into this folder itself. */
  readonly isStage: boolean;
}

function enabled(graph: FlowGraph): ProcessorNode[] {
  return graph.components.filter(isProcessor).filter(({ disabled }) => !disabled);
}

export function fileSourcesOf(graph: FlowGraph): FileSource[] {
  const paths = flowPathsOf(graph);
  return enabled(graph)
    .filter(readsFiles)
    .map((node) => {
      const folder = paths.find((path) => path.node === node)?.folder ?? INPUT;
      const isStage = paths.some(
        ({ use, folder: written }) => use === 'writes' && (isWithin(folder, written) || isWithin(written, folder)),
      );
      return { node, folder, isStage };
    });
}

export function fileWritersOf(graph: FlowGraph): ProcessorNode[] {
  return enabled(graph).filter(writesFiles);
}

/** Has each source read each file once, and at once. A folder that only the running flow could tell gets a fixed one. */
export function promptEdits(
  graph: FlowGraph,
  say: (note: string) => void,
): Required<Pick<FlowEdits, 'properties' | 'schedules'>> {
  const pointed = (node: ProcessorNode, folder: string): Record<string, string> => {
    say(`${node.name}: ${folder} stands for ${pathOf(node, graph)}`);
    return { [fileProcessorOf(node)!.paths[0]]: folder };
  };
  const readers = fileSourcesOf(graph).filter(({ node }) => fileProcessorOf(node)!.promptly);
  const placed = new Set(flowPathsOf(graph).map(({ node }) => node));
  const unplaced = fileWritersOf(graph).filter((node) => !placed.has(node) && pathOf(node, graph).startsWith('${'));
  return {
    properties: Object.fromEntries([
      ...readers.map(({ node, folder }) => [
        node.id,
        { ...fileProcessorOf(node)!.promptly, ...(pathOf(node, graph).includes('${') && pointed(node, folder)) },
      ]),
      ...unplaced.map((node) => [node.id, pointed(node, `${OUTPUT}/${pathOf(node, graph)}`)]),
    ]),
    schedules: Object.fromEntries(readers.map(({ node }) => [node.id, { period: '0 sec' }])),
  };
}

/**
 * The flow's folder that the input stands for: the one that holds all the sources' folders. Those that the flow fills
 * itself count only if the input is laid out for them too.
 */
export function inputFolderOf(sources: readonly FileSource[], names: readonly string[]): string {
  const all = commonFolder(sources.map(({ folder }) => folder));
  const outer = sources.filter(({ isStage }) => !isStage).map(({ folder }) => folder);
  return outer.length === 0 || outsideOf(sources, all, names).length === 0 ? all : commonFolder(outer);
}

function outsideOf(sources: readonly FileSource[], root: string, names: readonly string[]): string[] {
  return names.filter((name) => !sources.some(({ folder }) => isWithin(posix.join(root, name), folder)));
}

/** A check takes a file in no source's folder for one that the flow needs, and not for input. */
export function checkReached(sources: readonly FileSource[], root: string, names: readonly string[]): void {
  const outside = outsideOf(sources, root, names);
  if (outside.length === 0) return;
  const folders = sources.map(({ folder }) => folder);
  throw new TestkitError(
    'CHECK_FAILED',
    `The flow would not read ${listed(outside)}. The input stands for ${root}, and the flow reads ${listed(folders)}.`,
  );
}
