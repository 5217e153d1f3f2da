import { Catalog } from '../../catalog/catalog';
import { nifiManifest } from '../../catalog/manifests';
import {
  CSVReader,
  JsonRecordSetWriter,
  JsonTreeReader,
  LogAttribute,
  MergeRecord,
  Processor,
} from '../../catalog/public';
import { ExportedFlow } from '../../formats/load';
import { prepareFlow } from '../../formats/prepare';
import { Funnel, ProcessGroup } from '../components';
import { parametersIn } from '../parameters';
import { applyEdits } from './edits';

const off = (type, name) => Processor(type).named(name).configure({ disabled: true });
const graph = off('ConsumeKafka', 'Read')
  .to(ProcessGroup('Outer', ProcessGroup('Inner', off('LogAttribute', 'Log'))), { name: 'inbox' })
  .to(
    Processor('org.apache.nifi.kafka.processors.PublishKafka')
      .named('Write')
      .configure({ retry: { relationships: ['failure'] } }),
  )
  .to(LogAttribute().named('type:odd'))
  .toGraph();
const edited = (edits) => Object.fromEntries(applyEdits(graph, edits).components.map((node) => [node.name, node]));

test('enable takes a component, or all that a group holds', () => {
  expect(edited({ enable: ['Outer'] })).toMatchObject({ Read: { disabled: true } });
  expect(edited({ enable: ['Outer'] }).Log).not.toHaveProperty('disabled');
  expect(edited({ enable: [{ type: 'ConsumeKafka' }] }).Read).not.toHaveProperty('disabled');
});

test.each([[{ type: /kafka/gi }], ['type:/kafka/i'], ['type:/^(Consume|Publish)/']])(
  '%p stands for all that fit',
  (type) => {
    expect(edited({ without: [type] })).toMatchObject({
      Read: { kind: 'funnel' },
      Write: { kind: 'funnel' },
      Log: { kind: 'processor' },
    });
  },
);

test('a name wins over a type, and a type that fits nothing is refused', () => {
  expect(edited({ without: ['type:odd'] })['type:odd'].kind).toBe('funnel');
  expect(() => edited({ without: [{ type: 'PublishKafk' }] })).toThrow('Did you mean "PublishKafka"?');
  expect(() => edited({ without: ['type:/(/'] })).toThrow('has no valid pattern');
});

test("a processor's settings change, and the rest stay", () => {
  expect(
    edited({ settings: { 'type:PublishKafka': { penaltyDuration: '1 sec', retry: { count: 2 } } } }).Write,
  ).toMatchObject({
    penaltyDuration: '1 sec',
    retry: { relationships: ['failure'], count: 2 },
  });
  expect(() => edited({ settings: { Write: { penalty: '1 sec' } } })).toThrow('no option "penalty"');
});

test('a connection is found by its ends', () => {
  const settings = { backPressureObjectThreshold: 1 };
  const { connections } = applyEdits(graph, { connections: { 'Write -> type:odd': settings } });
  expect(connections.filter((each) => each.backPressureObjectThreshold === 1)).toHaveLength(1);
  expect(() => applyEdits(graph, { connections: { 'Read -> Write': settings } })).toThrow('has no connection');
});

test('a parameter is set in one context, even one that only inherits it', () => {
  const parameterContexts = [
    { name: 'Base', inherits: [], parameters: [{ name: 'key', value: 'old', sensitive: true }] },
    { name: 'EU', inherits: ['Base'], parameters: [] },
  ];
  const flow = new ExportedFlow({ ...graph, parameterContexts });
  const set = flow.withParameters({ key: 'new' }, { context: 'EU' }).toGraph();
  expect(['Base', 'EU'].map((name) => parametersIn(set, name).get('key'))).toMatchObject([
    { value: 'old' },
    { value: 'new', sensitive: true },
  ]);
  expect(() => flow.withParameters({ kee: 'x' }, { context: 'EU' })).toThrow('Did you mean "key"?');
});

test('a display name wins over the value that the flow has, and the service that it replaces goes', () => {
  const merge = MergeRecord({
    recordReader: JsonTreeReader(),
    recordWriter: JsonRecordSetWriter(),
    maxBinAge: '1 hour',
  });
  const properties = { MergeRecord: { 'Max Bin Age': '1 sec', 'Record Reader': CSVReader() } };
  const prepared = prepareFlow(applyEdits(Funnel().to(merge).toGraph(), { properties }), new Catalog(nifiManifest()));
  expect(prepared.components[1]).toMatchObject({ properties: { 'max-bin-age': '1 sec' } });
  expect(prepared.services.map(({ name }) => name).sort()).toEqual(['CSVReader', 'JsonRecordSetWriter']);
});
