import type { ServiceType } from './types';

const bundle = { group: 'org.apache.nifi', artifact: 'nifi-confluent-platform-nar', version: '2.11.0' };
const BASIC = [{ name: 'Authentication Type', values: ['BASIC'] }];

function confluent(name: string, api: string, properties: ServiceType['properties'] = []): ServiceType {
  const type = `org.apache.nifi.confluent.schemaregistry.${name}`;
  const provides = [`org.apache.nifi.schemaregistry.services.${api}`];
  return { type, bundle, provides, properties, dynamicProperties: properties.length > 0 };
}

/** Services that the newest manifest lacks, as NiFi's source has them at the tag `rel/nifi-2.11.0`. */
export const SERVICES_FROM_SOURCE: readonly ServiceType[] = [
  confluent('ConfluentEncodedSchemaReferenceReader', 'SchemaReferenceReader'),
  confluent('ConfluentEncodedSchemaReferenceWriter', 'SchemaReferenceWriter'),
  confluent('ConfluentSchemaRegistry', 'SchemaRegistry', [
    { name: 'Schema Registry URLs', required: true, default: 'http://localhost:8081', expressions: 'environment' },
    { name: 'SSL Context Service', service: 'org.apache.nifi.ssl.SSLContextProvider' },
    { name: 'Communications Timeout', required: true, default: '30 secs' },
    { name: 'Cache Size', required: true, default: '1000' },
    { name: 'Cache Expiration', required: true, default: '1 hour' },
    { name: 'Authentication Type', default: 'NONE', allowed: ['BASIC', 'NONE'] },
    { name: 'Username', dependsOn: BASIC },
    { name: 'Password', sensitive: true, dependsOn: BASIC },
  ]),
];
