import type { SystemKind } from '../catalog/systems';

/** What a cluster and the keeper say to each other about ready-made servers. Their client libraries run in the keeper. */

export interface ServerSpec {
  readonly kind: SystemKind;
  /** By default, the stand-in that `npm run images` builds if the daemon has it, and else the driver's public image. */
  readonly image?: string;
  /** What the driver must know to make the container. Two tests share a server only if their specs are equal. */
  readonly settings?: Readonly<Record<string, string | number | readonly string[] | readonly number[]>>;
}

/** A result as PostgreSQL sends it: each value as text, and each column with the number of its type. */
export interface SqlResult {
  readonly columns: readonly { readonly name: string; readonly typeId: number }[];
  readonly rows: readonly (readonly (string | null)[])[];
}

/** The name of the test's database until a test or a flow gives it another. */
export const FIRST_DATABASE = 'test';
export const POSTGRES_PORT = 5432;

export interface PostgresClient {
  /** Runs in the test's database. Of several statements, the last gives the result. */
  query(sql: string, params: readonly unknown[]): Promise<SqlResult>;
  /** Makes a superuser, unless the role exists. */
  addUser(name: string): Promise<void>;
  renameDatabase(name: string): Promise<void>;
}

export const SFTP_PORT = 22;
/** Every user's. The server can be reached only on a cluster's private network. */
export const SFTP_PASSWORD = 'sftp-k3y-for-tests';
export const SFTP_USER = 'tester';

/** Paths are absolute, and as a flow sees them. */
export interface SftpClient {
  /** The file appears whole or not at all. */
  put(path: string, content: Uint8Array, modifiedMs: number): Promise<void>;
  read(path: string): Promise<Uint8Array>;
  /** The files in a folder and below it, sorted by path. */
  list(folder: string): Promise<{ readonly path: string; readonly size: number }[]>;
  makeFolder(path: string): Promise<void>;
  addUser(name: string): Promise<void>;
}
