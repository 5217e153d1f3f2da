import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import {
  CSVReader,
  DBCPConnectionPool,
  DockerTestCluster,
  FetchSFTP,
  GetFile,
  GetSFTP,
  ListSFTP,
  LocalTestCluster,
  PutDatabaseRecord,
  PutFile,
  PutSFTP,
  QueryDatabaseTable,
  toFlowDefinition,
} from 'nifi-testkit';
import { driverPath } from '../src/cluster/systems/jdbc-driver';
import * as needs from './support/needs';
import { project } from './support/project';
import { failureOf, PATIENT } from './support/targets';

const SCHEMA = 'CREATE TABLE employees (id int PRIMARY KEY, name text, age int, address text, salary int)';
const ARIZONA = "SELECT count(*), sum(salary) FROM employees WHERE address = 'Arizona'";
const CSV = readFileSync('fixtures/employees.csv');
const ANN = 'id,name,age,address,salary\n1,Ann,30,Utah,10\n';

/** As production has it: its own port, database, user and driver, and no password. */
const pool = (url = 'jdbc:postgresql://hr.prod.example.com:6432/hr') =>
  DBCPConnectionPool({
    databaseConnectionUrl: url,
    databaseDriverClassName: 'org.postgresql.Driver',
    databaseDriverLocations: '/opt/drivers/postgresql.jar',
    databaseUser: 'etl',
  });
const writer = (url?: string) =>
  PutDatabaseRecord({
    recordReader: CSVReader(),
    statementType: 'INSERT',
    databaseConnectionPoolingService: pool(url),
    tableName: 'employees',
  });
const loader = (url?: string) => GetFile('/tmp/input').to(writer(url));

needs.suite('PostgreSQL', [needs.nifi, needs.image('nifi-testkit/postgres:latest')], () => {
  const HR = { aliases: ['hr.prod.example.com'], schema: SCHEMA };

  test('a flow loads a table under its own address and login, and failures explain themselves', async () => {
    await using cluster = new DockerTestCluster();
    const db = await cluster.postgres(HR);
    await db.sql('ALTER TABLE employees ADD author text DEFAULT current_user || $$@$$ || current_database()');
    await db.sql(
      'ALTER TABLE employees RENAME TO staff; CREATE VIEW employees AS SELECT id, name, age, address, salary FROM staff',
    );
    await cluster.deployFlow(loader());
    await cluster.putTestData(CSV);
    expect(await db.rows(ARIZONA, PATIENT)).toEqual([{ count: 3, sum: 157000 }]);
    await db.rows('SELECT DISTINCT author FROM staff', { equal: [{ author: 'etl@hr' }] });

    const wrong = await failureOf(db.rows(ARIZONA, { equal: [{ count: 3, sum: 1 }], timeoutMs: 500 }));
    expect(wrong).toContain('Expected: exactly 1 row from SELECT count(*)');
    expect(wrong).toContain('row 1, sum: expected 1, received 157000');

    // The pool's connection must outlive a jump, or the second file would fail for another reason.
    await cluster.clock.advance('2 days');
    await cluster.putTestData(CSV);
    const duplicate = await failureOf(db.rows(ARIZONA, PATIENT));
    expect(duplicate).toContain('1 FlowFile lost on "failure" of PutDatabaseRecord');
    expect(duplicate).toContain('duplicate key');
  });

  test('a refusal names the option that makes a pool work, and that option does', async () => {
    await using cluster = new DockerTestCluster();
    expect(await failureOf(cluster.deployFlow(loader()))).toContain('{ aliases: ["hr.prod.example.com"] }');
    const byAddress = loader('jdbc:postgresql://10.1.2.3/hr');
    expect(await failureOf(cluster.deployFlow(byAddress))).toContain('{ components: ["DBCPConnectionPool"] }');

    await cluster.postgres({ ...HR, database: 'hr' });
    const secured = loader('jdbc:postgresql://hr.prod.example.com/hr?sslmode=verify-full&sslrootcert=/etc/ca.pem');
    expect(await failureOf(cluster.deployFlow(secured))).toMatch(
      /sslmode=verify-full.*components: \["DBCPConnectionPool"\]/,
    );
    expect(await failureOf(cluster.deployFlow(loader('jdbc:postgresql://hr.prod.example.com/pay')))).toContain(
      'uses the database "pay", and the one database of "postgres" is "hr"',
    );

    const db = await cluster.postgres({ components: ['DBCPConnectionPool'], schema: SCHEMA });
    await cluster.deployFlow(secured);
    await cluster.putTestData(ANN);
    await db.rows('SELECT name FROM employees', { equal: [{ name: 'Ann' }], ...PATIENT });
  });

  test('a source polls after the test has changed its table, so a check cannot pass too early', async () => {
    await using cluster = new DockerTestCluster();
    const db = await cluster.postgres({ ...HR, driver: driverPath() });
    const query = QueryDatabaseTable({
      databaseConnectionPoolingService: pool(),
      tableName: 'employees',
      maximumValueColumns: 'id',
    });
    const flow = await cluster.deployFlow(query.schedule({ period: '5 min' }).to(PutFile('/tmp/output')));
    await flow.receive('PutFile', { count: 0, ...PATIENT });
    await db.sql('INSERT INTO employees VALUES ($1)', [1]);
    expect(await flow.receive('PutFile', PATIENT)).toHaveLength(1);
  });

  test('rows keep their digits and their types', async () => {
    await using cluster = new DockerTestCluster();
    const db = await cluster.postgres();
    const query = `SELECT 9007199254740993 AS big, 12.50 AS price, $1::text AS text, NULL AS nothing, true AS flag,
      '{"a":[1]}'::jsonb AS json, '\\x00ff'::bytea AS bytes, '2026-03-28 23:00+01'::timestamptz AS at, '2026-03-28'::date AS day`;
    expect(await db.sql(query, ["it's"])).toEqual([
      {
        big: 9007199254740993n,
        price: 12.5,
        text: "it's",
        nothing: null,
        flag: true,
        json: { a: [1] },
        bytes: Buffer.from([0, 255]),
        at: '2026-03-28T22:00:00Z',
        day: '2026-03-28',
      },
    ]);
    expect(await failureOf(db.sql('SELECT 1;\nSELECT * FROM none'))).toContain(
      'at line 2: relation "none" does not exist',
    );
  });

  test('the next test gets the same server and nothing of the last, or else another server', async () => {
    const STATE = `SELECT current_setting('work_mem') AS memory, (SELECT count(*) FROM pg_roles WHERE rolname = 'clerk')
      + (SELECT count(*) FROM pg_database WHERE datname = 'other') + (SELECT count(*) FROM pg_tables WHERE tablename = 't') AS left`;
    const boots: unknown[] = [];
    // A keeper of its own, so that no other worker takes the server between two turns.
    const options = { keepWarmMs: 5000 + Math.random() };
    for (const statements of [
      ['CREATE ROLE clerk', 'CREATE DATABASE other OWNER clerk', 'CREATE TABLE t ()', "SET work_mem = '1MB'", 'BEGIN'],
      ["ALTER ROLE postgres SET work_mem = '2MB'"],
      [],
    ]) {
      await using cluster = new DockerTestCluster(options);
      const db = await cluster.postgres();
      expect(await db.sql(STATE)).toEqual([{ memory: '4MB', left: 0 }]);
      boots.push((await db.sql('SELECT pg_postmaster_start_time() AS at'))[0]!['at']);
      for (const statement of statements) await db.sql(statement);
    }
    expect(boots[1]).toBe(boots[0]);
    expect(boots[2]).not.toBe(boots[1]);
  });

  test('a database keeps its rows through an outage', async () => {
    await using cluster = new DockerTestCluster();
    const db = await cluster.postgres({ schema: 'CREATE TABLE t AS SELECT 1 AS id' });
    await db.stop();
    expect(await failureOf(db.sql('TABLE t'))).toContain('"postgres" is stopped');
    await db.start();
    await db.pause();
    await db.unpause();
    await db.disconnect();
    await db.reconnect();
    expect(await db.sql('TABLE t')).toEqual([{ id: 1 }]);
  });
});

needs.suite('SFTP', [needs.nifi, needs.image('nifi-testkit/sftp:latest')], () => {
  const PARTNER = { aliases: ['sftp.partner.example.com'] };
  const login = { hostname: 'sftp.partner.example.com', port: 2222, username: 'acme', privateKeyPath: '/keys/id_rsa' };
  const fetcher = (filter?: string) =>
    ListSFTP({ ...login, remotePath: '/outgoing', fileFilterRegex: filter })
      .schedule({ period: '5 min' })
      .to(
        FetchSFTP({
          hostname: '${sftp.remote.host}',
          port: '${sftp.remote.port}',
          username: '${sftp.listing.user}',
          remoteFile: '${path}/${filename}',
        }),
      )
      .to(PutSFTP({ ...login, remotePath: 'incoming' }));

  test('a flow lists, fetches and uploads, and a file that it leaves is unread input', async () => {
    await using cluster = new DockerTestCluster({ now: '2026-03-28T23:00:00Z' });
    const sftp = await cluster.sftp(PARTNER);
    await cluster.deployFlow(fetcher('.*\\.csv'));
    await sftp.put('/outgoing/a.csv', 'id\n1\n');
    await sftp.put('/elsewhere/b.csv', 'id\n2\n');
    await sftp.files('/incoming', { equal: [{ name: 'a.csv', records: [{ id: 1 }] }], ...PATIENT });
    expect(await sftp.list()).toEqual(['/elsewhere/b.csv', '/incoming/a.csv', '/outgoing/a.csv']);
    expect(String(await sftp.read('incoming/a.csv'))).toBe('id\n1\n');

    await sftp.put('/outgoing/c.txt', 'héllo');
    const unread = await failureOf(sftp.files('/incoming', { count: 1, timeoutMs: 1500 }));
    expect(unread).toContain('no flow read sftp:/outgoing/c.txt');
    expect(unread).toContain('{ waiting: ["ListSFTP"] }');
    await sftp.put('/outgoing/old.csv', '', { modifiedAt: '2020-01-01T00:00:00Z' });
    expect(await failureOf(sftp.files('/incoming', { timeoutMs: 1500 }))).toContain('sftp:/outgoing/old.csv');
    await sftp.files('/incoming', { count: 1, waiting: ['ListSFTP'], ...PATIENT });
  });

  test('a check waits out a polling interval, even if it expects nothing new', async () => {
    await using cluster = new DockerTestCluster();
    const sftp = await cluster.sftp({ components: [{ type: /SFTP/ }] });
    expect(await sftp.list()).toEqual([]);
    const source = GetSFTP({ ...login, hostname: '10.1.2.3', strictHostKeyChecking: true, remotePath: 'in' });
    const flow = await cluster.deployFlow(source.to(PutFile('/tmp/output')));
    await flow.receive('PutFile', { count: 0, ...PATIENT });
    await sftp.put('in/a.txt', 'héllo');
    expect((await flow.receive('PutFile', PATIENT)).map(({ text }) => text)).toEqual(['héllo']);
  });

  test('a server keeps its files through an outage', async () => {
    await using cluster = new DockerTestCluster();
    const sftp = await cluster.sftp();
    await sftp.put('a/b.txt', 'kept');
    await sftp.stop();
    await sftp.start();
    expect(String(await sftp.read('/a/b.txt'))).toBe('kept');
    expect(await failureOf(sftp.read('/a/c.txt'))).toContain('Could not read /a/c.txt: No such file');
    expect(await failureOf(sftp.put('/a/b.txt/c', ''))).toContain('/a/b.txt is a file');
  });
});

describe('the command line', () => {
  const user = project();
  const cli = (...args: string[]) => user.node([resolve('dist/cli/main.js'), ...args], process.env);
  const write = (name: string, text: string) => writeFileSync(join(user.folder, name), text);
  beforeAll(() => {
    const source = GetSFTP({ hostname: '10.1.2.3', username: 'acme', remotePath: '/out' }).schedule({
      period: '1 min',
    });
    const archive = PutSFTP({ hostname: '10.1.2.3', username: 'acme', remotePath: '/done' });
    write('hr.json', JSON.stringify(toFlowDefinition(source.to(writer()).to(archive))));
  });

  test('inspect and scaffold suggest the systems that a flow needs', () => {
    expect(cli('inspect', 'hr.json').output).toMatch(/postgres: \{ aliases: \["hr.prod.example.com"\] \}\s+for DBCP/);
    cli('scaffold', 'hr.json');
    expect(readFileSync(join(user.folder, 'hr.flowtest.yaml'), 'utf8')).toContain(
      '# sftp:\n#   - { components: ["GetSFTP", "PutSFTP"] }',
    );
  });

  needs.suite(
    'on NiFi',
    [needs.nifi, needs.image('nifi-testkit/postgres:latest'), needs.image('nifi-testkit/sftp:latest')],
    () => {
      test('a YAML test has systems, their steps and their outages', () => {
        write('schema.sql', `\uFEFF${SCHEMA};\r\n`);
        write('ann.csv', ANN);
        write(
          'systems.flowtest.yaml',
          `flow: hr.json
engine: nifi
postgres: { aliases: hr.prod.example.com, schema: { file: schema.sql } }
sftp: { components: [GetSFTP, PutSFTP] }
tests:
  - name: loads
    steps:
      - sql: INSERT INTO employees VALUES (2, 'Bob')
      - stop: hr.prod.example.com
      - start: postgres
      - { putRemote: /out/ann.csv, file: ann.csv }
      - { expectRows: 'SELECT id, name FROM employees', rows: [{ id: 1, name: Ann }, { id: 2, name: Bob }], timeoutMs: 60000 }
      - { expectRemote: /done, files: [{ name: ann.csv, file: ann.csv }], timeoutMs: 60000 }
      - { expectRemote: /done, files: [{ name: bob.csv }], timeoutMs: 1500 }
`,
        );
        const { output } = cli('test', 'systems.flowtest.yaml');
        expect(output).toContain('systems.flowtest.yaml:14');
        expect(output).toContain('expectRemote failed');
        expect(output).toContain('file 1, name: expected "bob.csv", received "ann.csv"');
      });
    },
  );
});

test('a local cluster refuses a system', async () => {
  await using cluster = new LocalTestCluster();
  expect(await failureOf(cluster.postgres())).toContain('Use DockerTestCluster');
});
