import { posix } from 'node:path';
import { isShared, isWithin } from '../common/shared-paths';
import { simpleName, type FlowGraph } from '../flow/graph';
import { changedPaths } from './file-processors';
import { enabledExtensions } from './validate';

/** The bundles whose components we know. The components of any other bundle may leave anything behind. */
const KNOWN_BUNDLES =
  /^nifi-(standard|update-attribute|record-serialization-services|ssl-context-service)-nar$|^minifi-(standard-processors|(civet|archive)-extensions)$/;

/** These types run code or programs, load drivers, or count across flows. */
const UNCONTAINED_TYPES =
  /^Execute(Process|StreamCommand)$|Script|Groovy|^DebugFlow$|^TransformXml$|^Update(Counter|Gauge)$|CacheServer$/;

/** `nextInt` counts for as long as the engine lives, and a flow that calls the REST API can change anything. */
const UNCONTAINED_TEXT = /nextInt|nifi-api/;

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
        changedPaths(node, graph).every(
          (path) =>
            !path.replaceAll('${uuid}', '').includes('${') && path.startsWith('/') && !('usesEngineFiles' in node),
        ),
    )
  );
}

/** Whether a folder that a contained flow wrote to is emptied between tests. The flow's own folders are links into /tmp. */
export function isEmptiedFolder(folder: string, graph: FlowGraph): boolean {
  const own = enabledExtensions(graph).flatMap((node) => changedPaths(node, graph));
  return isShared(folder) || own.some((path) => isWithin(folder, posix.normalize(path)));
}
