/** What a cluster and the keeper say to each other about an S3 server. */

export const S3_PORT = 8333;
/** The one login, which may do everything. The server can be reached only on a cluster's private network. */
export const S3_LOGIN = { accessKey: 'nifi-testkit-access', secretKey: 's3-k3y-for-tests' };

export interface ListedObject {
  readonly key: string;
  readonly etag: string;
  readonly modifiedMs: number;
}

export interface ObjectData {
  readonly content: Uint8Array;
  readonly contentType: string;
  /** Without the prefix `x-amz-meta-`. */
  readonly metadata: Readonly<Record<string, string>>;
}

export interface S3Client {
  /** Leaves a bucket that exists as it is. */
  ensureBucket(bucket: string): Promise<void>;
  /** The object appears whole, and with its time, which counts in whole seconds. */
  put(bucket: string, key: string, object: ObjectData, modifiedMs: number): Promise<void>;
  get(bucket: string, key: string): Promise<ObjectData>;
  /** Sorted by key. */
  list(bucket: string, prefix: string): Promise<ListedObject[]>;
}
