import { LogAttribute } from '../catalog/public';
import { Sections } from './sections';

test('the report of a test that passed says so if the engine was older than the export', () => {
  const graph = LogAttribute().toGraph();
  const empty = { problems: [], outlets: [], ends: [], logs: [], paths: [] };
  const record = { ...empty, name: 'flow', engine: 'nifi', graph, versionNote: 'It ran on the older NiFi.' } as const;
  expect(JSON.stringify(new Sections().deployment(record, false))).toContain('It ran on the older NiFi.');
});
