import { GetFile, NoOutputValidator, PutFile, RouteOnAttribute } from 'nifi-testkit';
import { onEach, PATIENT } from './support/targets';

onEach((target) => {
  test('input that GetFile keeps counts as read, also when a parameter says to keep it', async () => {
    const filter = RouteOnAttribute({ wanted: "${filename:equals('b')}" }).route({ wanted: PutFile('/tmp/output') });
    const source = GetFile('/tmp/input', { keepSourceFile: '#{keep}' }).schedule({ period: '1 day' });
    await using cluster = target.cluster(new NoOutputValidator());
    await cluster.putTestData('test', { name: 'a' });
    await cluster.deployFlow(source.to(filter).withParameters({ keep: true }));
    await expect(cluster.assertOutput(PATIENT)).resolves.toBeUndefined();
  });
});
