import { GetFile, InvokeHTTP, Processor, PutFile, SingleFileOutputValidator } from 'nifi-testkit';
import { failureOf, onEach, PATIENT } from './support/targets';

onEach((target) => {
  test('a flow runs in the property names of NiFi 2.7', async () => {
    await using cluster = target.cluster(new SingleFileOutputValidator('Hello'));
    await cluster.deployFlow(
      Processor('GenerateFlowFile', { 'Custom Text': 'Hello' })
        .schedule({ period: '1 day' })
        .to(Processor('LogAttribute', { 'Attributes to Log Regular Expression': '.*' }))
        .to(PutFile('/tmp/output')),
    );
    await cluster.assertOutput(PATIENT);
  });

  test('a name from NiFi 1 sets the property that NiFi makes of it', async () => {
    await using cluster = target.cluster(new SingleFileOutputValidator('Hello'));
    const flow = Processor('InvokeHTTP', { 'Remote URL': 'http://shop', 'HTTP Method': 'GET' });
    expect(await cluster.validateFlow(flow)).toEqual([]);
  });
});

onEach(
  (target) => {
    test('a property of a later NiFi is refused, naming that release', async () => {
      await using cluster = target.cluster();
      const call = InvokeHTTP('http://shop', { oauth2AccessTokenRefreshStrategy: 'ON_UNAUTHORIZED_RESPONSE' });
      expect(await failureOf(cluster.deployFlow(GetFile('/tmp/input').to(call)))).toContain('came with NiFi 2.4.0');
    });
  },
  ['local', 'minifi-cpp'],
);
