import { AWSCredentialsProviderControllerService } from '../../catalog/generated/nifi';
import { hostsIn } from '../../catalog/outside';
import { propertyValue } from '../../catalog/property-history';
import { AMAZON_S3, S3_ENDPOINT, type SystemUser } from '../../catalog/systems';
import { Batches } from '../../common/batches';
import { checkKind, checkKinds, checkOptions, RECORD, TEXT, TEXTS, type Kind } from '../../common/options';
import { Turns } from '../../common/turns';
import type { FlowGraph } from '../../flow/graph';
import { momentMs, type Moment } from '../../flow/moments';
import type { PropertyValue } from '../../flow/parts';
import { readTable, withRecords, type HasRecords } from '../../records/read';
import { plainRows } from '../../records/values';
import { S3_LOGIN, S3_PORT, type S3Client } from '../../sandbox/s3-client';
import { bytesOf } from '../state/cluster-files';
import type { ClusterState } from '../state/cluster-state';
import { historyOf } from '../state/history';
import type { ClusterDefaults } from '../state/options';
import { S3Input } from './s3-input';
import { startSystem, type Server, type System, type SystemOptions } from './system';
import { waitFor, type SystemCheckOptions } from './wait-for';

/** The options of `cluster.s3`. The cluster's first S3 server also serves the processors that set no endpoint. */
export interface S3Options extends SystemOptions {
  /** Buckets to make. One that a processor names without an expression, or that the test puts to, is made anyway. */
  readonly buckets?: readonly string[];
}

/** The options of `s3.put`. */
export interface S3PutOptions {
  /** Default `application/octet-stream`. */
  readonly contentType?: string;
  /** User metadata, in ASCII. */
  readonly metadata?: Readonly<Record<string, string>>;
  /** Default: the cluster's time. */
  readonly modifiedAt?: Moment;
}

/** The options of `s3.objects`. */
export interface S3ObjectsOptions extends SystemCheckOptions {
  /** Only the keys that begin so. */
  readonly prefix?: string;
}

/** An object in a bucket. */
export interface S3Object extends HasRecords {
  /** Its whole key. */
  readonly key: string;
  /** Its bytes. */
  readonly content: Buffer;
  /** Its bytes, read as UTF-8. */
  readonly text: string;
  /** As it was uploaded. */
  readonly contentType: string;
  /** Its user metadata, with the names in lower case. */
  readonly metadata: Readonly<Record<string, string>>;
}

/** An S3-compatible server: SeaweedFS, over plain HTTP. */
export interface S3 extends System {
  /** Its URL on the cluster's network. NiFi's S3 processors are given it, and the login, without your help. */
  readonly endpoint: string;
  /** Its one login, for a script or a service. */
  readonly login: {
    /** The access key's id. */
    readonly accessKey: string;
    /** The secret access key. */
    readonly secretKey: string;
  };
  /** Makes a bucket, unless it exists. */
  createBucket(name: string): Promise<void>;
  /** Writes or replaces an object. If a ListS3 is set to list it, it is input: an exact check fails until it is listed. */
  put(bucket: string, key: string, contents: string | Uint8Array, options?: S3PutOptions): Promise<void>;
  /** The keys in a bucket as they are now, sorted. */
  list(bucket: string, prefix?: string): Promise<string[]>;
  /** An object as it is now. */
  get(bucket: string, key: string): Promise<S3Object>;
  /**
   * Waits as a check for the objects in a bucket, and gives them sorted by key. Each of `equal` may have `key`, `text`,
   * `content`, `records`, `contentType` and `metadata`. The default `order` is `any`.
   */
  objects(bucket: string, options?: S3ObjectsOptions): Promise<S3Object[]>;
}

const BUCKET: Kind = {
  noun: 'a name of 3 to 63 small letters, digits, dots and dashes',
  fits: (value) => TEXT.fits(value) && /^[a-z\d][a-z\d.-]{1,61}[a-z\d]$/.test(value as string),
};
/** The server keeps objects in folders. */
const KEY: Kind = {
  noun: 'a key such as in/orders.csv, with no part between slashes that is empty, "." or ".."',
  fits: (value) => TEXT.fits(value) && !/(^|\/)\.{0,2}(\/|$)/.test(value as string),
};
const BUCKET_PROPERTIES = ['Bucket', 'Source Bucket', 'Destination Bucket'];
/** With the login that NiFi 1 had on the processor itself. */
const CLEARED = ['SSL Context Service', 'Proxy Configuration Service', 'Access Key', 'Secret Key', 'Credentials File'];
const PARALLEL_GETS = 16;

export function startS3(state: ClusterState, defaults: ClusterDefaults, options: S3Options): Promise<S3> {
  return startSystem<S3Client, Omit<S3, keyof System>>(state, defaults, options, {
    kind: 's3',
    options: { buckets: TEXTS },
    defaultAlias: AMAZON_S3,
    async setUp(server) {
      const input = new S3Input(server);
      const store = new Store(server, input);
      await Promise.all((options.buckets ?? []).map((bucket) => store.createBucket(bucket)));
      const calls: Omit<S3, keyof System> = {
        endpoint: `http://${server.name}:${S3_PORT}`,
        login: S3_LOGIN,
        createBucket: (name) => server.read('createBucket', () => store.createBucket(name)),
        put: (bucket, key, contents, settings = {}) =>
          server.write('put', () => store.put(bucket, key, contents, settings)),
        list: (bucket, prefix = '') =>
          server.read('list', async (client) => (await client.list(bucket, prefix)).map(({ key }) => key)),
        get: (bucket, key) => server.read('get', () => store.get(bucket, key)),
        objects: (bucket, wait = {}) =>
          waitFor(server, 'objects', wait, () => ({
            noun: 'object',
            place: `in ${server.name}:${bucket}/${wait.prefix ?? ''}`,
            order: 'any',
            options: ['prefix'],
            read: store.readerOf(bucket, wait.prefix ?? ''),
            recordOf,
          })),
      };
      return { calls, hooks: { serve: (node, graph) => store.serve(node, graph), unread: () => input.unread() } };
    },
  });
}

class Store {
  readonly #server: Server<S3Client>;
  readonly #input: S3Input;
  readonly #credentials = AWSCredentialsProviderControllerService({
    accessKeyId: S3_LOGIN.accessKey,
    secretAccessKey: S3_LOGIN.secretKey,
  });
  readonly #buckets = new Set<string>();
  readonly #turns = new Turns();
  /** The time of each object that the test has put, and the latest of those that it did not choose. */
  readonly #times = new Map<string, number>();
  #latestMs = 0;

  constructor(server: Server<S3Client>, input: S3Input) {
    this.#server = server;
    this.#input = input;
  }

  async createBucket(bucket: string): Promise<void> {
    checkKind('The bucket', bucket, BUCKET);
    if (!this.#buckets.has(bucket)) await this.#server.client.ensureBucket(bucket);
    this.#buckets.add(bucket);
  }

  async put(bucket: string, key: string, contents: string | Uint8Array, options: S3PutOptions): Promise<void> {
    const { state, client } = this.#server;
    checkOptions('put', options, ['contentType', 'metadata', 'modifiedAt']);
    checkKinds('put', options, { contentType: TEXT, metadata: RECORD });
    checkKind('The key', key, KEY);
    const { contentType = 'application/octet-stream', metadata = {}, modifiedAt } = options;
    const content = bytesOf(contents);
    const chosenMs = modifiedAt === undefined ? undefined : momentMs(modifiedAt, 'The option "modifiedAt"');
    await this.createBucket(bucket);
    historyOf(state).given.note(contents);
    await this.#turns.take(async () => {
      const formerMs = this.#times.get(`${bucket}/${key}`);
      if (formerMs !== undefined) await this.#input.forget(bucket, key);
      // ListS3 counts in seconds. It lists no key twice for one second, and nothing older than what it has listed.
      const modifiedMs =
        chosenMs ?? (this.#latestMs = Math.max(state.time.nowMs, this.#latestMs, (formerMs ?? 0) + 1000));
      this.#times.set(`${bucket}/${key}`, modifiedMs);
      await client.put(bucket, key, { content, contentType, metadata }, modifiedMs);
    });
  }

  async get(bucket: string, key: string): Promise<S3Object> {
    const stored = await this.#server.client.get(bucket, key);
    const content = Buffer.from(stored.content);
    return withRecords({ key, ...stored, content, text: content.toString() }, key, () => content);
  }

  /** While flows are at work, an object that has not changed is not fetched again, and one may go before it is fetched. */
  readerOf(bucket: string, prefix: string): (client: S3Client, isQuiet: boolean) => Promise<S3Object[]> {
    const fetched = new Map<string, S3Object>();
    const batches = new Batches(PARALLEL_GETS);
    return async (client, isQuiet) => {
      const objects = (await client.list(bucket, prefix)).map(async (listed): Promise<S3Object[]> => {
        const version = JSON.stringify(listed);
        if (!fetched.has(version)) fetched.set(version, await batches.add(() => this.get(bucket, listed.key)));
        return [fetched.get(version)!];
      });
      return (await Promise.all(isQuiet ? objects : objects.map((object) => object.catch(() => [])))).flat();
    };
  }

  /** The flow's own credentials service may ask AWS for a role, and other processors may use it, so it is replaced. */
  async serve(node: SystemUser, graph: FlowGraph): Promise<Record<string, PropertyValue>> {
    const { names, name } = this.#server;
    const value = (property: string): string => propertyValue(node, graph, property).trim();
    for (const bucket of BUCKET_PROPERTIES.map(value).filter(BUCKET.fits)) await this.createBucket(bucket);
    const host = hostsIn(value(S3_ENDPOINT))[0]?.replace(/:\d+$/, '').toLowerCase() ?? name;
    return {
      ...Object.fromEntries(CLEARED.map((property) => [property, null])),
      [S3_ENDPOINT]: `http://${names.includes(host) ? host : name}:${S3_PORT}`,
      'AWS Credentials Provider Service': this.#credentials,
    };
  }
}

function recordOf({ key, content, text, contentType, metadata }: S3Object, named: ReadonlySet<string>): object {
  if (named.size === 0) return { key, text };
  const records = named.has('records') && plainRows(readTable(content, key), true);
  const fields = Object.entries({ key, text, content, records, contentType, metadata });
  return Object.fromEntries(fields.filter(([name]) => named.has(name)));
}
