import { posix } from 'node:path';
import { isShared, isWithin } from '../common/shared-paths';
import { simpleName, type FlowGraph, type ProcessorNode, type ServiceNode } from '../flow/graph';
import { changedPaths } from './file-processors';
import { isMock } from './mock';
import { enabledExtensions } from './validate';

/** The bundles whose components we know. The components of any other bundle may leave anything behind. */
const KNOWN_BUNDLES =
  /^nifi-(standard|update-attribute|record-serialization-services|ssl-context-service)-nar$|^minifi-(standard-processors|(civet|archive)-extensions)$/;

/** These types run code or programs, load drivers, or count across flows. */
const UNCONTAINED_TYPES =
  /^Execute(Process|StreamCommand)$|Script|Groovy|^DebugFlow$|^TransformXml$|^Update(Counter|Gauge)$|CacheServer$/;

/** `nextInt` counts for as long as the engine lives, and a flow that calls the REST API can change anything. */
const UNCONTAINED_TEXT = /nextInt|nifi-api/;

/** What a later flow could notice of this resolved flow, after it was removed from its engine and /tmp was emptied. */
export function possibleTraces(graph: FlowGraph): string[] {
  const uses = (subject: string, texts: readonly (string | null | undefined)[]): string[] =>
    texts.flatMap((text) => UNCONTAINED_TEXT.exec(text ?? '')?.map((word) => `${subject} uses ${word}`) ?? []);
  const tracesOf = (node: ProcessorNode | ServiceNode): string[] => {
    const [subject, artifact] = [`"${node.name}"`, node.bundle?.artifact ?? 'an unknown bundle'];
    if (!KNOWN_BUNDLES.test(artifact) && !isMock(node)) return [`${subject} is from ${artifact}`];
    if (UNCONTAINED_TYPES.test(simpleName(node.type))) return [`${subject} runs code, or keeps something across flows`];
    const mayLeave = (path: string): boolean =>
      path.replaceAll('${uuid}', '').includes('${') || !path.startsWith('/') || 'usesEngineFiles' in node;
    const outside = changedPaths(node, graph).find(mayLeave);
    if (outside !== undefined) return [`${subject} may change files outside /tmp, at ${outside}`];
    return uses(subject, [...Object.values(node.properties), node.annotationData]);
  };
  const values = graph.parameterContexts.flatMap(({ parameters }) => parameters.map(({ value }) => value));
  return [...new Set([...uses('a parameter', values), ...enabledExtensions(graph).flatMap(tracesOf)])];
}

/** Whether a folder that a contained flow wrote to is emptied between tests. The flow's own folders are links into /tmp. */
export function isEmptiedFolder(folder: string, graph: FlowGraph): boolean {
  const own = enabledExtensions(graph).flatMap((node) => changedPaths(node, graph));
  return isShared(folder) || own.some((path) => isWithin(folder, posix.normalize(path)));
}
