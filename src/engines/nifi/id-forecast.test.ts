import { LogAttribute } from '../../catalog/public';
import { IdForecast } from './id-forecast';

test('a NiFi that makes up other ids than were forecast is reported by name', () => {
  const graph = LogAttribute().toGraph();
  const ids = new IdForecast(graph);
  ids.connectionId('tap', graph.components[0], 'early');
  expect(() => ids.verify(() => 'other')).toThrow('in the ids that an import gives: a connection got other');
});
