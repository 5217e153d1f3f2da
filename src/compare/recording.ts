import { createHash } from 'node:crypto';
import type { DeployedFlow } from '../cluster/state/deployed-flow';
import { internalsOf, type Internals } from '../cluster/state/internals';
import { historyOf } from '../cluster/state/history';
import { endsOf, isLoss, type FlowFileEnd } from '../cluster/state/observation';
import { unreadFiles } from '../cluster/check/unread';
import type { Secrets } from '../cluster/state/secrets';
import { groupBy } from '../common/collections';
import { epochMs } from '../common/real-time';
import { outletsFeeding } from '../flow/flow-index';
import type { ComponentNode, FlowGraph } from '../flow/graph';
import { outletKey, type FlowFileData, type Outlet, type ProvenanceEvent, type Snapshot } from '../flow/runtime';
import type { Scene } from '../flowtest/step';
import type { GoldenItem } from '../golden/folder';
import { readable } from '../golden/steady';

/** Larger content is compared by its digest. */
const MAX_KEPT_BYTES = 16 * 1024 * 1024;
/** The FlowFiles inside a flow only explain a difference, so no more than this is kept of them. */
const MAX_TRACED_BYTES = 256 * 1024 * 1024;

/** Something that a run gave. A request has its headers as attributes. */
export interface Item extends GoldenItem {
  /** Only `passed` stays inside the flow. */
  readonly kind: 'file' | 'request' | 'ended' | 'given' | 'queued' | 'expired' | 'error' | 'unread' | 'step' | 'passed';
  readonly componentId?: string;
  readonly relationship?: string;
  readonly isLost?: boolean;
  /** It is shown, and not compared. */
  readonly remark?: string;
}

/** The evidence of one run, with secrets as they were. */
export interface Recording {
  readonly graph: FlowGraph;
  readonly items: readonly Item[];
  readonly outlets: Snapshot['outlets'];
  readonly provenance: readonly ProvenanceEvent[];
  /** The items hold all that passed each outlet. */
  readonly isTraced: boolean;
  /** Evidence of what left the flow that the engine did not give. */
  readonly gaps: readonly string[];
  readonly secrets: Secrets;
  /** What the test put in. The ids and times in it are data. */
  readonly given: readonly string[];
  /** Matches the names of the engine's host, and its address. */
  readonly hosts: RegExp;
  readonly timeZone: string;
  readonly realPeriod: readonly [fromMs: number, toMs: number];
  readonly clockPeriod: readonly [fromMs: number, toMs: number];
}

export function insideOf({ flow }: Pick<Scene, 'flow'>): Extract<Internals, { kind: 'deployment' }> {
  return internalsOf(flow) as Extract<Internals, { kind: 'deployment' }>;
}

export function fact(kind: Item['kind'], name: string, more: Partial<Item> = {}): Item {
  return { kind, name, content: Buffer.alloc(0), ...more };
}

/** Reads a flow that is at rest. FlowFiles at the `watched` outlets count as leaving it. */
export async function record(scene: Scene, watched: readonly Outlet[], steps: readonly Item[]): Promise<Recording> {
  const { state, deployed } = insideOf(scene);
  const snapshot = deployed.lastSnapshot!;
  const ends = endsOf({ deployed, snapshot });
  const gaps: string[] = [];
  const [{ items, isTraced }, files, queued, errors, unread, provenance] = await Promise.all([
    atOutlets(deployed, watched, ends, gaps),
    filesOf(scene),
    inQueues(deployed, ends, gaps),
    errorsOf(deployed),
    state.open().then((open) => unreadFiles(state, [{ deployed, snapshot }], open.files)),
    deployed.capabilities.provenance === 'none' ? [] : deployed.engine.provenance(),
  ]);
  const left = unread.map(({ path, reader }) =>
    fact('unread', path, {
      componentId: deployed.index.graph.components.find(({ id }) => deployed.index.label(id) === reader)?.id,
    }),
  );
  const { given } = historyOf(state);
  return {
    graph: deployed.index.graph,
    items: [...files, ...requestsOf(scene), ...items, ...queued, ...errors, ...left, ...steps],
    outlets: snapshot.outlets,
    provenance,
    isTraced,
    gaps,
    secrets: state.secrets,
    given: given.texts(),
    // The keeper names a container's host after its engine, with eight random digits, and takes its address from 198.18.
    hosts: new RegExp(
      `\\b(${deployed.name.replaceAll('.', '\\.')}|${deployed.engineName}-[\\da-f]{8}|198\\.18\\.\\d+\\.\\d+)\\b`,
    ),
    timeZone: state.time.timeZone ?? 'UTC',
    realPeriod: [given.realStartMs, epochMs()],
    clockPeriod: [given.clockStartMs, state.time.nowMs],
  };
}

function kept(item: Item): Item {
  if (item.content.length <= MAX_KEPT_BYTES) return readable(item) as Item;
  return { ...item, ...digest(createHash('sha256').update(item.content).digest('hex')) };
}

function digest(hex: string): Pick<Item, 'content' | 'storedAs'> {
  return { storedAs: 'sha256', content: Buffer.from(`SHA-256 ${hex}`) };
}

function flowFileItem({ attributes, content }: FlowFileData, kind: Item['kind'], place: Partial<Item>): Item {
  const bytes = Buffer.from(content.buffer, content.byteOffset, content.byteLength);
  return kept({ kind, name: attributes['filename'] ?? '', attributes, content: bytes, ...place });
}

/** A component that the test has left out, mocked or replaced. */
export function isStandIn(node: ComponentNode): boolean {
  return ('standIn' in node && node.standIn === true) || 'formerType' in node;
}

async function atOutlets(
  { engine, index, lastSnapshot }: DeployedFlow,
  watched: readonly Outlet[],
  ends: readonly FlowFileEnd[],
  gaps: string[],
): Promise<Pick<Recording, 'items' | 'isTraced'>> {
  const watchedKeys = new Set(watched.map(outletKey));
  const lost = new Set(
    ends
      .filter(({ fate }) => fate === 'lost')
      .flatMap((end) => end.afterwards?.passed ?? { componentId: end.componentId, relationship: end.relationship! })
      .map(outletKey),
  );
  const toStandIns = groupBy(
    index.graph.connections
      .filter(({ destinationId }) => isStandIn(index.components.get(destinationId)!))
      .flatMap((each) => outletsFeeding(each).map((outlet) => ({ outlet, to: each.destinationId })))
      // What a stand-in with no way out is given is among the flow's ends already.
      .filter(
        ({ to }) =>
          index.components.get(to)!.kind === 'processor' || index.isConnected({ componentId: to, relationship: '' }),
      ),
    ({ outlet }) => outletKey(outlet),
  );
  const items: Item[] = [];
  let [isTraced, tracedBytes] = [true, 0];
  for (const { count, ...outlet } of lastSnapshot!.outlets) {
    const key = outletKey(outlet);
    const isEnd = !index.isConnected(outlet) || watchedKeys.has(key);
    const takers = toStandIns.get(key) ?? [];
    const isNeeded = isEnd || takers.length > 0;
    if (!isNeeded && !isTraced) continue;
    const flowFiles = (await engine.flowFiles(outlet, 0)).slice(0, count);
    if (flowFiles.length < count && isNeeded)
      gaps.push(
        `the engine gave out ${flowFiles.length} of the ${count} FlowFiles that left ${index.label(outlet.componentId)}`,
      );
    for (const flowFile of flowFiles) {
      const item = flowFileItem(flowFile, 'passed', outlet);
      tracedBytes += item.content.length;
      items.push(item);
      if (isEnd) items.push({ ...item, kind: 'ended', isLost: lost.has(key) && !index.isConnected(outlet) });
      for (const { to } of takers) items.push({ ...item, kind: 'given', componentId: to, relationship: undefined });
    }
    if (flowFiles.length < count || tracedBytes > MAX_TRACED_BYTES) isTraced = false;
  }
  return { items, isTraced };
}

async function filesOf({ cluster }: Scene): Promise<Item[]> {
  const items: Item[] = [];
  for (const file of await cluster.readOutput()) {
    const content = file.size > MAX_KEPT_BYTES ? digest(await file.sha256()) : { content: await file.bytes() };
    items.push(kept(fact('file', file.name, content)));
  }
  return items;
}

function requestsOf({ stubs }: Scene): Item[] {
  return [...new Set([...stubs.values()].map(({ stub }) => stub))].flatMap(({ requests }) =>
    requests.map(({ method, url, headers, content }) => {
      const attributes = Object.fromEntries([...headers].filter(([name]) => name !== 'content-length'));
      return kept({ kind: 'request', name: `${method} ${url.href}`, attributes, content });
    }),
  );
}

async function inQueues(
  { engine, index, capabilities }: DeployedFlow,
  ends: readonly FlowFileEnd[],
  gaps: string[],
): Promise<Item[]> {
  const expired = ends
    .filter(({ fate }) => fate === 'expired')
    .map(({ componentId, count }) => fact('expired', '', { componentId, attributes: { count: `${count}` } }));
  const waiting = ends.filter((end) => !isLoss(end) && end.fate !== 'ended');
  const queued = [...new Set(waiting.map(({ componentId }) => componentId))].map(async (componentId) => {
    if (capabilities.hasClock)
      return (await engine.queued!(componentId)).map((flowFile) => flowFileItem(flowFile, 'queued', { componentId }));
    gaps.push(`the engine cannot show the FlowFiles that stay before ${index.label(componentId)}`);
    return [];
  });
  return [...expired, ...(await Promise.all(queued)).flat()];
}

/** Engines and versions word their errors differently, and retry at their own pace, so only the component counts. */
async function errorsOf({ engine, lastSnapshot }: DeployedFlow): Promise<Item[]> {
  const errors = lastSnapshot!.errors ?? (await engine.logs()).filter(({ level }) => level === 'error');
  return [...groupBy<(typeof errors)[number], string | undefined>(errors, ({ componentId }) => componentId)].map(
    ([componentId, [first]]) => fact('error', '', { componentId, remark: first!.message }),
  );
}
