import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { GetFile, LogAttribute, Processor, PutFile } from '../catalog/public';
import { InputPort, merge, ProcessGroup, RemoteProcessGroup } from '../flow/public';
import { parseFlow } from './load';
import { toMinifiJavaConfig } from './minifi-java-config';
import { toFlowDefinition } from './to-flow-definition';

describe('toFlowDefinition', () => {
  test('gives a flow from the DSL its types, bundles and relationships, and starts nothing', () => {
    const definition = toFlowDefinition(GetFile('/tmp/input').to(LogAttribute()).to(PutFile('/tmp/output')));
    const { processors, connections } = definition.flowContents;
    expect(processors[2]).toMatchObject({
      type: 'org.apache.nifi.processors.standard.PutFile',
      bundle: { artifact: 'nifi-standard-nar', version: '2.3.0' },
      properties: { Directory: '/tmp/output' },
      scheduledState: 'ENABLED',
    });
    expect(processors[2].autoTerminatedRelationships.toSorted()).toEqual(['failure', 'success']);
    expect(connections[0]).toMatchObject({
      source: { id: processors[0].identifier },
      selectedRelationships: ['success'],
    });
  });

  test('keeps a loaded flow as it was, unknown types included, but stopped', () => {
    const definition = toFlowDefinition(parseFlow(readFileSync('fixtures/flows/orders.json')));
    expect(definition.flowContents.processors[0]).toMatchObject({
      name: 'Read from Kafka',
      bundle: { version: '1.28.1' },
    });
    expect(JSON.stringify(definition)).not.toContain('RUNNING');
  });

  test('draws each box in a place of its own, below the one that feeds it', () => {
    const [log, put] = [LogAttribute(), PutFile('/a')];
    const port = InputPort('in', RemoteProcessGroup('http://nifi:8080/nifi'));
    const flow = merge(
      GetFile('/a').to(log).to([put, port]),
      put.route({ failure: put }),
      ProcessGroup('G', GetFile('/b')),
    );
    const { processors, processGroups, remoteProcessGroups, connections } = toFlowDefinition(flow).flowContents;
    const positions = [...processors, ...processGroups, ...remoteProcessGroups].map(({ position }) => position);
    expect(new Set(positions.map(({ x, y }) => `${x} ${y}`)).size).toBe(5);
    expect(processors.map(({ position }) => position.y)).toEqual([0, 280, 560]);
    expect(connections.at(-1).bends).toHaveLength(2);
  });

  test('keeps any property name and value through writing and loading', () => {
    const text = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('__proto__', 'constructor', ' ', '\r\n'));
    const survives = (entries) => {
      const properties = Object.fromEntries(entries);
      const loaded = parseFlow(JSON.stringify(toFlowDefinition(Processor('com.example.Any', properties))));
      expect(Object.entries(loaded.toGraph().components[0].properties)).toEqual(Object.entries(properties));
    };
    fc.assert(fc.property(fc.array(fc.tuple(text, text)), survives), { seed: 7 });
  });
});

test('toMinifiJavaConfig gives an upgraded flow that runs under its own ids, and loads again', () => {
  const flow = parseFlow(readFileSync('fixtures/flows/orders.json'));
  const config = toMinifiJavaConfig(flow);
  expect(JSON.parse(config).rootGroup.processGroups[0].processors[0]).toMatchObject({
    instanceIdentifier: 'enrich-tag',
    scheduledState: 'RUNNING',
    schedulingStrategy: 'TIMER_DRIVEN',
  });
  expect(parseFlow(config).toGraph().connections).toEqual(flow.toGraph().connections);
});
