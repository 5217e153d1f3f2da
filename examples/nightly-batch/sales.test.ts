import { DockerTestCluster, loadFlow, NamedFilesOutputValidator } from 'nifi-testkit';

const mondayEvening = { now: '2026-03-02T20:00:00+01:00', timeZone: 'Europe/Berlin' };

test('adds up the files of all shops at 02:00, and not before', async () => {
  await using cluster = new DockerTestCluster(mondayEvening);
  await cluster.deployFlow(await loadFlow('sales.json'));
  await cluster.putFile('/data/sales/in/north.csv', 'product,quantity\ntea,3\ncoffee,5\n');
  await cluster.putFile('/data/sales/in/south.csv', 'product,quantity\ntea,4\n');

  await cluster.clock.advance('5 hours');
  expect(await cluster.unreadInput()).toHaveLength(2);

  await cluster.clock.advance('2 hours');
  await cluster.assertOutput(
    new NamedFilesOutputValidator({ 'sales-2026-03-02.csv': 'product,quantity\ncoffee,5\ntea,7\n' }),
  );
});

test('a file that comes too late counts for the next day', async () => {
  await using cluster = new DockerTestCluster(mondayEvening);
  await cluster.deployFlow(await loadFlow('sales.json'));
  await cluster.putFile('/data/sales/in/north.csv', 'product,quantity\ntea,3\n');
  await cluster.clock.advance('7 hours');

  await cluster.putFile('/data/sales/in/south.csv', 'product,quantity\ntea,4\n');
  await cluster.clock.advance('1 day');

  await cluster.assertOutput(
    new NamedFilesOutputValidator({
      'sales-2026-03-02.csv': 'product,quantity\ntea,3\n',
      'sales-2026-03-03.csv': 'product,quantity\ntea,4\n',
    }),
  );
});
