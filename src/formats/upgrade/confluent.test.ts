import { prepareFlow } from '../prepare';
import { Catalog } from '../../catalog/catalog';
import { knownTypes } from '../../catalog/known-types';
import { namesOf } from '../../catalog/property-history';
import {
  AvroReader,
  ConfluentEncodedSchemaReferenceReader,
  ConfluentSchemaRegistry,
  ConvertRecord,
  JsonRecordSetWriter,
} from '../../catalog/public';
import { SERVICES_FROM_SOURCE } from '../../catalog/source-facts';

const registry = SERVICES_FROM_SOURCE.find(({ properties }) => properties.length > 0)!;
const oldestName = (name: string) => namesOf(registry.type, name)[0]!;

test("each property of Confluent's registry has the name that the history of NiFi's source ends on", () => {
  for (const { name } of registry.properties) expect(namesOf(registry.type, name)).toEqual([expect.any(String), name]);
});

test("Confluent's factories fit a reader, and take the names of an older NiFi", () => {
  const reader = AvroReader({
    schemaAccessStrategy: 'schema-reference-reader',
    schemaReferenceReader: ConfluentEncodedSchemaReferenceReader(),
    schemaRegistry: ConfluentSchemaRegistry({ schemaRegistryUrls: 'http://registry:8081', cacheSize: 5 }),
  });
  const graph = ConvertRecord({ recordReader: reader, recordWriter: JsonRecordSetWriter() }).toGraph();
  const { manifest } = knownTypes();
  const older = {
    ...registry,
    bundle: { ...registry.bundle, version: '2.3.0' },
    properties: registry.properties.map((each) => ({ ...each, name: oldestName(each.name) })),
  };
  const catalog = new Catalog({
    ...manifest,
    services: manifest.services.map((each) => (each === registry ? older : each)),
  });
  const prepared = prepareFlow(graph, catalog).services.find(({ type }) => type === registry.type);
  expect(prepared?.properties).toEqual({ url: 'http://registry:8081', 'cache-size': '5' });
});
