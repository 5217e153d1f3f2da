import { posix } from 'node:path';
import { propertyValue } from '../../catalog/property-history';
import type { SystemUser } from '../../catalog/systems';
import { TestkitError } from '../../common/errors';
import { checkOptions } from '../../common/options';
import type { FlowGraph } from '../../flow/graph';
import { momentMs, type Moment } from '../../flow/moments';
import { readTable, withRecords, type HasRecords } from '../../records/read';
import { plainRows } from '../../records/values';
import { SFTP_PASSWORD, SFTP_PORT, SFTP_USER, type SftpClient } from '../../sandbox/servers';
import { bytesOf } from '../state/cluster-files';
import type { ClusterState } from '../state/cluster-state';
import { historyOf } from '../state/history';
import type { ClusterDefaults } from '../state/options';
import { SftpInput } from './sftp-input';
import { startSystem, type Server, type System, type SystemOptions } from './system';
import { waitFor, type SystemCheckOptions } from './wait-for';

/** A file on an SFTP server. */
export interface SftpFile extends HasRecords {
  /** Absolute. */
  readonly path: string;
  /** Its bytes. */
  readonly content: Buffer;
  /** Its bytes, read as UTF-8. */
  readonly text: string;
}

/** An OpenSSH server. Every user sees the same files, may write anywhere, and has `/` as the home folder. */
export interface Sftp extends System {
  /**
   * Writes or replaces a file, and makes its folders. It appears whole. In a folder that a source reads, it is input:
   * an exact check fails while no flow has fetched it.
   */
  put(
    path: string,
    contents: string | Uint8Array,
    options?: {
      /** The file's modification time. Default: the cluster's time. */
      readonly modifiedAt?: Moment;
    },
  ): Promise<void>;
  /** The paths of the files in a folder and below it, as they are now. */
  list(folder?: string): Promise<string[]>;
  /** A file's bytes, as they are now. */
  read(path: string): Promise<Buffer>;
  /**
   * Waits as a check for the files in a folder and below it, and gives them sorted by path. Each of `equal` may have
   * `path`, `name`, `text`, `content` and `records`. The default `order` is `any`.
   */
  files(folder: string, options?: SystemCheckOptions): Promise<SftpFile[]>;
}

const USER_NAME = /^(?!(sshd|nifi-testkit)$)\w[\w.@-]*$/;
/** What ListSFTP sets for FetchSFTP. */
const LISTING_USER = '${sftp.listing.user}';
const FOLDERS = ['Remote Path', 'Move Destination Directory'];

export function startSftp(state: ClusterState, defaults: ClusterDefaults, options: SystemOptions): Promise<Sftp> {
  return startSystem<SftpClient, Omit<Sftp, keyof System>>(state, defaults, options, {
    kind: 'sftp',
    async setUp(server) {
      const input = new SftpInput(server);
      const calls: Omit<Sftp, keyof System> = {
        put: (path, contents, settings = {}) =>
          server.write('put', async (client) => {
            checkOptions('put', settings, ['modifiedAt']);
            const { modifiedAt } = settings;
            const modifiedMs =
              modifiedAt === undefined ? state.time.nowMs : momentMs(modifiedAt, 'The option "modifiedAt"');
            const [place, content] = [absolute(path), bytesOf(contents)];
            historyOf(state).given.note(contents);
            await input.add(place, modifiedMs, () => client.put(place, content, modifiedMs));
          }),
        list: (folder = '/') =>
          server.read('list', async (client) => (await client.list(absolute(folder))).map(({ path }) => path)),
        read: (path) => server.read('read', async (client) => Buffer.from(await client.read(absolute(path)))),
        files: (folder, wait = {}) =>
          waitFor(server, 'files', wait, () => ({
            noun: 'file',
            place: `in ${server.name}:${absolute(folder)}`,
            order: 'any',
            read: (client, isQuiet) => filesIn(client, absolute(folder), isQuiet),
            recordOf,
          })),
      };
      return {
        calls,
        hooks: { serve: (node, graph) => serve(server, node, graph), unread: () => input.unread() },
      };
    },
  });
}

function absolute(path: string): string {
  if (typeof path === 'string' && path !== '' && !path.includes('\0')) return posix.resolve('/', path);
  throw new TestkitError('BAD_ARGUMENT', `${JSON.stringify(path)} is not a path. Use one such as /in/orders.csv.`);
}

/** While flows are at work, PutSFTP writes under a hidden name, and a file may go between the listing and the reading. */
async function filesIn(client: SftpClient, folder: string, isQuiet: boolean): Promise<SftpFile[]> {
  const listed = (await client.list(folder)).filter(({ path }) => isQuiet || !posix.basename(path).startsWith('.'));
  const files = listed.map(async ({ path }): Promise<SftpFile[]> => {
    const content = Buffer.from(await client.read(path));
    return [withRecords({ path, content, text: content.toString() }, path, async () => content)];
  });
  return (await Promise.all(isQuiet ? files : files.map((file) => file.catch(() => [])))).flat();
}

function recordOf({ path, content, text }: SftpFile, named: ReadonlySet<string>): object {
  if (named.size === 0) return { path, text };
  const records = named.has('records') && plainRows(readTable(content, path, {}), true);
  const fields = Object.entries({ path, name: posix.basename(path), text, content, records });
  return Object.fromEntries(fields.filter(([name]) => named.has(name)));
}

async function serve(
  { client, names, name }: Server<SftpClient>,
  node: SystemUser,
  graph: FlowGraph,
): Promise<Record<string, string | null>> {
  const value = (property: string): string => propertyValue(node, graph, property).trim();
  const host = value('Hostname');
  const user = value('Username');
  const keepsHost = names.includes(host.toLowerCase()) || host === '${sftp.remote.host}';
  if (USER_NAME.test(user)) await client.addUser(user);
  for (const folder of FOLDERS.map(value)) {
    const [fixed = '', ...rest] = folder.split('${');
    await client.makeFolder(posix.resolve('/', rest.length > 0 ? fixed.replace(/[^/]*$/, '') : fixed));
  }
  return {
    ...(!keepsHost && { Hostname: name }),
    ...(!USER_NAME.test(user) && user !== LISTING_USER && { Username: SFTP_USER }),
    Port: String(SFTP_PORT),
    Password: SFTP_PASSWORD,
    'Private Key Path': null,
    'Private Key Passphrase': null,
    'Strict Host Key Checking': 'false',
    'Host Key File': null,
    'Proxy Configuration Service': null,
  };
}
