import { LocalTestCluster, PutFile, SingleFileOutputValidator } from 'nifi-testkit';
import * as generated from '../fixtures/stored-modules/codegen-v1';
import { flow } from '../fixtures/stored-modules/convert-v1';
import { PATIENT } from './support/targets';
import { typeCheck } from './support/type-check';

// Version 0.1.0 wrote these modules, and users keep theirs. Never rewrite them.

test.each(['codegen-v1', 'convert-v1'])('the stored module %s compiles', (name) => {
  expect(typeCheck(`fixtures/stored-modules/${name}.ts`)).toEqual({ status: 0, output: '' });
});

test('the factories that codegen wrote make a flow that runs', async () => {
  const { GenerateFlowFile, RouteOnAttribute, UpdateAttribute, VolatileSchemaCache } = generated;
  await using cluster = new LocalTestCluster(new SingleFileOutputValidator('Hello'));
  await cluster.deployFlow(
    GenerateFlowFile({ customText: 'Hello' })
      .schedule({ period: '1 day' })
      .to(UpdateAttribute({ colour: 'red' }))
      .to(RouteOnAttribute({ red: "${colour:equals('red')}" }).route({ red: PutFile('/tmp/output') })),
  );
  await cluster.assertOutput(PATIENT);
  expect(VolatileSchemaCache({ maximumCacheSize: 5 }).part.properties).toEqual({ 'max-cache-size': 5 });
});

test('the flow that convert wrote runs', async () => {
  await using cluster = new LocalTestCluster(new SingleFileOutputValidator('Florida'));
  await cluster.putTestData('Arizona', { name: 'a' });
  await cluster.deployFlow(flow.withParameters({ 'InvokeHTTP Request Password': 'secret' }));
  await cluster.assertOutput(PATIENT);
});
