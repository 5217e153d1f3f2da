import { DockerTestCluster, loadFlow } from 'nifi-testkit';

const nars = ['target/mask-nar-1.0.0.nar'];

test('masks a card number, and leaves an order number alone', async () => {
  await using cluster = new DockerTestCluster();
  await cluster.deployFlow(await loadFlow('chats.json'), { nars });

  await cluster.putFile('/data/chats/in/chat-1.txt', 'Order 123456 was paid with 4111111111111111.');

  await expect(cluster).toHaveOutput('Order 123456 was paid with ************1111.');
});

test('NiFi refuses a setting that would show too many digits', async () => {
  await using cluster = new DockerTestCluster();
  const properties = { 'Mask cards': { 'Visible Digits': 12 } };

  const problems = await cluster.validateFlow(await loadFlow('chats.json'), { nars, properties });

  expect(problems).toMatchObject([{ component: 'Mask cards', subject: 'Visible Digits' }]);
});
