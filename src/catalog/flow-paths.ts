import { posix } from 'node:path';
import { isWindowsPath, posixPathOf } from '../common/shared-paths';
import { isProcessor, simpleName, type FlowGraph, type ProcessorNode } from '../flow/graph';
import { parameterReferences, parametersOf } from '../flow/parameters';
import { fileProcessorOf, readsFiles, writesFiles } from './file-processors';
import { namesOf, propertyValue } from './property-history';

/** A folder that one property of a file processor names. */
export interface FlowPath {
  readonly node: ProcessorNode;
  /** Under the name that the flow uses. */
  readonly property: string;
  readonly use: 'reads' | 'writes' | 'other';
  /** The property's value, with parameters filled in. */
  readonly written: string;
  /** The same as a path on Linux. It may have expressions in it. */
  readonly value: string;
  /** What it surely lies in, whatever its expressions give. */
  readonly folder: string;
}

const FILES = ['File to Tail', 'File to Fetch'];
const LEADING_NAME = /^\$\{\s*'?([\w.-]+)'?\s*\}/;

/** `env` has the engine's environment variables. A path is left out if only the running flow can tell where it is. */
export function flowPathsOf(
  graph: FlowGraph,
  env: Readonly<Record<string, string>> = {},
  windows = new WindowsPaths(),
): FlowPath[] {
  const processors = graph.components.filter(isProcessor).filter(({ disabled }) => !disabled);
  const given = processors.flatMap((node) => pathPropertiesOf(node, graph));
  const isWindows = given.some(({ written }) => isWindowsPath(written));
  const valued = given.map((each) => ({
    ...each,
    value: isWindows ? windows.spell(each.written) : linuxPathOf(each.written),
  }));

  const valuesOf = (name: string): string[] =>
    name === 'absolute.path'
      ? valued.filter(({ use }) => use === 'reads').map(({ value }) => value)
      : [
          env[name] ?? '',
          ...graph.groups.map(({ variables }) => variables?.[name] ?? ''),
          ...processors
            .filter(({ type }) => simpleName(type) === 'UpdateAttribute')
            .map((node) => propertyValue(node, graph, name)),
        ];
  return valued.flatMap(({ isFile, ...path }) => {
    const [leading, name] = LEADING_NAME.exec(path.value) ?? [];
    const candidates = leading
      ? valuesOf(name!).map((start) => start && start + path.value.slice(leading.length))
      : [path.value];
    return [...new Set(candidates.filter((each) => each.startsWith('/')))].map((each) => ({
      ...path,
      folder: fixedFolderOf(each, isFile),
    }));
  });
}

function pathPropertiesOf(
  node: ProcessorNode,
  graph: FlowGraph,
): (Omit<FlowPath, 'value' | 'folder'> & { isFile: boolean })[] {
  const tailsMany = simpleName(node.type) === 'TailFile' && propertyValue(node, graph, 'tail-base-directory') !== '';
  const names = tailsMany ? ['tail-base-directory'] : (fileProcessorOf(node)?.paths ?? []);
  return names.flatMap((name) => {
    const property = [name, ...namesOf(node.type, name)].find((each) => node.properties[each]);
    if (property === undefined || name === 'Filename') return [];
    const parameters = parameterReferences(node.properties[property]!).map((each) =>
      parametersOf(graph, node.groupId).get(each),
    );
    // The engine refuses the flow for such a parameter.
    if (parameters.some((each) => each?.value === undefined || each.sensitive)) return [];
    const written = propertyValue(node, graph, name);
    const use = readsFiles(node) ? 'reads' : writesFiles(node) ? 'writes' : 'other';
    return written.trim() === '' ? [] : { node, property, use, written, isFile: FILES.includes(name) };
  });
}

function linuxPathOf(written: string): string {
  return written.startsWith('${') ? written : posixPathOf(written);
}

/** Windows ignores the case of letters, so each name in a path is spelled as it was when it first came up. */
export class WindowsPaths {
  readonly #spellings = new Map<string, string>();

  /** The path on Linux. Its expressions stay as they are. */
  spell(written: string): string {
    const slashed = written.replace(/\$\{(?:[^{}]|\{[^{}]*\})*\}|\\/g, (match) => (match === '\\' ? '/' : match));
    const at = `${slashed}\${`.indexOf('${');
    const fixed = at === 0 ? '' : posix.normalize(posixPathOf(slashed.slice(0, at)));
    const spelled = fixed.split('/').reduce((parent, name) => {
      const key = `${parent}/${name}`.toLowerCase();
      if (!this.#spellings.has(key)) this.#spellings.set(key, `${parent}/${name}`);
      return this.#spellings.get(key)!;
    });
    return spelled + slashed.slice(at);
  }
}

function fixedFolderOf(path: string, isFile: boolean): string {
  const [fixed, ...rest] = path.split('${');
  return posix.resolve(isFile || rest.length > 0 ? fixed!.slice(0, fixed!.lastIndexOf('/') + 1) : path);
}

/** The deepest folder that holds all of these. */
export function commonFolder(folders: readonly string[]): string {
  const [first = [], ...others] = folders.map((folder) => folder.split('/'));
  const own = first.findIndex((name, index) => others.some((other) => other[index] !== name));
  return (own < 0 ? first : first.slice(0, own)).join('/') || '/';
}
