import { posix } from 'node:path';
import { keepsFiles, pathOf, readsFiles, selectionOf, writesFiles } from '../../../catalog/file-processors';
import { isWithin, sharedPathOf } from '../../../common/shared-paths';
import { isProcessor, type FlowGraph } from '../../../flow/graph';

/** What one processor does in a folder. */
export interface FileUse {
  readonly component: string;
  readonly folder: string;
  readonly kind: 'writes' | 'reads';
  /** Whether the processor will remove this file. */
  takes(path: string): boolean;
}

export function fileUsesOf(graph: FlowGraph): FileUse[] {
  return graph.components.filter(isProcessor).flatMap((node): FileUse | [] => {
    const written = readsFiles(node) || writesFiles(node) ? pathOf(node, graph) : '';
    if (node.disabled || node.usesEngineFiles || !written.startsWith('/')) return [];
    const folder = sharedPathOf(posix.resolve(written));
    const { filter, isRecursive } = selectionOf(node, graph);
    const isTaker = readsFiles(node) && !keepsFiles(node, graph);
    return {
      component: node.name,
      folder,
      kind: writesFiles(node) ? 'writes' : 'reads',
      takes: (path) =>
        isTaker &&
        (isRecursive ? isWithin(path, folder) : posix.dirname(path) === folder) &&
        mayMatch(filter || '.*', posix.basename(path)),
    };
  });
}

function mayMatch(javaPattern: string, name: string): boolean {
  try {
    return new RegExp(`^(?:${javaPattern})$`).test(name);
  } catch {
    return true;
  }
}
