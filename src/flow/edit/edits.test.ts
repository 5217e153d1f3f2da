import { readFileSync } from 'node:fs';
import { ControllerService, Processor } from '../../catalog/public';
import { parseFlow } from '../../formats/load';
import { Secret } from '../parts';
import { applyEdits } from './edits';
import { findComponent, pathsIn } from './find';

const orders = parseFlow(readFileSync('fixtures/flows/orders.json')).toGraph();
const names = (nodes) => nodes.map(({ name }) => name);
const parameterNames = (graph) => graph.parameterContexts.flatMap(({ parameters }) => names(parameters));

function arrows(graph) {
  const path = (id) => pathsIn(graph)(findComponent(graph, id));
  return graph.connections.map((each) => `${path(each.sourceId)} -${each.relationships}> ${path(each.destinationId)}`);
}

describe('findComponent', () => {
  test.each(['Enrich/Tag', '/Enrich/Tag', 'Orders/Enrich/Tag', 'enrich-tag'])('finds %s', (name) => {
    expect(findComponent(orders, name).id).toBe('enrich-tag');
  });

  test('lists the candidates for an ambiguous or unknown name', () => {
    expect(() => findComponent(orders, 'Tag')).toThrow('Use one of: "Enrich/Tag", "Archive/Tag".');
    expect(() => findComponent(orders, 'Valdate')).toThrow(
      /Did you mean "Validate"\? It has: "Read from Kafka", "Validate", "Enrich\/Tag"/,
    );
  });

  test('offers ids where paths are the same, and each of them works', () => {
    const twins = Processor('A').named('x/y').to(Processor('A').named('x/y')).toGraph();
    expect(() => findComponent(twins, 'x/y')).toThrow(`"${twins.components[1].id}" (x/y)`);
    expect(findComponent(twins, twins.components[1].id)).toBe(twins.components[1]);
  });
});

describe('without', () => {
  test('drops the services and parameters that only the component used', () => {
    const graph = applyEdits(orders, { without: ['Read from Kafka'] });
    expect(names(graph.services)).toEqual(['Writer']);
    expect(parameterNames(graph)).toEqual(['prices.password', 'region']);
    expect(arrows(graph)).toContain('Read from Kafka -> Validate');
  });

  test('keeps a service that another component still uses', () => {
    const shared = ControllerService('Pool');
    const flow = Processor('A', { Pool: shared }).to(Processor('B', { Pool: shared }));
    expect(names(applyEdits(flow.toGraph(), { without: ['A'] }).services)).toEqual(['Pool']);
    expect(applyEdits(flow.toGraph(), { without: ['A', 'B'] }).services).toEqual([]);
  });

  test('ends the flow at a funnel of the same name, and keeps the successor from becoming a source', () => {
    const graph = applyEdits(orders, { without: ['Enrich/Tag', 'Write to S3'] });
    expect(findComponent(graph, 'Enrich/Tag').kind).toBe('funnel');
    expect(arrows(graph).filter((arrow) => /Enrich\/Tag|Input of|S3/.test(arrow))).toEqual([
      'Enrich/in -> Enrich/Tag',
      'Enrich/Input of Look up price -> Enrich/Look up price',
      'Archive/Convert -success> Archive/Write to S3',
    ]);
  });

  test('takes a whole group', () => {
    const graph = applyEdits(orders, { without: ['Enrich', 'Archive'] });
    expect(names(graph.groups)).toEqual(['Orders']);
    expect(arrows(graph)).toEqual(['Read from Kafka -success> Validate', 'Validate -matched> Enrich']);
  });

  test('takes a service, and clears the properties that referred to it', () => {
    expect(
      findComponent(applyEdits(orders, { without: ['Writer'] }), 'Convert').properties['record-writer'],
    ).toBeNull();
  });
});

test('group keeps one group, which still sees what the groups around it give', () => {
  const graph = applyEdits(orders, { group: 'Enrich' });
  expect(names(graph.components)).toEqual(['Tag', 'Look up price', 'in', 'out']);
  expect(graph.groups[0].variables).toEqual({ site: 'north' });
  expect(graph.services).toEqual([]);
});

test('replace keeps the name and the connections, and swaps the services', () => {
  const replacement = Processor('Fake', { Pool: ControllerService('Pool') }).schedule({ period: '1 day' });
  const graph = applyEdits(orders, {
    replace: { 'Read from Kafka': replacement, Writer: ControllerService('CSVRecordSetWriter') },
  });
  const pool = graph.services.find(({ name }) => name === 'Pool');
  expect(findComponent(graph, 'Read from Kafka')).toMatchObject({
    type: 'Fake',
    schedule: { period: '1 day' },
    properties: { Pool: pool.id },
  });
  expect(graph.services).toMatchObject([pool, { id: 'writer', name: 'Writer', type: 'CSVRecordSetWriter' }]);
  expect(arrows(graph)).toEqual(arrows(orders));
});

test('properties, schedules, terminate and services change only what they name', () => {
  const graph = applyEdits(orders, {
    properties: { Validate: { Destination: null, token: Secret('x') }, Convert: { 'record-reader': 'Writer' } },
    schedules: { Validate: { cron: '0 0 * * * ?' } },
    terminate: { Validate: 'failure' },
  });
  expect(findComponent(graph, 'Validate')).toMatchObject({
    properties: { Destination: null, 'order.id': '$.id', token: 'x' },
    sensitiveProperties: ['token'],
    schedule: { strategy: 'cron', expression: '0 0 * * * ?' },
    excused: ['failure'],
  });
  expect(findComponent(graph, 'Convert').properties['record-reader']).toBe('writer');
  expect(findComponent(graph, 'Enrich/Tag')).toEqual(findComponent(orders, 'Enrich/Tag'));
  expect(
    applyEdits(orders, { services: { 'Shared reader': ControllerService('JsonTreeReader') } }).services.at(-1),
  ).toMatchObject({ id: 'shared-reader', groupId: 'orders' });
});

test.each([
  [{ witout: [] }, /no option "witout". Did you mean "without"/],
  [{ group: 'Enrch' }, /no process group "Enrch". Did you mean "Enrich"/],
  [{ services: { Reader: ControllerService('A') } }, /needs no service "Reader".*"Shared reader"/],
  [{ services: { Writer: ControllerService('A') } }, /use "replace"/],
  [{ replace: { Validate: ControllerService('A') } }, /only a single processor/],
  [{ replace: { Validate: Processor('A').to(Processor('B')) } }, /only a single processor/],
  [{ replace: { Writer: Processor('A') } }, /only a service/],
  [{ schedules: { Validate: { every: '1 sec' } } }, /no option "every"/],
])('refuses bad edit %#', (edits, message) => {
  expect(() => applyEdits(orders, edits)).toThrow(message);
});

test('edits each of 4,000 processors, and adds up the edits that name one twice', () => {
  const all = Array.from({ length: 4000 }, (_, index) => `p${index}`);
  const flow = all.map((name) => Processor('A').named(name)).reduce((chain, next) => chain.to(next));
  const each = (valueOf) => Object.fromEntries(all.map((name) => [name, valueOf(name)]));
  const { components } = applyEdits(flow.toGraph(), {
    properties: { ...each((name) => ({ own: name })), '/p0': { more: 1 } },
    schedules: each(() => ({ period: '1 sec' })),
    terminate: { ...each(() => 'failure'), '/p0': 'retry' },
  });
  expect(components.map(({ properties }) => properties.own)).toEqual(all);
  expect(components[0]).toMatchObject({
    properties: { own: 'p0', more: '1' },
    schedule: { period: '1 sec' },
    excused: ['failure', 'retry'],
  });
});
