import type { Catalog } from '../../catalog/catalog';
import type { ExtensionType } from '../../catalog/types';
import { defined } from '../../common/options';
import { mapExtensions } from '../../flow/edit/usage';
import { simpleName, type Extension, type FlowGraph } from '../../flow/graph';

/** What NiFi 2 does to an older flow's properties on import, so that validation and the other engines agree with it. */

type Properties = Extension['properties'];

/** The new name by the old; null for a property that is gone. */
type Renames = Readonly<Record<string, string | null>>;

const RECORDS: Renames = {
  'record-reader': 'Record Reader',
  'record-writer': 'Record Writer',
  'include-zero-record-flowfiles': 'Include Zero Record FlowFiles',
};

const RENAMES: Readonly<Record<string, Renames>> = {
  ConvertRecord: RECORDS,
  RemoveRecordField: RECORDS,
  RenameRecordField: RECORDS,
  UpdateRecord: { ...RECORDS, 'replacement-value-strategy': 'Replacement Value Strategy' },
  QueryRecord: { 'cache-schema': null },
  ExecuteSQL: { 'SQL select query': 'SQL Query' },
  ExecuteSQLRecord: { 'SQL select query': 'SQL Query' },
  ExtractText: {
    'extract-text-enable-named-groups': 'Enable named group support',
    'extract-text-enable-repeating-capture-group': 'Enable repeating capture group',
  },
  ValidateJson: { 'Schema Version': 'JSON Schema Version' },
  ListenTCP: { 'max-receiving-threads': null },
  ListSFTP: { 'Remote Poll Batch Size': null },
  DBCPConnectionPool: { 'kerberos-principal': null, 'kerberos-password': null, 'kerberos-credentials-service': null },
  InvokeHTTP: {
    'Add Response Headers to Request': 'Response Header Request Attributes Enabled',
    'Always Output Response': 'Response Generation Required',
    'Attributes to Send': 'Request Header Attributes Pattern',
    'Basic Authentication Password': 'Request Password',
    'Basic Authentication Username': 'Request Username',
    'Content-Encoding': 'Request Content-Encoding',
    'Content-Type': 'Request Content-Type',
    'cookie-strategy': 'Response Cookie Strategy',
    'Digest Authentication': 'Request Digest Authentication Enabled',
    'disable-http2': 'HTTP/2 Disabled',
    'etag-max-cache-size': 'Response Cache Size',
    'flow-file-naming-strategy': 'Response FlowFile Naming Strategy',
    'Follow Redirects': 'Response Redirects Enabled',
    'form-body-form-name': 'Request Multipart Form-Data Name',
    'idle-timeout': 'Socket Idle Timeout',
    'ignore-response-content': 'Response Body Ignored',
    'Include Date Header': 'Request Date Header Enabled',
    'Max Length To Put In Attribute': 'Response Body Attribute Size',
    'max-idle-connections': 'Socket Idle Connections',
    'oauth2-access-token-provider': 'Request OAuth2 Access Token Provider',
    'Penalize on "No Retry"': 'Request Failure Penalization Enabled',
    'Put Response Body In Attribute': 'Response Body Attribute Name',
    'Read Timeout': 'Socket Read Timeout',
    'Remote URL': 'HTTP URL',
    'send-message-body': 'Request Body Enabled',
    'set-form-filename': 'Request Multipart Form-Data Filename Enabled',
    'Use Chunked Encoding': 'Request Chunked Transfer-Encoding Enabled',
    'use-etag': 'Response Cache Enabled',
    Useragent: 'Request User-Agent',
  },
};

/** Values that keep a component doing what it did before it had the property, or before a value changed. */
function impliedValues(type: string, properties: Properties): Properties {
  switch (type) {
    case 'JsonRecordSetWriter':
      return 'Allow Scientific Notation' in properties ? {} : { 'Allow Scientific Notation': 'true' };
    case 'IdentifyMimeType': {
      const hasOwnTypes = properties['config-file'] ?? properties['config-body'];
      return hasOwnTypes && !('config-strategy' in properties) ? { 'config-strategy': 'Replace' } : {};
    }
    case 'ValidateRecord':
      return properties['schema-access-strategy'] === 'schema-name-property'
        ? { 'schema-access-strategy': 'schema-name' }
        : {};
    default:
      return {};
  }
}

/** NiFi 2.7 renamed many properties to what had been their display names. */
function earlierNames({ properties }: Extension, type: ExtensionType): [string, string][] {
  const unset = type.properties.filter(({ name }) => !Object.hasOwn(properties, name));
  const names = new Map(unset.map(({ name, displayName = name }) => [displayName.toLowerCase(), name]));
  return Object.keys(properties).flatMap((later): [string, string][] => {
    const name = names.get(later.toLowerCase());
    return name === undefined ? [] : [[later, name]];
  });
}

export function upgradeProperties<Node extends Extension>(node: Node, type: ExtensionType, isFromLater: boolean): Node {
  const declared = new Set(type.properties.map(({ name }) => name));
  const renames = new Map([
    ...Object.entries(RENAMES[simpleName(type.type)] ?? {}),
    ...(isFromLater ? earlierNames(node, type) : []),
  ]);
  // With a proxy host, NiFi's import makes a service of all the old proxy properties.
  if (/^InvokeHTTP$|FTP$/.test(simpleName(type.type)) && !node.properties['Proxy Host'])
    renames.set('Proxy Type', null);
  const rename = (old: string): string[] => {
    const name = declared.has(old) ? undefined : renames.get(old);
    return name === null ? [] : [name !== undefined && declared.has(name) ? name : old];
  };
  // A property under its new name is the test's own, so it wins over the exported one.
  const entries = Object.entries(node.properties).flatMap(([old, value]) =>
    rename(old)
      .filter(
        (name) => (name === old || !Object.hasOwn(node.properties, name)) && (value !== null || declared.has(name)),
      )
      .map((name) => [name, value] as const),
  );
  const implied = Object.entries(impliedValues(simpleName(type.type), node.properties)).filter(([name]) =>
    declared.has(name),
  );
  return defined({
    ...node,
    properties: Object.fromEntries([...entries, ...implied]),
    serviceProperties: node.serviceProperties?.flatMap(rename),
    sensitiveProperties: node.sensitiveProperties?.flatMap(rename),
  });
}

/** An import takes a component that leaves such a property out for an old one. One from the DSL means today's default. */
export function pinDefaults(graph: FlowGraph, catalog: Catalog): FlowGraph {
  return mapExtensions(graph, (node) => {
    const implied = impliedValues(simpleName(node.type), node.properties);
    // Only a loaded component has every setting spelled out.
    const isLoaded = graph.origin !== undefined && node.bulletinLevel !== undefined;
    if (isLoaded || Object.keys(implied).length === 0) return node;
    const pinned = catalog.typeOf(node)?.properties.filter(({ name }) => name in implied) ?? [];
    const defaults = Object.fromEntries(pinned.map((property) => [property.name, property.default ?? null]));
    return { ...node, properties: { ...defaults, ...node.properties } };
  });
}
