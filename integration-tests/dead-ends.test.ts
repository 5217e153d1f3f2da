import { Funnel, UpdateAttribute } from 'nifi-testkit';
import { onEach, PATIENT } from './support/targets';

onEach((target) => {
  test('a funnel with no way out gives what the flow and the test have sent to it', async () => {
    await using cluster = target.cluster();
    const flow = await cluster.deployFlow(UpdateAttribute({ a: '1' }).to(Funnel().named('End')));
    const texts = async (count) => (await flow.receive('End', { count, ...PATIENT })).map(({ text }) => text).sort();

    await flow.send('UpdateAttribute', { content: 'through' });
    await flow.send('End', [{ content: 'one' }, { content: 'two' }]);
    expect(await texts(3)).toEqual(['one', 'through', 'two']);
    await flow.send('End', { content: 'three' });
    expect(await texts(1)).toEqual(['three']);
  });
});
