import type { Client, DatabaseError, QueryArrayResult } from 'pg';
import { TestkitError } from '../../../common/errors';
import { poll } from '../../../common/poll';
import { Turns } from '../../../common/turns';
import { FIRST_DATABASE, POSTGRES_PORT, type PostgresClient, type SqlResult } from '../../../sandbox/servers';
import { Reconnecting, refusal, type ServerControl, type ServerDriver, type ServerLink } from './driver';

/** Each test's database is a copy of this one, in which an image's own start-up scripts have run. */
const TEMPLATE = 'nifi_testkit_template';
/** The keeper's own connection uses this database, so that a test may drop, copy or rename any other. */
const ADMIN_DATABASE = 'nifi_testkit_admin';
/** The next test's database, which is copied while this test runs. */
const SPARE = 'nifi_testkit_spare';
/** A role that is made last at set-up. Roles and databases with a later number are a test's. */
const MARK = 'nifi_testkit_mark';
const SETTINGS = ['fsync=off', 'synchronous_commit=off', 'full_page_writes=off', 'timezone=UTC'];
const OWN_SESSION = `SELECT FROM pg_stat_activity WHERE datname = $1 AND application_name = 'nifi-testkit'`;
const SESSION_END_MS = 10_000;

/** All that databases share, and that a superuser can change. */
const SHARED_STATE = `SELECT json_build_array(
  (SELECT json_agg((datname, datallowconn, datconnlimit, datistemplate, datacl) ORDER BY datname) FROM pg_database),
  (SELECT json_agg(r ORDER BY oid) FROM pg_authid r),
  (SELECT json_agg((roleid, member) ORDER BY roleid, member) FROM pg_auth_members),
  (SELECT json_agg(s) FROM pg_db_role_setting s),
  (SELECT json_agg((name, setting) ORDER BY seqno) FROM pg_file_settings),
  (SELECT json_agg((name, setting) ORDER BY name) FROM pg_settings WHERE source = 'configuration file'),
  (SELECT json_agg(spcname ORDER BY spcname) FROM pg_tablespace),
  (SELECT json_agg(slot_name) FROM pg_replication_slots),
  (SELECT count(*) FROM pg_class)
)::text`;

export const postgres: ServerDriver = {
  image: 'postgres:17.9',
  libraries: ['pg'],
  plan: () => ({
    command: ['postgres', ...SETTINGS.flatMap((setting) => ['-c', setting])],
    // An export has no passwords, and only the cluster's private network leads to the server.
    env: { POSTGRES_HOST_AUTH_METHOD: 'trust', POSTGRES_DB: TEMPLATE },
  }),
  ports: () => [POSTGRES_PORT],
  attach: (link) => new PostgresControl(link),
};

class PostgresControl implements ServerControl {
  readonly client: PostgresClient = {
    query: (sql, params) => this.#turns.take(() => this.#query(sql, params)),
    addUser: (name) => this.#turns.take(() => this.#addUser(name)).catch(refusal(`Could not make the user "${name}"`)),
    renameDatabase: (name) =>
      this.#turns.take(() => this.#rename(name)).catch(refusal(`Could not name the database "${name}"`)),
  };
  readonly #admin: Reconnecting<Client>;
  readonly #copier: Reconnecting<Client>;
  readonly #test: Reconnecting<Client>;
  readonly #turns = new Turns();
  #database = FIRST_DATABASE;
  #isSetUp = false;
  #spare: Promise<unknown> | undefined;

  constructor(link: ServerLink) {
    this.#admin = new Reconnecting((onLost) => connect(link, this.#isSetUp ? ADMIN_DATABASE : 'template1', onLost));
    this.#copier = new Reconnecting((onLost) => connect(link, ADMIN_DATABASE, onLost));
    this.#test = new Reconnecting((onLost) => connect(link, this.#database, onLost));
  }

  async ping(): Promise<unknown> {
    return (await this.#admin.get()).query('SELECT 1');
  }

  async reset(): Promise<string> {
    await (await this.#test.take())?.end();
    if (!this.#isSetUp) await this.#setUp();
    const admin = await this.#admin.get();
    const column = async (text: string): Promise<string[]> =>
      (await admin.query<[string]>({ text, rowMode: 'array' })).rows.flat();
    await (this.#spare ?? this.#makeSpare());
    const isLater = `oid > '${MARK}'::regrole`;
    for (const name of await column(
      `SELECT quote_ident(datname) FROM pg_database WHERE ${isLater} AND datname <> '${SPARE}'`,
    ))
      await admin.query(`DROP DATABASE ${name} WITH (FORCE)`);
    for (const name of await column(`SELECT quote_ident(rolname) FROM pg_roles WHERE ${isLater}`))
      await admin.query(`DROP ROLE ${name}`);
    this.#database = FIRST_DATABASE;
    await admin.query(
      `ALTER DATABASE ${SPARE} ALLOW_CONNECTIONS true; ALTER DATABASE ${SPARE} RENAME TO ${FIRST_DATABASE}`,
    );
    const [left] = await Promise.all([column(SHARED_STATE), this.#test.get()]);
    // The next reset hears of a failure.
    (this.#spare = this.#makeSpare()).catch(() => {});
    return left.join();
  }

  async #makeSpare(): Promise<unknown> {
    return (await this.#copier.get()).query(`CREATE DATABASE ${SPARE} TEMPLATE ${TEMPLATE} ALLOW_CONNECTIONS false`);
  }

  async #setUp(): Promise<void> {
    const first = (await this.#admin.take())!;
    // Many flows use the name "postgres", which the test's own database must be free to take.
    await first.query(`ALTER DATABASE postgres RENAME TO ${ADMIN_DATABASE}; CREATE ROLE ${MARK}`);
    await first.end();
    this.#isSetUp = true;
    const admin = await this.#admin.get();
    for (const name of [TEMPLATE, 'template1']) await admin.query(`ALTER DATABASE ${name} ALLOW_CONNECTIONS false`);
  }

  async #query(text: string, params: readonly unknown[]): Promise<SqlResult> {
    const results = await (
      await this.#test.get()
    )
      .query({ text, values: [...params], rowMode: 'array' })
      .catch((cause: DatabaseError) => {
        const line = cause.position && ` at line ${text.slice(0, Number(cause.position)).split('\n').length}`;
        const reason = [cause.message, cause.detail, cause.hint].filter(Boolean).join('\n  ');
        throw new TestkitError('BAD_ARGUMENT', `PostgreSQL refused the SQL${line ?? ''}: ${reason}`);
      });
    const { fields, rows }: QueryArrayResult = [results].flat().at(-1)!;
    return { columns: fields.map(({ name, dataTypeID }) => ({ name, typeId: dataTypeID })), rows };
  }

  async #addUser(name: string): Promise<void> {
    const admin = await this.#admin.get();
    const { rowCount } = await admin.query('SELECT FROM pg_roles WHERE rolname = $1', [name]);
    if (rowCount === 0) await admin.query(`CREATE ROLE ${admin.escapeIdentifier(name)} LOGIN SUPERUSER`);
  }

  async #rename(name: string): Promise<void> {
    await (await this.#test.take())?.end();
    const admin = await this.#admin.get();
    const [from, to] = [this.#database, name].map((each) => admin.escapeIdentifier(each));
    // PostgreSQL would wait a tenth of a second for the session that has just been ended.
    const hasEnded = async (): Promise<boolean> => (await admin.query(OWN_SESSION, [this.#database])).rowCount === 0;
    await poll(hasEnded, SESSION_END_MS, () => "the test's own session did not end");
    await admin.query(`ALTER DATABASE ${from} RENAME TO ${to}`);
    this.#database = name;
  }
}

async function connect(link: ServerLink, database: string, onLost: () => void): Promise<Client> {
  const pg = require('pg') as typeof import('pg');
  const socket = await link.connect(POSTGRES_PORT);
  // Each setting is given, since the library would take a missing one from the user's PG* variables.
  const client = new pg.Client({
    stream: () => Object.assign(socket, { connect: () => queueMicrotask(() => socket.emit('connect')) }),
    host: link.hostname,
    user: 'postgres',
    database,
    ssl: false,
    options: '-c DateStyle=ISO',
    application_name: 'nifi-testkit',
    types: { getTypeParser: () => String },
  });
  await client.on('error', onLost).on('end', onLost).connect();
  return client;
}
