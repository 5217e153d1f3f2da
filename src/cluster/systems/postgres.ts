import { readFile } from 'node:fs/promises';
import { unescape } from 'node:querystring';
import { propertyValue } from '../../catalog/property-history';
import { JDBC_SECURITY, JDBC_URL, type SystemUser } from '../../catalog/systems';
import { adviceFirst } from '../../common/advice';
import { messageOf, TestkitError } from '../../common/errors';
import { checkKind, TEXT, type Kind } from '../../common/options';
import { RESOURCES } from '../../common/shared-paths';
import type { FlowGraph } from '../../flow/graph';
import { FIRST_DATABASE, POSTGRES_PORT, type PostgresClient, type SqlResult } from '../../sandbox/servers';
import { writeWhole } from '../state/cluster-files';
import type { ClusterState, OpenSandbox } from '../state/cluster-state';
import type { ClusterDefaults } from '../state/options';
import { jdbcDriver } from './jdbc-driver';
import { PostgresInput } from './postgres-input';
import { rowsOf } from './postgres-rows';
import { startSystem, type Server, type System, type SystemOptions } from './system';
import { waitFor, type SystemCheckOptions } from './wait-for';

/** The options of `cluster.postgres`. */
export interface PostgresOptions extends SystemOptions {
  /** SQL that makes the tables, and any rows that they start with. It may have many statements. */
  readonly schema?: string;
  /** The name of the server's one database. By default it takes the name that the first flow's URL has. */
  readonly database?: string;
  /** The path of a JDBC driver on this machine, in place of the one that is downloaded from Maven Central. */
  readonly driver?: string;
}

/** The options of `rows`. The default `order` is `exact` if the query has an ORDER BY, and else `any`. */
export interface RowsOptions extends SystemCheckOptions {
  /** The values of `$1`, `$2` and so on. */
  readonly params?: readonly unknown[];
}

/**
 * A PostgreSQL server with one database. Any user name and password log in.
 *
 * In a row, a number is a number, or a bigint or text where that would lose digits. JSON is parsed, `bytea` is a
 * Buffer, and `timestamptz` is text such as `2026-03-28T23:00:00Z`. Other types are the text that PostgreSQL prints.
 */
export interface Postgres extends System {
  /** A JDBC URL, for a pool that is written in the DSL. */
  readonly url: string;
  /** Runs SQL at once, and gives the rows of its last statement. `params` are the values of `$1`, `$2` and so on. */
  sql(text: string, params?: readonly unknown[]): Promise<Record<string, unknown>[]>;
  /** Waits as a check for the rows of a query, and gives them. The query may run many times, so it should change nothing. */
  rows(query: string, options?: RowsOptions): Promise<Record<string, unknown>[]>;
}

const LIST: Kind = { noun: 'an array', fits: Array.isArray };
const DRIVER_CLASS = 'Database Driver Class Name';
const DRIVER_LOCATIONS = 'Database Driver Locations';
/** The agent's class that keeps the downloaded driver loaded from test to test, and where it looks for that driver. */
const AGENT_DRIVER = { className: 'nifitestkit.PostgresDriver', jar: `${RESOURCES}/jdbc/postgresql.jar` };
const SHOWN_CHARACTERS = 120;
const URL_PARTS = /^jdbc:postgresql:(?:\/\/([^/?]*)\/?)?([^?]*)\??(.*)$/s;

export function startPostgres(
  state: ClusterState,
  defaults: ClusterDefaults,
  options: PostgresOptions,
): Promise<Postgres> {
  return startSystem<PostgresClient, Omit<Postgres, keyof System>>(state, defaults, options, {
    kind: 'postgres',
    options: { schema: TEXT, database: TEXT, driver: TEXT },
    async setUp(server, open) {
      const pools = new Pools(server, open, options.driver);
      const input = new PostgresInput(server);
      if (options.database !== undefined) await pools.nameDatabase(options.database);
      if (options.schema !== undefined) await query(server.client, options.schema);
      const calls = {
        url: `jdbc:postgresql://${server.name}:${POSTGRES_PORT}/${encodeURIComponent(options.database ?? FIRST_DATABASE)}`,
        sql: (text: string, params?: readonly unknown[]) =>
          server.write('sql', async (client) => {
            const result = await query(client, text, params);
            input.noteSql(text);
            return rowsOf(result);
          }),
        rows: (text: string, wait: RowsOptions = {}) =>
          waitFor(server, 'rows', wait, () => {
            checkKind('The SQL', text, TEXT);
            return {
              noun: 'row',
              place: `from ${text.trim().replace(/\s+/g, ' ').slice(0, SHOWN_CHARACTERS)}`,
              order: /\border\s+by\b/i.test(text) ? 'exact' : 'any',
              options: ['params'],
              read: async (client) => rowsOf(await query(client, text, wait.params)),
              recordOf: (row: Record<string, unknown>) => row,
            };
          }),
      };
      return {
        calls,
        hooks: {
          serve: (node, graph, pointed) => pools.serve(node, graph, pointed),
          unread: async (observations) => input.unread(observations),
        },
      };
    },
  });
}

function query(client: PostgresClient, text: string, params: readonly unknown[] = []): Promise<SqlResult> {
  checkKind('The SQL', text, TEXT);
  checkKind('The parameters of the SQL', params, LIST);
  const values = params.map((value) => (typeof value === 'bigint' ? String(value) : value));
  return client.query(text.replace(/^\uFEFF/, ''), values);
}

/** Gives the connection pools of flows their driver, their user and their database. */
class Pools {
  readonly #server: Server<PostgresClient>;
  readonly #open: OpenSandbox;
  readonly #ownDriver: string | undefined;
  #driver: Promise<Record<string, string | null>> | undefined;
  #database: string | undefined;

  constructor(server: Server<PostgresClient>, open: OpenSandbox, ownDriver: string | undefined) {
    this.#server = server;
    this.#open = open;
    this.#ownDriver = ownDriver;
  }

  async nameDatabase(name: string): Promise<void> {
    // Two databases of production in one would let a flow pass that writes to the wrong one.
    if (this.#database !== undefined && this.#database !== name)
      throw new TestkitError(
        'INVALID_FLOW',
        `uses the database "${name}", and the one database of "${this.#server.name}" is "${this.#database}". ${adviceFirst('addSystem', 'postgres')}.`,
      );
    const isNew = this.#database === undefined && name !== FIRST_DATABASE;
    this.#database = name;
    if (isNew) await this.#server.client.renameDatabase(name);
  }

  async serve(node: SystemUser, graph: FlowGraph, pointed: boolean): Promise<Record<string, string | null>> {
    const server = this.#server;
    const written = propertyValue(node, graph, JDBC_URL).trim();
    const [, address = '', path = '', query = ''] = URL_PARTS.exec(written) ?? [];
    const settings = query.split('&').filter((each) => each !== '' && !(pointed && JDBC_SECURITY.test(each)));
    const givenUser = new URLSearchParams(query).get('user') ?? propertyValue(node, graph, 'Database User');
    const user = givenUser === '' || givenUser.includes('${') ? 'postgres' : givenUser;
    const host = address
      .split(',')
      .map((each) => each.replace(/:[^:]*$/, ''))
      .find((each) => server.names.includes(each.toLowerCase()));
    const database = path === '' || path.includes('${') ? (this.#database ?? FIRST_DATABASE) : unescape(path);
    const { client } = server;
    const [driver] = await Promise.all([
      (this.#driver ??= this.#putDriver()),
      this.nameDatabase(database),
      client.addUser(user),
    ]);

    const url = `jdbc:postgresql://${host ?? server.name}:${POSTGRES_PORT}/${encodeURIComponent(database)}`;
    const secured = pointed ? Object.keys(node.properties).filter((name) => JDBC_SECURITY.test(name)) : [];
    return {
      [JDBC_URL]: settings.length > 0 ? `${url}?${settings.join('&')}` : url,
      ...driver,
      'Database User': user,
      Password: null,
      ...Object.fromEntries(
        [...secured, 'Kerberos User Service', 'Password Source', 'Database Password Provider'].map((name) => [
          name,
          null,
        ]),
      ),
    };
  }

  /** Gives the properties that lead a pool to the driver. */
  async #putDriver(): Promise<Record<string, string | null>> {
    const own = this.#ownDriver;
    if (own === undefined) {
      await writeWhole(this.#open.files, AGENT_DRIVER.jar, await jdbcDriver(), true);
      return { [DRIVER_CLASS]: AGENT_DRIVER.className, [DRIVER_LOCATIONS]: null };
    }
    const content = await readFile(own).catch((cause: unknown) => {
      throw new TestkitError('BAD_ARGUMENT', `Could not read the JDBC driver ${own}: ${messageOf(cause)}`, { cause });
    });
    const path = `${RESOURCES}/jdbc/own/${this.#server.name}.jar`;
    await writeWhole(this.#open.files, path, content, true);
    return { [DRIVER_CLASS]: 'org.postgresql.Driver', [DRIVER_LOCATIONS]: path };
  }
}
