import { readFileSync } from 'node:fs';
import { inspect } from 'node:util';
import { gzipSync } from 'node:zlib';
import { findComponent } from '../flow/edit/find';
import { parametersOf } from '../flow/parameters';
import { Secret } from '../flow/parts';
import { loadFlow, parseFlow } from './load';

const fixture = (name) => readFileSync(`fixtures/flows/${name}`, 'utf8');
const graphOf = (content) =>
  parseFlow(typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content)).toGraph();
const processor = (identifier, more = {}) => ({
  identifier,
  name: identifier,
  type: 'a.B',
  bundle: { group: 'a', artifact: 'b', version: '1' },
  ...more,
});

describe('a flow definition', () => {
  const graph = graphOf(fixture('orders.json'));

  test('keeps groups, retries, prioritizers, variables and inherited parameters', () => {
    expect(graph.groups.map(({ name }) => name)).toEqual(['Orders', 'Enrich', 'Archive']);
    expect(graph.groups[0].variables).toEqual({ site: 'north' });
    expect(findComponent(graph, 'Look up price').retry).toEqual({
      relationships: ['Retry'],
      count: 3,
      backoff: 'YIELD_PROCESSOR',
      maxBackoffPeriod: '1 min',
    });
    expect(graph.connections[1].prioritizers).toEqual(['org.apache.nifi.prioritizer.FirstInFirstOutPrioritizer']);
    expect(parametersOf(graph, 'enrich').get('region').value).toBe('us');
    expect(graph.origin).toMatchObject({
      dialect: 'nifi',
      version: '1.28.1',
      externalServices: { 'shared-reader': 'Shared reader' },
    });
  });

  test('has the services in use enabled, and the rest left disabled', () => {
    const idle = { ...processor('idle'), scheduledState: 'DISABLED' };
    const services = [idle, { ...idle, identifier: 'cache', type: 'a.MapCacheServer' }];
    expect(graph.services.map(({ disabled }) => disabled)).toEqual([undefined, undefined]);
    expect(
      graphOf({ flowContents: { controllerServices: services } }).services.map(({ disabled }) => disabled),
    ).toEqual([true, undefined]);
  });

  test.each([
    [
      'a Registry snapshot',
      (definition) => ({ header: { dataModelVersion: '3' }, content: { flowSnapshot: definition } }),
    ],
    ['an answer of the REST API', (definition) => ({ versionedFlowSnapshot: definition })],
  ])('is the same inside %s', (_, wrap) => {
    expect(graphOf(wrap(JSON.parse(fixture('orders.json'))))).toEqual(graph);
  });

  test('tells apart two copies of one versioned group, whose ids are the same', () => {
    const copy = (identifier) => ({
      identifier,
      name: identifier,
      inputPorts: [{ identifier: 'in', name: 'in' }],
      processors: [processor('work', { properties: { Reader: 'reader' } })],
      controllerServices: [processor('reader')],
      connections: [{ source: { id: 'in' }, destination: { id: 'work' } }],
    });
    const link = {
      source: { id: 'start' },
      destination: { id: 'in', groupId: 'B' },
      selectedRelationships: ['success'],
    };
    const twins = graphOf({
      flowContents: { processors: [processor('start')], processGroups: [copy('A'), copy('B')], connections: [link] },
    });

    const [port, work] = ['B/in', 'B/work'].map((path) => findComponent(twins, path));
    expect(twins.connections[0].destinationId).toBe(port.id);
    expect(twins.connections[2]).toMatchObject({ sourceId: port.id, destinationId: work.id });
    expect(work.properties.Reader).toBe(twins.services[1].id);
    expect(new Set([...twins.components, ...twins.services].map(({ id }) => id)).size).toBe(7);
  });
});

test('flow.json refers to services by instance, and its encrypted values count as left out', () => {
  const graph = graphOf({
    parameterContexts: [{ name: 'P', parameters: [{ name: 'key', sensitive: true, value: 'enc{00ff}' }] }],
    rootGroup: {
      processors: [
        processor('work', {
          properties: { Reader: 'instance', Password: 'enc{00ff}' },
          annotationData: '<rules/>',
          scheduledState: 'DISABLED',
        }),
      ],
      controllerServices: [processor('reader', { instanceIdentifier: 'instance' })],
    },
  });
  expect(graph.components[0]).toMatchObject({
    properties: { Reader: 'reader' },
    sensitiveProperties: ['Password'],
    annotationData: '<rules/>',
    disabled: true,
  });
  expect(graph.parameterContexts[0].parameters).toEqual([{ name: 'key', sensitive: true }]);
});

test('a template keeps text exactly, and its relationships and schedules', () => {
  const graph = graphOf(fixture('greeting.xml').replace('<retry>false', '<retry>true'));
  expect(findComponent(graph, 'Tick').properties).toEqual({ 'generate-ff-custom-text': 'Zoë & Jo' });
  expect(findComponent(graph, 'Greet')).toMatchObject({
    properties: { 'Replacement Value': '#{greeting}, ', 'Character Set': null },
    schedule: { strategy: 'event' },
    autoTerminated: ['success', 'failure'],
    retry: { relationships: ['failure'], count: 2 },
  });
  expect(graph.connections).toMatchObject([{ relationships: ['success'], backPressureObjectThreshold: 5 }]);
});

test('an old template that sends to itself has a public port and a remote port with one id', () => {
  const port = '<inputPorts><id>logs</id><name>logs</name></inputPorts>';
  const end = (side, type) => `<${side}><id>logs</id><type>${type}</type></${side}>`;
  const graph = graphOf(`<template><snippet>${port}
    <remoteProcessGroups><targetUri>http://nifi:8080/nifi</targetUri><contents>${port}</contents></remoteProcessGroups>
    <connections>${end('source', 'INPUT_PORT')}${end('destination', 'REMOTE_INPUT_PORT')}</connections>
  </snippet></template>`);
  const [local, remote] = graph.components;
  expect([local, remote]).toMatchObject([{ public: true }, { kind: 'remote-input-port', targetId: 'logs' }]);
  expect(graph.connections).toMatchObject([{ sourceId: local.id, destinationId: remote.id }]);
});

test("NiFi 0's primary-node strategy is a timer on the primary node", () => {
  const graph = graphOf(fixture('greeting.xml').replace('EVENT_DRIVEN', 'PRIMARY_NODE_ONLY'));
  expect(findComponent(graph, 'Greet')).toMatchObject({ schedule: { strategy: 'timer' }, primaryNodeOnly: true });
});

describe("MiNiFi's YAML", () => {
  test('connects by name, keeps numbers as written and takes the defaults of its agent', () => {
    const graph = graphOf(fixture('edge.yml'));
    const [collect, keep] = graph.components;
    expect(graph.origin.dialect).toBe('minifi-cpp');
    expect(collect.schedule).toEqual({ strategy: 'timer', period: '1 sec' });
    expect(keep.properties.Permissions).toBe('0640');
    expect(graph.connections).toMatchObject([
      { sourceId: collect.id, destinationId: keep.id, backPressureObjectThreshold: 2000 },
    ]);
  });

  test("is Java's if it has Java's sections, or if the caller says so", () => {
    const neutral = fixture('edge.yml').replaceAll('minifi.processors', 'processors.standard');
    expect(graphOf(neutral).origin.dialect).toBe('minifi-cpp');
    expect(graphOf(`${neutral}Core Properties:\n  max concurrent threads: 1\n`).origin.dialect).toBe('nifi');
    expect(parseFlow(neutral, { dialect: 'nifi' }).toGraph().origin.dialect).toBe('nifi');
  });

  test('finds a service by name, and follows anchors', () => {
    const graph = graphOf(`
Processors:
  - &post { name: Post, class: InvokeHTTP, Properties: { SSL Context Service: TLS, Note: TLS } }
  - { <<: *post, name: Again }
Controller Services:
  - { name: TLS, class: SSLContextService }`);
    expect(findComponent(graph, 'Again').properties).toEqual({
      'SSL Context Service': graph.services[0].id,
      Note: 'TLS',
    });
  });
});

test('MiNiFi C++ has no disabled processors, since it would run them', () => {
  const work = { name: 'Work', type: 'GetFile', scheduledState: 'DISABLED' };
  expect(graphOf({ rootGroup: { processors: [work] } }).components[0].disabled).toBeUndefined();
});

describe.each(['orders.json', 'greeting.xml', 'edge.yml'])('%s is the same', (name) => {
  test.each([
    ['with a BOM', (text) => Buffer.from(`\uFEFF${text}`)],
    ['with CRLF', (text) => text.replaceAll('\n', '\r\n')],
    ['in UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
    ['in big-endian UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16()],
    ['gzipped', (text) => gzipSync(text)],
  ])('%s', (_, save) => {
    expect(graphOf(save(fixture(name)))).toEqual(graphOf(fixture(name)));
  });
});

describe('withParameters', () => {
  test('sets parameters and variables, keeps a sensitive one sensitive, and leaves the original alone', async () => {
    const flow = await loadFlow('fixtures/flows/orders.json');
    const graph = flow.withParameters({ region: 'eu', 'prices.password': 'hunter2', site: 7 }).toGraph();
    expect(parametersOf(graph, 'enrich').get('region').value).toBe('eu');
    expect(parametersOf(graph, 'enrich').get('prices.password')).toMatchObject({ value: 'hunter2', sensitive: true });
    expect(graph.groups[0].variables).toEqual({ site: '7' });
    expect(parametersOf(flow.toGraph(), 'enrich').get('region').value).toBe('us');
    expect(Object.isFrozen(graph.components[0].properties)).toBe(true);
  });

  test('adds a parameter that the file only refers to, and does not print it', () => {
    const flow = parseFlow(fixture('greeting.xml')).withParameters({ greeting: Secret('hunter2') });
    const graph = flow.toGraph();
    expect(parametersOf(graph, graph.groups[0].id).get('greeting')).toMatchObject({
      value: 'hunter2',
      sensitive: true,
    });
    expect(inspect(flow, { depth: null, showHidden: true }) + JSON.stringify(flow)).not.toContain('hunter2');
  });

  test('refuses a name that the flow does not have', () => {
    expect(() => parseFlow(fixture('orders.json')).withParameters({ regoin: 'eu', x: 1 })).toThrow(
      /no parameter "regoin".*"region"/,
    );
  });
});
