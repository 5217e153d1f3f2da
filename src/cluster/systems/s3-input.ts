import { propertyValue } from '../../catalog/property-history';
import { Turns } from '../../common/turns';
import { isProcessor, simpleName, type ProcessorNode } from '../../flow/graph';
import { readTable } from '../../records/read';
import type { S3Client } from '../../sandbox/s3-client';
import type { DeployedFlow } from '../state/deployed-flow';
import type { UnreadInput } from '../state/systems';
import type { Server } from './system';

/** An object from further ahead than this is not waited for. A check skips an hour at most. */
const FAR_AHEAD_MS = 3_600_000;

/** A ListS3, and what it has listed so far. */
interface Lister {
  readonly deployed: DeployedFlow;
  readonly node: ProcessorNode;
  seen: number;
  /** The ETag that each key had. */
  readonly etags: Map<string, string>;
}

/** Finds the objects that a ListS3 is set to list, and has not listed as they are now. */
export class S3Input {
  readonly #server: Server<S3Client>;
  readonly #listers = new Map<ProcessorNode, Lister>();
  readonly #turns = new Turns();

  constructor(server: Server<S3Client>) {
    this.#server = server;
  }

  /** An object that replaces another must be listed anew, even with the same content. */
  forget(bucket: string, key: string): Promise<void> {
    return this.#turns.take(async () => {
      for (const lister of this.#running().filter((each) => valueOf(each, 'Bucket') === bucket)) {
        await catchUp(lister);
        lister.etags.delete(key);
      }
    });
  }

  unread(): Promise<UnreadInput[]> {
    return this.#turns.take(async () => (await Promise.all(this.#running().map((each) => this.#leftBy(each)))).flat());
  }

  async #leftBy(lister: Lister): Promise<UnreadInput[]> {
    const { deployed, node, etags } = lister;
    const { client, name, state } = this.#server;
    const [bucket, prefix, delimiter] = ['Bucket', 'Prefix', 'Delimiter'].map((each) => valueOf(lister, each));
    if (`${bucket} ${prefix}`.includes('${')) return [];
    if (deployed.countAt({ componentId: node.id, relationship: 'success' }) > lister.seen) await catchUp(lister);
    return (await client.list(bucket!, prefix!))
      .filter(({ key, etag }) => etags.get(key) !== etag && !(delimiter && key.includes(delimiter, prefix!.length)))
      .map(({ key, modifiedMs }) => {
        const isAhead = modifiedMs > state.time.nowMs + FAR_AHEAD_MS;
        const why = isAhead ? ` (its time, ${new Date(modifiedMs).toISOString()}, is after the cluster's)` : '';
        const reader = { deployed, componentId: node.id };
        return { text: `${name}:${bucket}/${key}${why}`, reader, mayYetBeRead: !isAhead };
      });
  }

  #running(): Lister[] {
    const { state, served } = this.#server;
    return state.deployments
      .filter(({ isRunning }) => isRunning)
      .flatMap((deployed) =>
        deployed.index.graph.components.filter(isProcessor).flatMap((node) => {
          if (simpleName(node.type) !== 'ListS3' || !served.get(deployed.name)?.has(node.id)) return [];
          if (!this.#listers.has(node)) this.#listers.set(node, { deployed, node, seen: 0, etags: new Map() });
          return this.#listers.get(node)!;
        }),
      );
  }
}

function valueOf({ node, deployed }: Lister, property: string): string {
  return propertyValue(node, deployed.index.graph, property);
}

async function catchUp(lister: Lister): Promise<void> {
  const { deployed, node, etags } = lister;
  const outlet = { componentId: node.id, relationship: 'success' };
  for (const { attributes, content } of await deployed.engine.flowFiles(outlet, lister.seen)) {
    lister.seen++;
    const listed =
      'record.count' in attributes
        ? (readTable(Buffer.from(content), `The listing of ${node.name}`).rows as Record<string, string>[])
        : [{ key: attributes['filename'], etag: attributes['s3.etag'] }];
    for (const { key, etag } of listed) etags.set(String(key), String(etag));
  }
}
