import { readFileSync } from 'node:fs';
import { DockerTestCluster, loadFlow } from 'nifi-testkit';

// A check waits 5 seconds by default, and QueryRecord's first run in a new NiFi can take longer.
const patient = { timeoutMs: 30_000 };

/** Starts an empty database under the host name that production has, and then the flow. */
async function start(cluster: DockerTestCluster) {
  const db = await cluster.postgres({ aliases: ['db.prod.example.com'], schema: readFileSync('schema.sql', 'utf8') });
  await cluster.deployFlow(await loadFlow('orders.json'));
  return db;
}

test('stores the orders, and sets aside one that has no customer', async () => {
  await using cluster = new DockerTestCluster();
  const db = await start(cluster);

  await cluster.putFile('/data/orders/in/monday.csv', 'id,customer,total\n1,Ada,12.50\n2,,7.00\n3,Grace,99.99\n');

  expect(await db.rows('SELECT * FROM orders ORDER BY id', patient)).toEqual([
    { id: 1, customer: 'Ada', total: 12.5 },
    { id: 3, customer: 'Grace', total: 99.99 },
  ]);
  await expect(cluster).toHaveRecords([{ id: 2, customer: '', total: '7.00' }]);
});

test('a corrected order replaces the stored one', async () => {
  await using cluster = new DockerTestCluster();
  const db = await start(cluster);
  await db.sql("INSERT INTO orders VALUES (1, 'Ada', 12.50)");

  await cluster.putFile('/data/orders/in/corrections.csv', 'id,customer,total\n1,Ada,15.00\n');

  expect(await db.rows('SELECT id, total FROM orders', patient)).toEqual([{ id: 1, total: 15 }]);
});

test('a file that the database refuses is set aside whole', async () => {
  await using cluster = new DockerTestCluster();
  const db = await start(cluster);
  const orders = 'id,customer,total\n1,Ada,12.50\n2,Grace,\n';

  await cluster.putFile('/data/orders/in/no-total.csv', orders);

  await expect(cluster).toHaveOutput(orders, patient);
  expect(await db.rows('SELECT * FROM orders')).toEqual([]);
});
