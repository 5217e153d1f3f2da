import { readFile } from 'node:fs/promises';
import { posix } from 'node:path';
import type { Deployment } from '../cluster/deployment';
import type { CheckLimits } from '../cluster/state/options';
import type { TestCluster } from '../cluster/test-cluster';
import { groupBy } from '../common/collections';
import { TestkitError } from '../common/errors';
import type { FlowGraph } from '../flow/graph';
import { OUTPUT } from '../common/shared-paths';
import type { FileSource } from './file-sources';
import type { LocalFile } from './folders';

/** Input and results for a flow that reads or writes no files itself. */

const BATCH_BYTES = 16 * 1024 * 1024;

export interface Place {
  readonly component: string;
  readonly relationship?: string;
}

function rootPorts(graph: FlowGraph, kind: string): FlowGraph['components'] {
  return graph.components.filter((node) => node.kind === kind && node.groupId === graph.groups[0]!.id);
}

/** A flow that only reads what it has written itself gets its input at its port, if it has one. */
export function takesFiles(graph: FlowGraph, sources: readonly FileSource[]): boolean {
  return sources.some(({ isStage }) => !isStage || rootPorts(graph, 'input-port').length === 0);
}

export function onlyInputPort(graph: FlowGraph): string {
  const [port, ...others] = rootPorts(graph, 'input-port');
  if (port && others.length === 0) return port.id;
  throw new TestkitError(
    'BAD_ARGUMENT',
    'The flow has no GetFile, ListFile or TailFile, and no single input port. Say where the input goes, with --into.',
  );
}

export function outputPorts(graph: FlowGraph, mayBeNone: boolean): Place[] {
  const ports = rootPorts(graph, 'output-port').map(({ name }) => ({ component: `/${name}` }));
  if (ports.length > 0 || mayBeNone) return ports;
  throw new TestkitError(
    'BAD_ARGUMENT',
    'The flow has no PutFile and no output port. Say where its results are, with --from.',
  );
}

/** A component's name may itself hold a colon. */
export function placeOf(text: string, graph: FlowGraph, needsRelationship?: string): Place {
  const at = graph.components.some(({ name }) => text === name || text.endsWith(`/${name}`))
    ? -1
    : text.lastIndexOf(':');
  if (at >= 0) return { component: text.slice(0, at), relationship: text.slice(at + 1) };
  if (needsRelationship === undefined) return { component: text };
  throw new TestkitError('BAD_ARGUMENT', `${needsRelationship} takes a component, ":" and a relationship.`);
}

export async function sendAll(deployment: Deployment, component: string, inputs: readonly LocalFile[]): Promise<void> {
  let total = 0;
  for (const batch of groupBy(inputs, ({ size }) => Math.floor((total += size + 4096) / BATCH_BYTES)).values()) {
    const flowFiles = [];
    for (const { name, path } of batch) {
      flowFiles.push({
        content: await readFile(path),
        attributes: { filename: posix.basename(name), path: `${posix.dirname(name)}/` },
      });
    }
    await deployment.send(component, flowFiles);
  }
}

/** Adds FlowFiles to the output under their file names: in a folder for each place if there are several, and numbered where names repeat. */
export async function collect(
  cluster: TestCluster,
  deployment: Deployment,
  places: readonly Place[],
  limits: CheckLimits,
): Promise<void> {
  const taken = new Set((await cluster.readOutput()).map(({ name }) => name));
  const plain = (name: string): string => name.replace(/[/\\\0]|^\.\.?$|^$/g, '_');
  const results: [name: string, content: Buffer][] = [];
  for (const { component, relationship } of places) {
    const folder =
      places.length > 1 ? `${plain([component.replace(/^\//, ''), relationship ?? []].flat().join('-'))}/` : '';
    const flowFiles = await deployment.receive(component, { relationship, ...limits });
    for (const [filename, namesakes] of groupBy(
      flowFiles,
      ({ attributes }) => folder + plain(attributes['filename'] ?? ''),
    )) {
      let number = 0;
      for (const { content } of namesakes) {
        let name: string;
        do name = ++number === 1 ? filename : `${filename}.${number}`;
        while (taken.has(name));
        taken.add(name);
        results.push([name, content]);
      }
    }
  }
  for (const [name, content] of results)
    await cluster.renameFile(await cluster.putTestResource('.result', content), `${OUTPUT}/${name}`);
}
