import { groupAfter, type Draft, type End, type Link, type Node } from './draft';

/** The small pieces of which flows and faults are made. Each takes FlowFiles from an end. */

export const OUTPUT = '/tmp/output';

export function endOf(node: Node, relationship = 'success'): End {
  return { node, relationship: /^[A-Z_]+$/.test(node.type) ? '' : relationship };
}

export function terminating(...relationships: string[]): Node['fields'] {
  return { autoTerminatedRelationships: relationships };
}

/** Adds a node after an end. */
export function follow(
  draft: Draft,
  from: End,
  type: string,
  properties: Node['properties'] = {},
  fields: Node['fields'] = {},
  queue: Link['fields'] = {},
): Node {
  const node = draft.add(groupAfter(from), type, properties, fields);
  draft.link(from, node, queue);
  return node;
}

export function update(draft: Draft, from: End, attributes: Node['properties'], queue: Link['fields'] = {}): End {
  return endOf(follow(draft, from, 'UpdateAttribute', attributes, {}, queue));
}

export function replace(draft: Draft, from: End, strategy: 'Always Replace' | 'Append', text: string): End {
  const properties = { 'Replacement Strategy': strategy, 'Replacement Value': text, 'Evaluation Mode': 'Entire text' };
  return endOf(follow(draft, from, 'ReplaceText', properties, terminating('failure')));
}

export function split(draft: Draft, from: End): End {
  return endOf(
    follow(draft, from, 'SplitText', { 'Line Split Count': '1' }, terminating('original', 'failure')),
    'splits',
  );
}

/** Penalizes each FlowFile. */
export function delay(draft: Draft, from: End, penaltyDuration: string): End {
  const properties = { 'retry-attribute': `delays.${draft.nodes.length}` };
  const fields = { ...terminating('retries_exceeded', 'failure'), penaltyDuration };
  return endOf(follow(draft, from, 'RetryFlowFile', properties, fields), 'retry');
}

/** Gives the link in which each FlowFile expires, since its penalty outlasts the expiration. */
export function expire(draft: Draft, from: End): Link {
  const unreached = draft.add(groupAfter(from), 'UpdateAttribute', {}, terminating('success'));
  return draft.link(delay(draft, from, '600 millis'), unreached, { flowFileExpiration: '300 millis' });
}

/** Each FlowFile gets a folder of its own, since clones have the same name. */
export function write(draft: Draft, from: End, kind: 'content' | 'attributes' = 'content'): void {
  const directory = `${OUTPUT}/${draft.root.id}/${kind}-${draft.nodes.length}/\${uuid}`;
  follow(draft, from, 'PutFile', { Directory: directory }, terminating('success', 'failure'));
}
