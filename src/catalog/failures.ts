import { isProcessor, leavesEngine, simpleName, type ComponentNode, type ProcessorNode } from '../flow/graph';

/** Manifests do not say which relationships are failures. These rules read a name as lower-case words. */

const FAILED =
  /fail|error|^(no ?)?retry$|\b(retries exceeded|reject(ed)?|not ?found|permission denied|non ?zero status|timed? ?out|expired|throttled|rate (limited|exceeded)|unprocessed|unacknowledged|bad chunk|invalid)$/;

/** Names that are a failure elsewhere, on the types whose job is to give that answer. */
const ANSWERS: Readonly<Record<string, RegExp>> = {
  invalid: /^Validate/,
  'not found': /^(Delete|GetS3Object)/,
};

/** Steps of a flow's normal course, such as a cache miss. Data is lost there only if nothing is connected. */
const DETOURS: Readonly<Record<string, RegExp>> = {
  retry: /^RetryFlowFile$/,
  'not found': /^(FetchDistributedMapCache|GetDynamoDB|GetElasticsearch)$/,
  'rate exceeded': /^ControlRate$/,
};

/** Whether a FlowFile that ends on this relationship is lost. A route that the user named never is. */
export function isFailure(processor: ProcessorNode, relationship: string): boolean {
  return (
    FAILED.test(wordsOf(relationship)) &&
    !processor.routes?.includes(relationship) &&
    !isListedIn(ANSWERS, processor, relationship)
  );
}

/** Whether a FlowFile that takes this relationship must later be written, sent or received. */
export function needsHandling(node: ComponentNode, relationship: string): boolean {
  if (node.kind === 'output-port') return node.failure === true;
  return isProcessor(node) && isFailure(node, relationship) && !isListedIn(DETOURS, node, relationship);
}

/** Whether the component's type says that a FlowFile on this relationship was written. Not all report a SEND. */
export function isWritten(node: ComponentNode, relationship: string): boolean {
  if (!isProcessor(node) || !/^(Put|Publish)[A-Z]/.test(simpleName(node.type))) return false;
  // One that may ignore a file whose name is taken does report each SEND. A parameter could say so too.
  const mayIgnore = Object.entries(node.properties).some(
    ([name, value]) => /conflict/i.test(name) && /ignore|#\{/i.test(value ?? ''),
  );
  return /^success/i.test(relationship) && !mayIgnore;
}

/** Whether a component could write or send a FlowFile, for an engine that does not report when one does. */
export function maySend(node: ComponentNode): boolean {
  return isProcessor(node) ? /^(Put|Publish|Post|Push|Invoke|Execute)/.test(simpleName(node.type)) : leavesEngine(node);
}

function isListedIn(
  table: Readonly<Record<string, RegExp>>,
  { type, formerType = type }: ProcessorNode,
  relationship: string,
): boolean {
  const words = wordsOf(relationship);
  return Object.hasOwn(table, words) && table[words]!.test(simpleName(formerType));
}

function wordsOf(relationship: string): string {
  return relationship.toLowerCase().replace(/[\s._-]+/g, ' ');
}
