import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import {
  CSVReader,
  DBCPConnectionPool,
  DockerTestCluster,
  GetFile,
  LocalTestCluster,
  PutDatabaseRecord,
  PutSFTP,
} from 'nifi-testkit';
import * as needs from './support/needs';
import { failureOf, PATIENT } from './support/targets';

const POSTGRES = 'nifi-testkit/postgres:latest';
const SFTP = 'nifi-testkit/sftp:latest';
const DEBIAN = 'nifi-testkit/debian:bookworm';
const JDBC_DRIVER = '.cache/postgresql-42.7.5.jar';

needs.suite('PostgreSQL', [needs.nifi, needs.image(POSTGRES), needs.file(JDBC_DRIVER, 'run npm run images')], () => {
  test('NiFi loads a CSV into a table, under the production host name', async () => {
    await using cluster = new DockerTestCluster();
    const db = await cluster.addService({
      name: 'db',
      aliases: ['hr.prod.example.com'],
      image: POSTGRES,
      env: { POSTGRES_PASSWORD: 'open sesame' },
      files: {
        '/schema.sql': 'CREATE TABLE employees (id int PRIMARY KEY, name text, age int, address text, salary int)',
      },
    });
    expect(await db.exec(['psql', '-f', '/schema.sql'])).toMatchObject({ exitCode: 0 });
    const pool = DBCPConnectionPool({
      databaseConnectionUrl: 'jdbc:postgresql://hr.prod.example.com/postgres',
      databaseDriverClassName: 'org.postgresql.Driver',
      databaseDriverLocations: await cluster.putTestResource('driver.jar', readFileSync(JDBC_DRIVER)),
      databaseUser: 'postgres',
      password: 'open sesame',
    });
    const load = PutDatabaseRecord({
      recordReader: CSVReader(),
      statementType: 'INSERT',
      databaseConnectionPoolingService: pool,
      tableName: 'employees',
    });
    await cluster.deployFlow(GetFile('/tmp/input').to(load));
    const arizona = async () => {
      const { stdout } = await db.exec([
        'psql',
        '-Atc',
        "SELECT count(*), sum(salary) FROM employees WHERE address = 'Arizona'",
      ]);
      expect(stdout).toBe('3|157000\n');
    };

    await cluster.putTestData(readFileSync('fixtures/employees.csv'));
    await cluster.eventually(arizona, PATIENT);

    // The pool's connection must outlive a jump, or the second file would fail for another reason.
    await cluster.clock.advance('2 days');
    await cluster.putTestData(readFileSync('fixtures/employees.csv'));
    const duplicate = await failureOf(cluster.eventually(() => false, PATIENT));
    expect(duplicate).toContain('1 FlowFile lost on "failure" of PutDatabaseRecord');
    expect(duplicate).toContain('duplicate key');
  });
});

needs.suite('SFTP', [needs.nifi, needs.image(SFTP)], () => {
  test('NiFi uploads a file', async () => {
    await using cluster = new DockerTestCluster();
    const env = { SFTP_USER: 'partner', SFTP_PASSWORD: 'open sesame' };
    const sftp = await cluster.addService({ name: 'sftp', image: SFTP, env });
    const socket = await sftp.connect(22);
    expect(String(await once(socket, 'data'))).toMatch(/^SSH-2\.0-OpenSSH/);
    socket.destroy();

    await cluster.putTestData('héllo', { name: 'report.txt' });
    const upload = PutSFTP({
      hostname: 'sftp',
      username: 'partner',
      password: 'open sesame',
      strictHostKeyChecking: false,
    });
    await cluster.deployFlow(GetFile('/tmp/input').to(upload));
    await cluster.eventually(async () => {
      expect((await sftp.exec(['cat', '/home/partner/report.txt'])).stdout).toBe('héllo');
    }, PATIENT);
  });
});

needs.suite('readiness', [needs.image(DEBIAN)], () => {
  const script = (text: string) => ({ name: 'worker', image: DEBIAN, command: ['sh', '-c', text] });
  const cluster = () => new DockerTestCluster(undefined, { engine: 'embedded' });

  test('waits for a log line and a command', async () => {
    await using each = cluster();
    const slow = script('sleep 0.2; echo up; sleep 0.2; touch /ready; sleep 600');
    const worker = await each.addService({ ...slow, ready: { log: /^up$/, command: ['test', '-e', '/ready'] } });
    expect(await worker.logs()).toEqual(['up']);
    expect(await worker.exec(['test', '-e', '/ready'])).toMatchObject({ exitCode: 0 });
  });

  test('a service that never gets ready says what it lacks, and frees its name', async () => {
    await using each = cluster();
    const idle = script('sleep 600');
    expect(await failureOf(each.addService({ ...idle, ready: { port: 81 }, timeoutMs: 100 }))).toContain(
      'nothing listens on port 81',
    );
    expect((await each.addService(idle)).name).toBe('worker');
  });

  test('a service that exits fails at once, with its last words', async () => {
    await using each = cluster();
    const failure = await failureOf(
      each.addService({ ...script('echo no password; exit 3'), ready: { port: 81 }, timeoutMs: 600_000 }),
    );
    expect(failure).toMatch(/"worker" exited with code 3\.\s+no password/);
  });

  test('a service that dies later ends a wait', async () => {
    await using each = cluster();
    const worker = await each.addService(script('until test -e /stop; do sleep 0.05; done; exit 4'));
    const waiting = each.eventually(() => worker.exec(['touch', '/stop']).then(() => false), { timeoutMs: 600_000 });
    expect(await failureOf(waiting)).toContain('"worker" exited with code 4');
  });
});

test('a local cluster refuses a service', async () => {
  await using cluster = new LocalTestCluster();
  expect(await failureOf(cluster.addService({ name: 'db', image: POSTGRES }))).toContain('Use DockerTestCluster');
});
