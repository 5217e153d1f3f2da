import { randomUUID } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { buffer } from 'node:stream/consumers';
import type { BucketItem, Client } from 'minio';
import { codeOf } from '../../../common/errors';
import { DialingAgent } from '../../../common/http-agent';
import { S3_LOGIN, S3_PORT, type ListedObject, type ObjectData, type S3Client } from '../../../sandbox/s3-client';
import { refusal, type ServerControl, type ServerDriver, type ServerLink } from './driver';
import { Filer } from './s3-filer';

const FILER_GRPC_PORT = 18888;
/** S3 cannot set an object's time. So an object is uploaded here, and then linked into its bucket with the time. */
const STAGING = 'nifi-testkit-staging';
const METADATA = 'x-amz-meta-';
/** By default each bucket gets files of its own on disk, which its first upload waits for and no other bucket may use. */
const SHARED_STORAGE = JSON.stringify({ locations: [{ locationPrefix: '/buckets/', collection: 'objects' }] });

const FLAGS = {
  ip: '127.0.0.1',
  'ip.bind': '0.0.0.0',
  s3: true,
  's3.port.iceberg': 0,
  'master.peers': 'none',
  'master.telemetry': false,
  'master.volumePreallocate': false,
  'master.volumeSizeLimitMB': 1024,
  'volume.max': 100,
  'volume.minFreeSpace': 0,
  'volume.preStopSeconds': 0,
};

/** All parts of SeaweedFS in one process. */
export const s3: ServerDriver = {
  // Version 4.18 stores only one object in its first 15 s.
  image: 'chrislusf/seaweedfs:4.09',
  libraries: ['minio'],
  plan: () => ({
    // SeaweedFS takes over 10 s to shut down, and has handed all that it stores to the system before that.
    entrypoint: ['sh', '-c', `trap 'kill -9 $!' TERM; /entrypoint.sh "$@" & wait $!`, 'sh'],
    command: ['server', ...Object.entries(FLAGS).map(([name, value]) => `-${name}=${value}`)],
    env: {
      AWS_ACCESS_KEY_ID: S3_LOGIN.accessKey,
      AWS_SECRET_ACCESS_KEY: S3_LOGIN.secretKey,
      WEED_MASTER_VOLUME_GROWTH_COPY_1: '1',
    },
  }),
  ports: () => [S3_PORT],
  attach: (link) => new S3Control(link),
};

class S3Control implements ServerControl {
  readonly client: S3Client = {
    ensureBucket: (bucket) => this.#ensureBucket(bucket).catch(refusal(`Could not make the bucket "${bucket}"`)),
    put: (bucket, key, ...rest) => this.#put(bucket, key, ...rest).catch(refusal(`Could not put ${bucket}/${key}`)),
    get: (bucket, key) => this.#get(bucket, key).catch(refusal(`Could not get ${bucket}/${key}`)),
    list: (bucket, prefix) => this.#list(bucket, prefix).catch(refusal(`Could not list the bucket "${bucket}"`)),
  };
  readonly #s3: Client;
  readonly #filer: Filer;

  constructor(link: ServerLink) {
    const minio = require('minio') as typeof import('minio');
    this.#filer = new Filer(() => link.connect(FILER_GRPC_PORT));
    this.#s3 = new minio.Client({
      ...S3_LOGIN,
      endPoint: 's3.invalid',
      useSSL: false,
      region: 'us-east-1',
      transportAgent: new DialingAgent(() => link.connect(S3_PORT)),
      retryOptions: { disableRetry: true },
    });
  }

  /** The server lists buckets before it can store anything. */
  async ping(): Promise<unknown> {
    await this.#filer.write('/etc/seaweedfs/filer.conf', SHARED_STORAGE);
    await this.#ensureBucket(STAGING);
    return this.#s3.putObject(STAGING, 'ping', 'ping');
  }

  /** SeaweedFS removes a bucket with all that is in it. */
  async reset(): Promise<string> {
    const names = async (): Promise<string[]> => (await this.#s3.listBuckets()).map(({ name }) => name);
    await Promise.all((await names()).map((name) => this.#s3.removeBucket(name)));
    await this.#ensureBucket(STAGING);
    return String(await names());
  }

  async #ensureBucket(bucket: string): Promise<void> {
    await this.#s3.makeBucket(bucket).catch((error: unknown) => {
      if (!codeOf(error)?.startsWith('BucketAlready')) throw error;
    });
  }

  async #put(bucket: string, key: string, object: ObjectData, modifiedMs: number): Promise<void> {
    const { content, contentType, metadata } = object;
    const headers = Object.entries(metadata).map(([name, value]) => [METADATA + name, value]);
    const staged = randomUUID();
    await this.#s3.putObject(STAGING, staged, Buffer.from(content), content.length, {
      ...Object.fromEntries(headers),
      'Content-Type': contentType,
    });
    await this.#filer.link(`/buckets/${STAGING}/${staged}`, `/buckets/${bucket}/${key}`, modifiedMs);
  }

  async #get(bucket: string, key: string): Promise<ObjectData> {
    const response = (await this.#s3.getObject(bucket, key)) as IncomingMessage;
    const metadata = Object.entries(response.headers)
      .filter(([name]) => name.startsWith(METADATA))
      .map(([name, value]) => [name.slice(METADATA.length), String(value)]);
    return {
      content: await buffer(response),
      contentType: response.headers['content-type'] ?? '',
      metadata: Object.fromEntries(metadata),
    };
  }

  async #list(bucket: string, prefix: string): Promise<ListedObject[]> {
    const items = (await this.#s3.listObjectsV2(bucket, prefix, true).toArray()) as BucketItem[];
    return items
      .flatMap((item) => (item.name ? { key: item.name, etag: item.etag, modifiedMs: Number(item.lastModified) } : []))
      .sort((first, second) => (first.key < second.key ? -1 : 1));
  }
}
