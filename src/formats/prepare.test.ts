import { readFileSync } from 'node:fs';
import { Catalog } from '../catalog/catalog';
import { nifiManifest } from '../catalog/manifests';
import { ControllerService, Processor } from '../catalog/public';
import { resolveFlow } from '../catalog/resolve';
import { findProblems } from '../catalog/validate';
import { applyEdits } from '../flow/edit/edits';
import { findComponent } from '../flow/edit/find';
import { parametersOf } from '../flow/parameters';
import { parseFlow } from './load';
import { missingValues } from './missing-values';
import { prepareFlow } from './prepare';
import { upgradeCron } from './upgrade/cron';
import { upgradeFlow } from './upgrade/upgrade-flow';

const catalog = new Catalog(nifiManifest());
const orders = parseFlow(readFileSync('fixtures/flows/orders.json'));
const greeting = readFileSync('fixtures/flows/greeting.xml', 'utf8');
const offline = {
  without: ['Read from Kafka', 'Write to S3'],
  services: { 'Shared reader': ControllerService('JsonTreeReader') },
};

function flowWith(type, properties, { parameters = [], variables = {}, ...more } = {}) {
  const processors = [{ name: 'P', type, properties, ...more }];
  const flowContents = { processors, variables, parameterContextName: 'C' };
  return parseFlow(JSON.stringify({ flowContents, parameterContexts: { C: { name: 'C', parameters } } })).toGraph();
}

describe('missing values', () => {
  test('come in one error, with the types that the engine lacks', () => {
    expect(() => prepareFlow(orders.toGraph(), catalog)).toThrow(
      /"prices.password" has no value.*"Shared reader" of a parent group.*"kafka.password" has no value.*ConsumeKafka.*exported by version 1.28.1/s,
    );
  });

  test('are none once they are given, or their users are left out', () => {
    const graph = prepareFlow(
      applyEdits(orders.withParameters({ 'prices.password': 'x' }).toGraph(), offline),
      catalog,
    );
    expect(findProblems(resolveFlow(graph, catalog), catalog)).toEqual([]);
  });

  test('include encrypted values and sensitive dynamic properties, but not those of a disabled processor', () => {
    const secret = ['InvokeHTTP', { 'Request Password': 'enc{00}' }];
    const propertyDescriptors = { Token: { sensitive: true, dynamic: true } };
    const subjects = (more) => missingValues(flowWith(...secret, more), catalog).map(({ subject }) => subject);
    expect(subjects({ propertyDescriptors })).toEqual(['Request Password', 'Token']);
    expect(subjects({ scheduledState: 'DISABLED' })).toEqual([]);
  });

  test('spare a parameter that has no value on purpose, unless its property needs one', () => {
    const parameters = [{ name: 'none' }, { name: 'fetched', provided: true }];
    const prepare = (properties) => prepareFlow(flowWith('PutFile', properties, { parameters }), catalog);
    expect(prepare({ Directory: '/tmp', Owner: '#{none}' }).components[0].properties.Owner).toBeNull();
    expect(() => prepare({ Directory: '#{none}' })).toThrow('"none" has no value');
    expect(() => prepare({ Directory: '/tmp', Owner: '#{fetched}' })).toThrow('"fetched" has no value');
  });

  test('include a processor that was cut out of a template, until the test leaves it out', () => {
    const end = (side, id) => `<${side}><id>${id}</id><type>PROCESSOR</type></${side}>`;
    const link = (from, to) =>
      `<connections>${end('source', from)}${end('destination', to)}<selectedRelationships>success</selectedRelationships></connections>`;
    const text = greeting.replace('<snippet>', `$&${link('tick', 'gone')}${link('gone', 'greet')}`);
    const graph = parseFlow(text).withParameters({ greeting: 'Hi' }).toGraph();
    expect(() => prepareFlow(graph, catalog)).toThrow(/Missing processor gone: the file has connections/);
    expect(missingValues(applyEdits(graph, { without: ['Missing processor gone'] }), catalog)).toEqual([]);
  });
});

test('a problem does not show a value that only the catalog knows to be sensitive', () => {
  const graph = flowWith('InvokeHTTP', { 'Request Password': 'hunter2#{x}' });
  expect(() => prepareFlow(graph, catalog)).toThrow('P: "Request Password": there is no parameter "x"');
});

test('a parameter that the file does not declare becomes sensitive in a sensitive property', () => {
  const processors = [{ name: 'P', type: 'InvokeHTTP', properties: { 'Request Password': '#{key}' } }];
  const flow = parseFlow(JSON.stringify({ flowContents: { processors } })).withParameters({ key: 'x' });
  expect(prepareFlow(flow.toGraph(), catalog).parameterContexts[0].parameters[0].sensitive).toBe(true);
});

test("a replacement takes over the old main relationship, and loses the connections that it can't feed", () => {
  const edits = { ...offline, replace: { 'Look up price': Processor('ReplaceText') } };
  const { connections } = prepareFlow(applyEdits(orders.toGraph(), edits), catalog);
  expect(connections.filter(({ sourceId }) => sourceId === 'look-up')).toMatchObject([
    { relationships: ['success'], destinationId: 'enrich-out' },
  ]);
});

test("a record writer keeps its old numbers if it was exported, and has today's if it is from the DSL", () => {
  const notationOf = (replace) => {
    const edits = { ...offline, group: 'Archive', without: ['Write to S3'], replace };
    const { services } = prepareFlow(applyEdits(orders.toGraph(), edits), catalog);
    return services.find(({ name }) => name === 'Writer').properties['Allow Scientific Notation'];
  };
  expect(notationOf({})).toBe('true');
  expect(notationOf({ Writer: ControllerService('JsonRecordSetWriter') })).toBe('false');
});

describe('an upgrade', () => {
  test('changes event scheduling, old property names and variables', () => {
    const graph = upgradeFlow(orders.toGraph(), catalog);
    expect(findComponent(graph, 'Enrich/Tag')).toMatchObject({
      schedule: { strategy: 'timer', period: '0 sec' },
      properties: { site: '${site:replaceNull(#{variable.site}):toUpper()}' },
    });
    expect(parametersOf(graph, 'enrich').get('variable.site').value).toBe('north');
    expect(parametersOf(graph, 'enrich').get('region').value).toBe('us');
    expect(Object.keys(findComponent(graph, 'Look up price').properties)).toEqual([
      'HTTP URL',
      'Request Username',
      'Request Password',
    ]);
  });

  test("lets a test's property win over the exported one under its old name", () => {
    const graph = applyEdits(orders.toGraph(), { properties: { 'Look up price': { 'HTTP URL': 'http://mock' } } });
    expect(findComponent(upgradeFlow(graph, catalog), 'Look up price').properties['HTTP URL']).toBe('http://mock');
  });

  test('leaves alone what only looks like a variable', () => {
    const properties = { 'Replacement Value': '$${v} ${vv} ${v.w} ${v()}', 'Evaluation Mode': '${v}' };
    const graph = upgradeFlow(flowWith('ReplaceText', properties, { variables: { v: '1' } }), catalog);
    expect(graph.components[0].properties).toEqual(properties);
  });

  test.each([
    ['0 0 3 * * ?', '0 0 3 * * ?'],
    ['0 0 3 ? * 2-6 *', '0 0 3 ? * 1-5'],
    ['0 0 3 ? * 1,6#3', '0 0 3 ? * 0,5#3'],
    ['0 0 3 ? * */2', '0 0 3 ? * 0/2'],
    ['0 0 3 ? * MON-FRI', '0 0 3 ? * MON-FRI'],
  ])('keeps the days of the cron expression %s', (quartz, spring) => {
    expect(upgradeCron(quartz)).toBe(spring);
  });

  test('refuses a cron expression with a year, naming the component and the version', () => {
    const bundle = { group: 'org.apache.nifi', artifact: 'nifi-standard-nar', version: '1.9.2' };
    const graph = flowWith(
      'GetFile',
      {},
      { bundle, schedulingStrategy: 'CRON_DRIVEN', schedulingPeriod: '0 0 3 * * ? 2030' },
    );
    expect(() => upgradeFlow(graph, catalog)).toThrow(/P: "schedule".*names a year, as NiFi 1.9.2, which exported it/);
  });

  test('gives a later version its earlier property names, and an earlier one no such favour', () => {
    const from = (version) => {
      const bundle = { group: 'org.apache.nifi', artifact: 'nifi-standard-nar', version };
      const graph = flowWith('GenerateFlowFile', { 'Custom Text': 'x', colour: 'red' }, { bundle });
      return upgradeFlow(graph, catalog).components[0].properties;
    };
    expect(from('2.11.0')).toEqual({ 'generate-ff-custom-text': 'x', colour: 'red' });
    expect(from('2.2.0')).toEqual({ 'Custom Text': 'x', colour: 'red' });
  });

  test('does not happen on NiFi 1', () => {
    const graph = upgradeFlow(orders.toGraph(), new Catalog({ ...nifiManifest(), version: '1.28.1' }));
    expect(findComponent(graph, 'Enrich/Tag')).toEqual(findComponent(orders.toGraph(), 'Enrich/Tag'));
  });
});
