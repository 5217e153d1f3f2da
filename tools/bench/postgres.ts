import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  CSVReader,
  DBCPConnectionPool,
  DockerTestCluster,
  GetFile,
  PutDatabaseRecord,
  type FlowSource,
} from 'nifi-testkit';
import { Client } from 'pg';
import { GenericContainer, Network, Wait } from 'testcontainers';
import { driverPath } from '../../src/cluster/systems/jdbc-driver';
import { deploy, nifiContainer, POLL_MS } from './baseline';
import { printComparison, timed } from './samples';

const LABEL = 'nifi, CSV into PostgreSQL';
const TESTS = 20;
const BASELINES = 2;
const SCHEMA = 'CREATE TABLE orders (id int PRIMARY KEY, total int)';
const QUERY = 'SELECT id, total FROM orders ORDER BY id';
const DRIVER = '/opt/drivers/postgresql.jar';

interface Order {
  readonly id: number;
  readonly total: number;
}

function flow(): FlowSource {
  const pool = DBCPConnectionPool({
    databaseConnectionUrl: 'jdbc:postgresql://orders-db/shop',
    databaseDriverClassName: 'org.postgresql.Driver',
    databaseDriverLocations: DRIVER,
    databaseUser: 'etl',
  });
  return GetFile('/tmp/input').to(
    PutDatabaseRecord({
      recordReader: CSVReader(),
      statementType: 'INSERT',
      databaseConnectionPoolingService: pool,
      tableName: 'orders',
    }),
  );
}

const orders = (): Order[] => Array.from({ length: 100 }, (_, id) => ({ id, total: randomInt(1000) }));
const csvOf = (rows: readonly Order[]): string =>
  ['id,total', ...rows.map(({ id, total }) => `${id},${total}`)].join('\n');

async function ours(rows: readonly Order[]): Promise<void> {
  await using cluster = new DockerTestCluster();
  const db = await cluster.postgres({ aliases: ['orders-db'], schema: SCHEMA });
  await cluster.putTestData(csvOf(rows));
  await cluster.deployFlow(flow());
  await db.rows(QUERY, { equal: rows, timeoutMs: 600_000 });
}

/** Both containers start side by side. */
async function baseline(rows: readonly Order[]): Promise<void> {
  await using network = await new Network().start();
  const startingNifi = nifiContainer(network, 'nifi')
    .withCopyFilesToContainer([{ source: driverPath(), target: DRIVER }])
    .withCopyContentToContainer([{ content: csvOf(rows), target: '/tmp/orders.csv' }])
    .start();
  await using db = await new GenericContainer(process.env['NIFI_TESTKIT_POSTGRES_IMAGE'] || 'nifi-testkit/postgres')
    .withNetwork(network)
    .withNetworkAliases('orders-db')
    .withEnvironment({ POSTGRES_HOST_AUTH_METHOD: 'trust', POSTGRES_USER: 'etl', POSTGRES_DB: 'shop' })
    .withExposedPorts(5432)
    .withWaitStrategy(Wait.forListeningPorts())
    .start();
  await using nifi = await startingNifi;
  const client = new Client({ host: db.getHost(), port: db.getMappedPort(5432), user: 'etl', database: 'shop' });
  await client.connect();
  try {
    await client.query(SCHEMA);
    await nifi.exec(['sh', '-c', 'mkdir -p /tmp/input && cp /tmp/orders.csv /tmp/input']);
    await deploy(nifi, flow());
    const isLoaded = async (): Promise<boolean> => csvOf((await client.query<Order>(QUERY)).rows) === csvOf(rows);
    for (const deadline = Date.now() + 120_000; !(await isLoaded()); await sleep(POLL_MS))
      if (Date.now() > deadline) throw new Error('The baseline loaded no rows.');
  } finally {
    await client.end();
  }
}

/** The first half of our tests is not timed. */
export async function postgresRow(pattern: RegExp): Promise<void> {
  if (!pattern.test(LABEL)) return;
  const samples = async (count: number, test: typeof ours): Promise<number[]> => {
    const times: number[] = [];
    for (const rows of Array.from({ length: count }, orders)) times.push(await timed(() => test(rows)));
    return times;
  };
  const theirs = await samples(BASELINES, baseline);
  printComparison(LABEL, (await samples(2 * TESTS, ours)).slice(TESTS), theirs);
}
