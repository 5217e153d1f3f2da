import { readFileSync } from 'node:fs';
import { inspect } from 'node:util';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { loadFlow, parseFlow } from './load';

const [json, xml, yaml] = ['orders.json', 'greeting.xml', 'edge.yml'].map((name) =>
  readFileSync(`fixtures/flows/${name}`, 'utf8'),
);

function refusalOf(content) {
  try {
    parseFlow(content, { file: 'flow.x' });
  } catch (error) {
    if (error.code !== 'UNREADABLE_FLOW' || !error.message.startsWith('Cannot load flow.x')) throw error;
    return error;
  }
  return undefined;
}

const aliasBomb = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`).join('\n');
const nestedGroups = (depth) => `{"flowContents":${'{"processGroups":['.repeat(depth)}{}${']}'.repeat(depth)}}`;
const gzipBomb = () => Buffer.concat(Array(129).fill(gzipSync(Buffer.alloc(2 ** 20, ' '))));

test.each([
  ['an empty file', ' \n', /it is empty/],
  ['truncated JSON', json.slice(0, 700), /at line \d+, column \d+: the JSON ends too early/],
  ['truncated XML', xml.slice(0, 700), /at line \d+, column \d+: the XML ends too early/],
  ['truncated YAML', yaml.slice(0, yaml.indexOf('failure')), /at line 12, column \d+: .*valid YAML/],
  ['truncated gzip', gzipSync(json).subarray(0, 300), /gzip data is truncated/],
  ['a trailing comma', '{\n "flowContents": {},\n}\n\n', /at line 3, column 1: this is not valid JSON/],
  ['another kind of JSON', '{"name": "x", "version": "1"}', /not a flow definition.*has "name", "version"/],
  ['an array', '[]', /the top level: it is not a flow definition/],
  ['prose', 'Dear reader', /the top level: it is not a flow definition/],
  ['flow.xml', '<flowController/>', /take the flow.json.gz/],
  ['Latin-1', Buffer.from(xml, 'latin1'), /not valid UTF-8/],
  [
    'a dangling connection in JSON',
    json.replace('"id": "validate"', '"id": "gone"'),
    /at flowContents.connections\[0\].destination.id: .*"gone", is no component/,
  ],
  [
    'one in XML',
    xml.replace('<id>greet</id><type>', '<id>gone</id><type>'),
    /at line 9, template.snippet.connections.destination.id: .*"gone"/,
  ],
  [
    'one in YAML',
    yaml.replace('destination name: Keep', 'destination name: Kept'),
    /at Connections\[0\].destination name: .*"Kept"/,
  ],
  ['a connection with no relationship', yaml.replace('name: success', 'name:'), /from "Collect" names no relationship/],
  [
    'a field of the wrong kind',
    json.replace('"retryCount": 3', '"retryCount": "many"'),
    /processGroups\[0\].processors\[1\].retryCount: this must be a whole number/,
  ],
  [
    'a group that is only a link',
    '{"flowContents":{"processGroups":[{"name":"G","versionedFlowCoordinates":{}}]}}',
    /"G" is versioned on its own/,
  ],
  [
    'an entity bomb',
    `<!DOCTYPE t [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]>\n<template>&b;</template>`,
    /at line 1, column \d+: it has a DOCTYPE/,
  ],
  [
    'an alias bomb',
    `a0: &a0 [x]\n${aliasBomb}`,
    /at line \d+, column \d+: its aliases expand beyond the limit of 8 MiB/,
  ],
  ['an alias inside itself', 'Process Groups: &a [{ Process Groups: *a }]', /stands inside its own/],
  ['a section that is there twice', `${yaml}Processors: []`, /at line 20, column 1: this key is here twice/],
  ['deep JSON', '['.repeat(1e6), /column 257: it is nested more than 256 levels/],
  ['deep XML', '<a>'.repeat(1e6), /nested more than 256 levels/],
  ['deep YAML', `a: ${'['.repeat(1e6)}`, /nested more than 256 levels/],
  ['deep groups', nestedGroups(101), /process groups are nested more than 100 deep/],
  ['a gzip bomb', gzipBomb(), /unzipped, it is over the limit of 128 MiB/],
])('refuses %s', (_, content, message) => {
  expect(refusalOf(content)?.message).toMatch(message);
});

test('takes groups nested up to the limit', () => {
  expect(parseFlow(nestedGroups(100)).toGraph().groups).toHaveLength(101);
});

test('names a file that is not there', async () => {
  await expect(loadFlow('fixtures/flows/absent.json')).rejects.toThrow(/absent.json: there is no such file/);
});

test.each([
  '{"Password": hunter2}',
  '{"Password": "hunter2',
  'Password: *hunter2',
  'Password: "hunter2\\q"',
  'Password: a: hunter2',
  '<a>&hunter2;</a>',
  '<a>x<hunter2</a>',
])('does not quote %s', (content) => {
  expect(inspect(refusalOf(content), { depth: null })).toMatch(/^(?!.*hunter2).*UNREADABLE_FLOW/s);
});

describe('never fails in any other way', () => {
  const options = { seed: 7, numRuns: 300 };

  test.each([
    ['JSON', json],
    ['XML', xml],
    ['YAML', yaml],
  ])('on damaged %s', (_, text) => {
    const splice = fc.tuple(
      fc.nat(text.length),
      fc.nat(40),
      fc.string({ unit: fc.constantFrom(...'{}[]<>/"\':,&*!#|-?% \n\tx1'.split('')), maxLength: 4 }),
    );
    const damage = ([at, length, inserted]) => text.slice(0, at) + inserted + text.slice(at + length);
    fc.assert(
      fc.property(splice, (change) => expect(() => refusalOf(damage(change))).not.toThrow()),
      options,
    );
  });

  test('on JSON with any one value replaced', () => {
    const replace = (index, value) => JSON.stringify(JSON.parse(json), (_, old) => (index-- === 0 ? value : old));
    fc.assert(
      fc.property(fc.nat(330), fc.jsonValue({ maxDepth: 2 }), (index, value) =>
        expect(() => refusalOf(replace(index, value))).not.toThrow(),
      ),
      options,
    );
  });
});
