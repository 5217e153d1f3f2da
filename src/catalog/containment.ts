import { posix } from 'node:path';
import { simpleName, type FlowGraph, type ProcessorNode, type ServiceNode } from '../flow/graph';
import { propertyText } from '../flow/parameters';
import { enabledExtensions } from './validate';

/** The bundles whose components we know. Those of any other may leave anything behind. */
const KNOWN_BUNDLES =
  /^nifi-(standard|update-attribute|record-serialization-services|ssl-context-service)-nar$|^minifi-(standard-processors|(civet|archive)-extensions)$/;

/** They run code or programs, load drivers, or count across flows. */
const UNCONTAINED_TYPES =
  /^Execute(Process|StreamCommand)$|Script|Groovy|^DebugFlow$|^TransformXml$|^UpdateCounter$|CacheServer$/;

/** `nextInt` counts for as long as the engine lives, and a flow that calls the REST API can change anything. */
const UNCONTAINED_TEXT = /nextInt|nifi-api/;

/** The properties that name where a processor writes, moves or deletes files. */
const WRITTEN_PATHS: Readonly<Record<string, readonly string[]>> = {
  GetFile: ['Input Directory'],
  PutFile: ['Directory'],
  FetchFile: ['File to Fetch', 'Move Destination Directory'],
  DeleteFile: ['Directory Path', 'Filename'],
};

/** Whether removing this resolved flow from its engine, and emptying /tmp, leaves nothing that a later flow could notice. */
export function isContained(graph: FlowGraph): boolean {
  const texts = graph.parameterContexts.flatMap(({ parameters }) => parameters.map(({ value }) => value));
  return (
    !texts.some((text) => UNCONTAINED_TEXT.test(text ?? '')) &&
    enabledExtensions(graph).every(
      (node) =>
        KNOWN_BUNDLES.test(node.bundle?.artifact ?? '') &&
        !UNCONTAINED_TYPES.test(simpleName(node.type)) &&
        ![...Object.values(node.properties), node.annotationData].some((text) => UNCONTAINED_TEXT.test(text ?? '')) &&
        writesOnlyToTmp(node, graph),
    )
  );
}

function writesOnlyToTmp(node: ProcessorNode | ServiceNode, graph: FlowGraph): boolean {
  const type = simpleName(node.type);
  if (type === 'FetchFile' && (node.properties['Completion Strategy'] ?? 'None') === 'None') return true;
  return (WRITTEN_PATHS[type] ?? []).every((property) => {
    const path = propertyText(node, graph, property);
    return !path.includes('${') && posix.normalize(path).startsWith('/tmp/');
  });
}
