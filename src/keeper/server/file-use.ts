import { posix } from 'node:path';
import { isProcessor, simpleName, type FlowGraph } from '../../flow/graph';
import { withParameterValues } from '../../flow/parameters';

/** What one processor does in a folder. */
export interface FileUse {
  readonly component: string;
  readonly folder: string;
  readonly kind: 'writes' | 'reads';
  /** Whether it will take this file away. */
  takes(path: string): boolean;
}

const FOLDER_PROPERTIES: Readonly<Record<string, string>> = {
  GetFile: 'Input Directory',
  ListFile: 'Input Directory',
  TailFile: 'File to Tail',
  PutFile: 'Directory',
};

export function fileUsesOf(graph: FlowGraph): FileUse[] {
  return graph.components.filter(isProcessor).flatMap((node): FileUse | [] => {
    const type = simpleName(node.type);
    const valueOf = (name = ''): string => withParameterValues(node.properties[name] ?? '', graph, node.groupId);
    const written = valueOf(FOLDER_PROPERTIES[type]);
    if (node.disabled || !`${written}/`.startsWith('/tmp/')) return [];
    const folder = posix.resolve(written);
    const isRecursive = valueOf('Recurse Subdirectories').toLowerCase() !== 'false';
    const isTaker = type === 'GetFile' && valueOf('Keep Source File').toLowerCase() !== 'true';
    return {
      component: node.name,
      folder,
      kind: type === 'PutFile' ? 'writes' : 'reads',
      takes: (path) =>
        isTaker &&
        (isRecursive ? isWithin(path, folder) : posix.dirname(path) === folder) &&
        mayMatch(valueOf('File Filter') || '.*', posix.basename(path)),
    };
  });
}

export function isWithin(path: string, folder: string): boolean {
  return `${path}/`.startsWith(`${folder}/`);
}

function mayMatch(javaPattern: string, name: string): boolean {
  try {
    return new RegExp(`^(?:${javaPattern})$`).test(name);
  } catch {
    return true;
  }
}
