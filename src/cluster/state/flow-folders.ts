import { posix } from 'node:path';
import { commonFolder, flowPathsOf, WindowsPaths, type FlowPath } from '../../catalog/flow-paths';
import { groupBy } from '../../common/collections';
import { TestkitError } from '../../common/errors';
import {
  flowPathOf,
  isShared,
  isWindowsPath,
  isWithin,
  OUTPUT,
  posixPathOf,
  sharedPathOf,
} from '../../common/shared-paths';
import { CAPABILITIES } from '../../engines/capabilities';
import type { EngineSpec } from '../../engines/engine';
import { isProcessor, type FlowGraph } from '../../flow/graph';
import type { SandboxFiles } from '../../sandbox/files';
import type { ContainerHandle } from '../../sandbox/sandbox';
import type { OpenSandbox } from './cluster-state';

/** A folder in which checks look for output, and what comes before the names of its files. */
export interface OutputFolder {
  readonly folder: string;
  readonly prefix: string;
}

/** How an engine sees the paths outside /tmp. */
interface Host {
  /** Absent where the engine needs no links. */
  readonly container?: ContainerHandle;
  readonly volumes: readonly string[];
  /** Folders of its image, or of a volume, that its flow's file processors use as they are. */
  readonly kept: readonly string[];
  /** Folders of its image, in place of which those processors got shared ones. */
  readonly moved: readonly string[];
}

const foldersBySandbox = new WeakMap<OpenSandbox, FlowFolders>();

export function foldersOf(open: OpenSandbox): FlowFolders {
  if (!foldersBySandbox.has(open)) foldersBySandbox.set(open, new FlowFolders(open.files));
  return foldersBySandbox.get(open)!;
}

/**
 * The folders and files that a cluster's flows have outside /tmp. Each lies in the shared volume, and each engine has a
 * link to it, so that a flow finds it by the path that it has in production.
 */
class FlowFolders {
  readonly #files: SandboxFiles;
  readonly #windows = new WindowsPaths();
  readonly #hosts: Host[] = [];
  readonly #fixedFiles = new Set<string>();
  readonly #read = new Set<string>();
  readonly #written = new Set<string>();

  constructor(files: SandboxFiles) {
    this.#files = files;
  }

  /** /tmp/output, and the folders that the flows' PutFiles have elsewhere. These keep their places relative to each other. */
  get outputs(): OutputFolder[] {
    const own = [...this.#written].filter((folder) => !isWithin(folder, OUTPUT));
    const base = own.length < this.#written.size ? '/' : commonFolder(own);
    const outermost = own.filter((folder) => !own.some((other) => other !== folder && isWithin(folder, other)));
    return [
      { folder: OUTPUT, prefix: '' },
      ...outermost.map((folder) => ({
        folder: posix.resolve(sharedPathOf(folder)),
        prefix: posix.relative(base, folder),
      })),
    ];
  }

  /** Where the shared volume has the file that flows know by this path, such as /data/in/a.csv or E:\in\a.csv. */
  placeOf(path: string): string {
    if (typeof path !== 'string' || /^$|[/\\]$|\0/.test(path))
      throw new TestkitError(
        'BAD_ARGUMENT',
        `${JSON.stringify(path)} is not the path of a file. Use a path such as /tmp/input/a.txt or /data/in/a.txt.`,
      );
    return sharedPathOf(posix.normalize(isWindowsPath(path) ? this.#windows.spell(path) : posixPathOf(path)));
  }

  /** Whether checks see a file that a flow writes at this path. */
  isOutput(path: string): boolean {
    return [OUTPUT, ...this.#written].some((folder) => isWithin(flowPathOf(path), folder));
  }

  /** Whether a source looks for files at this path. */
  isWatched(path: string): boolean {
    return [...this.#read].some((folder) => isWithin(path, folder));
  }

  /** Makes a file appear at its path on every engine, those to come included. */
  async addFile(path: string): Promise<void> {
    if (isShared(path) || this.#fixedFiles.has(path)) return;
    this.#fixedFiles.add(path);
    await Promise.all(this.#hosts.map((host) => linkFiles(host, [path]))).catch((error: unknown) => {
      this.#fixedFiles.delete(path);
      throw error;
    });
  }

  /** Gives an engine the folders of its flow. The flow comes back changed only where a path cannot work as it is written. */
  async provide(graph: FlowGraph, spec: EngineSpec, container: ContainerHandle): Promise<FlowGraph> {
    const volumes = Object.keys(spec.volumes ?? {});
    const paths = flowPathsOf(graph, spec.env, this.#windows);
    const isOnVolume = ({ folder }: FlowPath): boolean => volumes.some((volume) => isWithin(folder, volume));
    const outside = paths.filter((path) => !isShared(path.folder) && !isOnVolume(path));
    const { mapsPaths } = CAPABILITIES[spec.engine];
    const present = mapsPaths || outside.length === 0 ? {} : await container.link(outside.map(({ folder }) => folder));
    // What the user has put into an image or a volume is there for the flow.
    const isEngines = (path: FlowPath): boolean =>
      isOnVolume(path) || (spec.image !== undefined && present[path.folder] === 'filled');
    const ours = paths.filter((path) => !isEngines(path));
    const kept = paths.filter(isEngines).map(({ folder }) => folder);
    const moved = Object.keys(present).filter((folder) => !kept.includes(folder));
    const host = { container: mapsPaths ? undefined : container, volumes, kept, moved };
    this.#hosts.push(host);
    await linkFiles(host, [...this.#fixedFiles]);

    // A flow in the DSL is written for the test, so a folder under /tmp that it lacks is a mistake or a scratch folder.
    const own = ours.filter(
      ({ folder }) => graph.origin !== undefined || !isShared(folder) || isWithin(folder, OUTPUT),
    );
    for (const { use, folder } of ours) if (use === 'reads') this.#read.add(folder);
    for (const { use, folder } of own) if (use === 'writes' && folder !== '/tmp') this.#written.add(folder);
    const missing = new Set(
      own.map(({ folder }) => sharedPathOf(folder)).filter((folder) => !isWithin(folder, OUTPUT)),
    );
    // A file may be in the way, which is for the engine to report.
    await Promise.allSettled([...missing].map((folder) => this.#files.makeFolder(folder)));

    const valueOf = (path: FlowPath): string =>
      isEngines(path)
        ? path.written
        : path.folder in present && path.value.startsWith('/')
          ? sharedPathOf(path.value)
          : path.value;
    const byNode = groupBy(paths, ({ node }) => node.id);
    const components = graph.components.map((node) => {
      const named = byNode.get(node.id);
      if (!named || !isProcessor(node)) return node;
      const changes = named
        .filter((path) => valueOf(path) !== path.written)
        .map((path) => [path.property, valueOf(path).replace(/#+(?=\{)/g, '$&$&')] as const);
      const properties = { ...node.properties, ...Object.fromEntries(changes) };
      return { ...node, properties, ...(named.some(isEngines) && { usesEngineFiles: true }) };
    });
    return { ...graph, components };
  }
}

/** A file processor reaches a file in a folder that is not linked by its shared path. Others need a link to the file. */
async function linkFiles({ container, volumes, kept, moved }: Host, paths: readonly string[]): Promise<void> {
  const hidden = paths.find(
    (path) => kept.includes(posix.dirname(path)) || volumes.some((volume) => isWithin(path, volume)),
  );
  if (hidden !== undefined)
    throw new TestkitError(
      'BAD_ARGUMENT',
      `putFile cannot give the flow ${hidden}, whose folder belongs to your own image or volume. Put the file there, or point the flow at another folder.`,
    );
  const unreached = paths.filter((path) => !moved.includes(posix.dirname(path)));
  const [taken] = Object.keys(container && unreached.length > 0 ? await container.link(unreached) : {});
  if (taken !== undefined)
    throw new TestkitError('BAD_ARGUMENT', `The engine's image has ${taken} itself, and a test cannot replace that.`);
}
