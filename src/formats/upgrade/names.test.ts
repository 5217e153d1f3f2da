import { existsSync, readFileSync } from 'node:fs';
import { Catalog } from '../../catalog/catalog';
import { newestManifest } from '../../catalog/every-release';
import { changedPaths, pathOf, pickUpDelayMs, watchedFolder } from '../../catalog/file-processors';
import { nifiManifest } from '../../catalog/manifests';
import * as typed from '../../catalog/public';
import { resolveFlow } from '../../catalog/resolve';
import { nameProblems } from '../../catalog/validate-properties';
import { applyEdits } from '../../flow/edit/edits';
import { extensionsOf } from '../../flow/extensions';
import { toDslSource } from '../dsl/to-dsl-source';
import { parseFlow } from '../load';
import { prepareFlow } from '../prepare';
import { laterPropertyProblems } from './names';
import { upgradeFlow } from './upgrade-flow';

const { ControllerService, Processor } = typed;
const [oldest, newest] = [new Catalog(nifiManifest()), new Catalog(newestManifest())];

function exported(version, name, properties, propertyDescriptors = {}) {
  const { type, bundle } = newest.processor({ type: name });
  const processors = [
    { identifier: 'p', name: 'P', type, bundle: { ...bundle, version }, properties, propertyDescriptors },
  ];
  return parseFlow(JSON.stringify({ flowContents: { identifier: 'root', name: 'Root', processors } }));
}

const resolved = (flow, catalog) => resolveFlow(prepareFlow(flow.toGraph(), catalog), catalog).graph;
const propertiesOn = (catalog, flow) => resolved(flow, catalog).components[0].properties;

describe.each([
  ['TailFile', { 'File to Tail': '/a' }, { 'Files to Tail': '/a' }],
  ['ExtractText', { 'Enable named group support': 'true', a: '.' }, { 'Enable Named Groups': 'true', a: '.' }],
  ['ListenSyslog', { Protocol: 'UDP', Port: '514' }, { Protocol: 'UDP', 'UDP Port': '514' }],
  ['ListenSyslog', { Protocol: 'TCP', Port: '514' }, { Protocol: 'TCP', 'TCP Port': '514' }],
  [
    'IdentifyMimeType',
    { 'config-strategy': 'Merge', 'config-body': '<mime-info/>' },
    { 'Config Strategy': 'Merge', 'Custom MIME Configuration': '<mime-info/>' },
  ],
  [
    'IdentifyMimeType',
    { 'config-strategy': 'Merge', 'config-file': '/types.xml' },
    { 'Config Strategy': 'Merge', 'Custom MIME Configuration': '/types.xml' },
  ],
])('%s with %j', (type, before, after) => {
  test.each([
    ['the DSL in the old names', Processor(type, before)],
    ['the DSL in the new names', Processor(type, after)],
    ['an export of 2.3.0', exported('2.3.0', type, before)],
    ['an export of 2.11.0', exported('2.11.0', type, after)],
  ])("gets each engine's names from %s", (_, flow) => {
    expect(propertiesOn(oldest, flow)).toEqual(before);
    expect(propertiesOn(newest, flow)).toEqual(after);
  });
});

test("ListenSyslog's port is that of its protocol, which is UDP by default", () => {
  expect(propertiesOn(newest, typed.ListenSyslog({ port: 514 }))).toEqual({ Protocol: 'UDP', 'UDP Port': '514' });
  const both = exported('2.11.0', 'ListenSyslog', { Protocol: 'TCP', 'TCP Port': '1', 'UDP Port': '2' });
  expect(propertiesOn(oldest, both)).toEqual({ Protocol: 'TCP', Port: '1' });
});

test('a former name that NiFi migrates is no dynamic property, and wins as it does in NiFi', () => {
  const flow = Processor('InvokeHTTP', { 'Request Content-Type': 'a/a', 'Content-Type': 'b/b', 'X-Id': '1' });
  expect(propertiesOn(oldest, flow)).toEqual({ 'Request Content-Type': 'b/b', 'X-Id': '1' });
});

test.each([
  ['2.3.0', 'File to Tail', 'Files to Tail'],
  ['2.11.0', 'Files to Tail', 'File to Tail'],
])("a test's edit of an export of %s wins under the other name", (version, own, other) => {
  const graph = applyEdits(exported(version, 'TailFile', { [own]: '/a' }).toGraph(), {
    properties: { P: { [other]: '/b' } },
  });
  for (const catalog of [oldest, newest])
    expect(Object.values(propertiesOn(catalog, { toGraph: () => graph }))).toEqual(['/b']);
});

test.each([
  ['password', 'Password'],
  ['Password', 'password'],
])('a sensitive property given as %s is marked under the name %s', (given, own) => {
  const catalog = own === 'Password' ? newest : oldest;
  expect(resolved(Processor('ListenFTP', { [given]: 'x' }), catalog).components[0].sensitiveProperties).toEqual([own]);
});

test('a service stays a service under its new name', () => {
  const flow = typed.SplitRecord({ recordReader: ControllerService('JsonTreeReader') } as any);
  expect(resolved(flow, newest).components[0].serviceProperties).toEqual(['Record Reader']);
});

describe('a property that the engine does not have yet', () => {
  const strategy = 'OAuth2 Access Token Refresh Strategy';

  test('is dropped at its default, also through a parameter', () => {
    expect(propertiesOn(oldest, exported('2.9.0', 'InvokeHTTP', { [strategy]: 'ON_TOKEN_EXPIRATION' }))).toEqual({});
    const flow = Processor('InvokeHTTP', { [strategy]: '#{s}' }).withParameters({ s: 'ON_TOKEN_EXPIRATION' });
    expect(propertiesOn(oldest, flow)).toEqual({});
  });

  test('is refused with another value, naming the release that has it', () => {
    const properties = { [strategy]: 'ON_UNAUTHORIZED_RESPONSE' };
    for (const flow of [exported('2.9.0', 'InvokeHTTP', properties), Processor('InvokeHTTP', properties)]) {
      expect(() => resolved(flow, oldest)).toThrow(`"${strategy}" = "ON_UNAUTHORIZED_RESPONSE": came with NiFi 2.4.0`);
      expect(propertiesOn(newest, flow)).toEqual(properties);
    }
  });

  test('is a dynamic property in an export from before it came', () => {
    expect(propertiesOn(oldest, exported('2.3.0', 'InvokeHTTP', { [strategy]: 'x' }))).toEqual({ [strategy]: 'x' });
  });

  test('is known by its descriptor in an export from a release after the newest known one', () => {
    const flow = (dynamic) => exported('2.99.0', 'InvokeHTTP', { Future: 'x' }, { Future: { dynamic } });
    expect(() => resolved(flow(false), newest)).toThrow('"Future" = "x": is a property of NiFi 2.99.0');
    expect(propertiesOn(newest, flow(true))).toEqual({ Future: 'x' });
  });

  test('is kept by toDslSource, unless it is at its default', () => {
    const source = (format) => toDslSource(exported('2.11.0', 'ValidateJson', { 'Input Format': format }));
    expect(source('JSON_LINES')).toContain("'Input Format': 'JSON_LINES'");
    expect(source('FLOW_FILE')).not.toContain('Input Format');
  });
});

test('a removed property is dropped, unless NiFi makes other settings of its value', () => {
  expect(propertiesOn(newest, Processor('ListenHTTP', { 'Max Data to Receive per Second': '1 MB' }))).toEqual({});
  const reader = (allowComments) =>
    resolved(typed.LogAttribute().withServices(typed.JsonTreeReader({ allowComments })), newest).services[0].properties;
  expect(reader(false)).toEqual({});
  expect(reader(true)).toEqual({ 'Allow Comments': 'true' });
});

test.each([
  ['2.3.0', '0 sec'],
  ['2.11.0', '30 sec'],
])('the default that an export of %s spells out keeps its value everywhere', (version, interval) => {
  const properties = { 'Polling Interval': interval };
  const flow = exported(version, 'GetFile', { 'Input Directory': '/in', ...properties });
  for (const catalog of [oldest, newest]) expect(propertiesOn(catalog, flow)).toMatchObject(properties);
  expect(toDslSource(flow)).toContain(`'Polling Interval': '${interval}'`);
});

test.each([
  ['2.3.0', oldest, 0],
  ['2.11.0', newest, 30_000],
])('what processors do with files is known in the names and defaults of %s', (_, catalog, delayMs) => {
  const ask = (question, flow) => {
    const graph = resolved(flow, catalog);
    return question(graph.components[0], graph);
  };
  expect(ask(pathOf, typed.TailFile({ filesToTail: '/logs/a' }))).toBe('/logs/a');
  expect(ask(watchedFolder, typed.TailFile({ filesToTail: 'a', baseDirectory: '/tmp/logs' }))).toBe('/tmp/logs');
  expect(ask(changedPaths, typed.DeleteFile({ directoryPath: '/a', filename: 'b' }))).toEqual(['/a', 'b']);
  expect(ask(pickUpDelayMs, typed.GetFile('/in'))).toBe(delayMs);
});

test("every property of 2.3.0 has a name in 2.11.0, or is one that NiFi's import removes", () => {
  const left = [...oldest.manifest.processors, ...oldest.manifest.services].flatMap(({ type, properties }) => {
    const kind = oldest.processor({ type }) ? 'processor' : 'service';
    const later = newest[kind]({ type });
    if (!later) return [];
    const values = Object.fromEntries(properties.map((property) => [property.name, property.default ?? null]));
    const flow =
      kind === 'processor' ? Processor(type, values) : Processor('X').withServices(ControllerService(type, values));
    const { properties: fitted } = extensionsOf(upgradeFlow(flow.toGraph(), newest)).at(-1);
    return Object.keys(fitted)
      .filter((name) => !later.properties.some((property) => property.name === name))
      .map((name) => `${type}: ${name}`);
  });
  expect(left).toEqual([]);
});

const SHARED = '../shared/nifi-2.11';
const withShared = existsSync(SHARED) ? describe : describe.skip;

withShared('with what NiFi 2.11.0 gave, in ../shared', () => {
  const read = (name) => readFileSync(`${SHARED}/${name}`, 'utf8');
  const real = () => new Catalog(JSON.parse(read('facts.json')));

  test.each([
    ['2.3.0', () => oldest, 140],
    ['2.11.0', real, 141],
  ])('an export of every type at its defaults has only names that %s declares', (_, catalogOf, count) => {
    const catalog = catalogOf();
    const nodes = extensionsOf(upgradeFlow(parseFlow(read('exports/all.json')).toGraph(), catalog));
    const known = nodes.filter((node) => catalog.typeOf(node));
    expect([nodes.length, known.length]).toEqual([141, count]);
    for (const node of known) {
      const type = catalog.typeOf(node);
      expect([...nameProblems(node, type), ...laterPropertyProblems(node, type)]).toEqual([]);
      expect(type.properties.map(({ name }) => name)).toEqual(expect.arrayContaining(Object.keys(node.properties)));
    }
  });

  test('each property gets the name that NiFi gave it, and its old one back', () => {
    const catalog = real();
    const fitted = (to, type, name) => {
      const values = { [name]: 'marker', ...(type === 'ListenSyslog' && { Protocol: 'TCP' }) };
      const flow = to.processor({ type })
        ? Processor(type, values)
        : Processor('X').withServices(ControllerService(type, values));
      const { properties } = extensionsOf(upgradeFlow(flow.toGraph(), to)).at(-1);
      return Object.keys(properties).find((each) => properties[each] === 'marker');
    };
    const renames = Object.entries<Record<string, string[]>>(JSON.parse(read('renames.json'))).flatMap(
      ([type, names]) => Object.entries(names).flatMap(([old, later]) => later.map((name) => [type, old, name])),
    );
    expect(renames.length).toBeGreaterThan(500);
    expect(renames.map(([type, old, name]) => [type, fitted(oldest, type, name), fitted(catalog, type, old)])).toEqual(
      renames,
    );
  });
});
