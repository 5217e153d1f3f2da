import { graphOf } from '../flow/flow';
import { Catalog } from './catalog';
import { ControllerService, Processor } from './common-factories';
import { withShortFetches } from './kafka';

test.each([
  ['is added in a release that takes it', '2.11.0', {}, '25'],
  ['is not added in a release that would refuse it', '2.3.0', {}, undefined],
  ['is not added to a flow that tunes its fetches', '2.11.0', { 'fetch.min.bytes': '1000' }, undefined],
])('a short fetch %s', (_, version, properties, wait) => {
  const service = ControllerService('Kafka3ConnectionService', properties);
  const graph = graphOf(Processor('ConsumeKafka', { 'Kafka Connection Service': service }), 'test');
  const type = { type: 'Kafka3ConnectionService', bundle: { artifact: 'nifi-kafka-3-service-nar', version } };
  const catalog = new Catalog({ processors: [], services: [type] } as never);

  expect(withShortFetches(graph, catalog).services[0]!.properties['fetch.max.wait.ms']).toBe(wait);
});
