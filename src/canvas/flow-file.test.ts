import { chmodSync, lstatSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { writeFlowDefinition } from '../formats/flow-definition-writer';
import { loadFlow, parseFlow } from '../formats/load';
import { FlowFile } from './flow-file';
import { rewriteJson } from './rewrite-json';

const processor = (identifier, properties, more = {}) => ({
  identifier,
  name: identifier,
  type: 'com.example.Step',
  bundle: { version: '1.0' },
  position: { x: 10, y: 20 },
  properties,
  ...more,
});
const flowOf = (...processors): any => ({ flowContents: { identifier: 'root', name: 'Flow', processors } });

let folder: string;
beforeEach(() => (folder = mkdtempSync(join(tmpdir(), 'flow-file-'))));
afterEach(() => rmSync(folder, { recursive: true }));

function fileOf(content) {
  const path = join(folder, 'flow.json');
  const text = typeof content === 'string' ? content : JSON.stringify(content, undefined, 2);
  writeFileSync(path, text);
  return FlowFile.existing(path, parseFlow(text).toGraph());
}

function save(own, before, edit) {
  const after = structuredClone(before);
  edit(after.flowContents, after);
  return JSON.parse(fileOf(own).edited(before, after));
}

test('keeps what NiFi drops or respells, and takes nothing that it adds', () => {
  const own = { bucket: { name: 'b' }, ...flowOf(processor('a', { Password: 'hunter2', Size: '1' }, { vendor: 1 })) };
  const before = flowOf(processor('a', { Size: '1', Default: 'x' }, { bundle: { version: '2.0' } }));
  before.flowContents.processors[0].propertyDescriptors = { Password: { sensitive: true } };
  before.parameterContexts = { Given: { name: 'Given', parameters: [{ name: 'token', value: 'from --param' }] } };
  const saved = save(own, before, ({ processors: [a] }) => (a.properties.Size = ''));
  own.flowContents.processors[0].properties.Size = '';
  expect(saved).toEqual(own);
});

test('adds, deletes and moves components, and a moved one keeps what only the file has', () => {
  const own = flowOf(processor('a', { Password: 'hunter2' }), processor('b', {}), processor('not shown', {}));
  const saved = save(own, flowOf(processor('a', {}), processor('b', {})), (root) => {
    root.processGroups = [{ identifier: 'g', processors: [root.processors[0]] }];
    root.processors = [processor('c', {})];
  });
  expect(saved.flowContents.processors.map(({ name }) => name)).toEqual(['not shown', 'c']);
  expect(saved.flowContents.processGroups[0].processors).toEqual([own.flowContents.processors[0]]);
});

test('an edit of a property that NiFi has renamed replaces the old name, and brings the services that it needs', () => {
  const before = flowOf(processor('a', { 'New Name': '1', Proxy: 'made' }, { bundle: { version: '2.0' } }));
  before.flowContents.controllerServices = [processor('made', {}), processor('unused', {})];
  const own = flowOf(processor('a', { 'old-name': '1' }));
  const { flowContents } = save(own, before, ({ processors: [a] }) => (a.properties['New Name'] = '2'));
  expect(flowContents.processors[0].properties).toEqual({ 'New Name': '2', Proxy: 'made' });
  expect(flowContents.controllerServices.map(({ name }) => name)).toEqual(['made']);
});

test('an edit on an older NiFi drops no property of the export, and keeps its bundle', () => {
  const own = flowOf(processor('a', { Later: '1' }, { bundle: { version: '2.0' } }));
  const saved = save(
    own,
    flowOf(processor('a', { Earlier: '1' })),
    ({ processors: [a] }) => (a.properties.Earlier = '2'),
  );
  own.flowContents.processors[0].properties.Earlier = '2';
  expect(saved).toEqual(own);
});

test('tells two copies of a versioned group apart, though their ids are the same', () => {
  const own = flowOf();
  own.flowContents.processGroups = ['g', 'h'].map((identifier) => ({ identifier, processors: [processor('a', {})] }));
  const before = writeFlowDefinition(parseFlow(JSON.stringify(own)).toGraph());
  const saved = save(own, before, ({ processGroups }) => (processGroups[1].processors[0].position.x = 99));
  own.flowContents.processGroups[1].processors[0].position.x = 99;
  expect(saved).toEqual(own);
});

test('changes one value of a file with a BOM, CRLF and the spacing of Java', () => {
  const own = flowOf(processor('a', {}));
  const text = `\ufeff${JSON.stringify(own, undefined, '\t')}\n`.replaceAll('\n', '\r\n').replaceAll('":', '" :');
  const java = text.replace('20', '20.0');
  const after = flowOf(processor('a', {}, { position: { x: 11, y: 20 } }));
  expect(fileOf(java).edited(own, after)).toBe(java.replace('10', '11'));
});

test('any JSON can be rewritten to any other, and to itself without a change', () => {
  const property = fc.property(fc.jsonValue(), fc.jsonValue(), fc.nat(2), (one, other, indent) => {
    const text = JSON.stringify(one, undefined, indent);
    expect(rewriteJson(text, JSON.parse(text))).toBe(text);
    expect(JSON.parse(rewriteJson(text, other as any))).toEqual(JSON.parse(JSON.stringify(other)));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a write keeps a link and the mode, and leaves the file alone if it cannot be done', () => {
  const real = fileOf(flowOf()).path;
  const link = join(folder, 'link.json');
  chmodSync(real, 0o640);
  symlinkSync(real, link);
  const file = FlowFile.existing(link, parseFlow(readFileSync(link)).toGraph());
  const text = JSON.stringify(flowOf(processor('a', {})));
  expect(file.write(text)).toBe(true);
  expect([lstatSync(link).isSymbolicLink(), statSync(real).mode & 0o777]).toEqual([true, 0o640]);
  expect(() => file.write(text.slice(0, 40))).toThrow('the JSON ends too early');
  expect(readFileSync(real, 'utf8')).toBe(text);
  writeFileSync(real, 'from git');
  expect(() => file.write(`${text}\n`)).toThrow('another program has changed it');
  expect(readFileSync(real, 'utf8')).toBe('from git');
  expect(readdirSync(folder)).toEqual(['flow.json', 'link.json']);
});

test.each(['greeting.xml', 'edge.yml'])('%s is not written back as JSON', async (name) => {
  const path = join(__dirname, '../../fixtures/flows', name);
  const graph = (await loadFlow(path)).toGraph();
  expect(() => FlowFile.existing(path, graph)).toThrow('Use --save-as FILE');
  expect(() => FlowFile.create(path, graph)).toThrow('exists');
});

test("a template's drawing reaches its flow definition, and a broken position does not refuse the flow", () => {
  const style = '<style><entry><key>background-color</key><value>#ff0000</value></entry></style>';
  const at = '<position><x>5.5</x><y>7</y></position>';
  const xml = `<template><name>T</name><snippet><labels><id>l</id>${at}<label>Note</label>${style}</labels>
    <processors><id>a</id><type>A</type>${at}${style}<config><comments>Why</comments></config></processors>
    <processors><id>b</id><type>B</type><position>here</position></processors></snippet></template>`;
  const look = { position: { x: 5.5, y: 7 }, style: { 'background-color': '#ff0000' } };
  expect(writeFlowDefinition(parseFlow(xml).toGraph()).flowContents).toMatchObject({
    labels: [{ label: 'Note', ...look }],
    processors: [{ comments: 'Why', ...look }, { position: { x: 565.5, y: 7 } }],
  });
});
