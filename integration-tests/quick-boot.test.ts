import {
  ConvertRecord,
  CSVRecordSetWriter,
  DockerTestCluster,
  JsonTreeReader,
  ControllerService,
  LookupAttribute,
  UpdateAttribute,
} from 'nifi-testkit';
import * as needs from './support/needs';
import { failureOf, PATIENT } from './support/targets';

needs.suite("NiFi's quick boot", [needs.nifi], () => {
  test('loads a NAR when a flow needs it, keeps it across a restart, and judges a wrong type by all', async () => {
    // A keeper of its own, so that no other test has loaded NARs into the engine.
    const options = { engine: 'nifi', keepWarmMs: 5000 + Math.random() } as const;
    const bundlesIn = async (cluster) => {
      const response = await cluster.fetch('http://nifi:8080/nifi-api/flow/controller-service-types');
      return (await response.json()).controllerServiceTypes.map(({ bundle }) => bundle.artifact);
    };
    let containerId;
    {
      await using cluster = new DockerTestCluster(options);
      const flow = await cluster.deployFlow(UpdateAttribute(), { name: 'nifi' });
      containerId = await flow.containerId();
      expect(await bundlesIn(cluster)).not.toContain('nifi-record-serialization-services-nar');
    }

    await using cluster = new DockerTestCluster(options);
    const convert = ConvertRecord({ recordReader: JsonTreeReader(), recordWriter: CSVRecordSetWriter() });
    const flow = await cluster.deployFlow(convert, { name: 'nifi' });
    expect(await flow.containerId()).toBe(containerId);
    expect(await bundlesIn(cluster)).not.toContain('nifi-lookup-services-nar');
    await flow.restart();
    await flow.send('ConvertRecord', { content: '{"id":1}' });
    const [converted] = await flow.receive('ConvertRecord', { count: 1, ...PATIENT });
    expect(await converted.records()).toEqual([{ id: 1 }]);

    const misspelled = cluster.deployFlow(
      LookupAttribute({ lookupService: ControllerService('SimpleKeyValueLookupServic') }),
    );
    expect(await failureOf(misspelled)).toContain('SimpleKeyValueLookupService');
  }, 400_000);
});
