import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { compileFunction } from 'node:vm';
import { transformSync } from 'esbuild';
import fc from 'fast-check';
import { Catalog } from '../../catalog/catalog';
import { nifiManifest } from '../../catalog/manifests';
import * as factories from '../../catalog/public';
import { resolveFlow } from '../../catalog/resolve';
import { pathsIn } from '../../flow/edit/find';
import { parametersOf, replaceParameterReferences } from '../../flow/parameters';
import * as dsl from '../../flow/public';
import { writeFlowDefinition } from '../flow-definition-writer';
import { parseFlow } from '../load';
import { upgradeFlow } from '../upgrade/upgrade-flow';
import { toDslSource } from './to-dsl-source';

const catalog = new Catalog(nifiManifest());
const load = (file) => parseFlow(readFileSync(file), { file });
const orders = load('fixtures/flows/orders.json');

function run(source) {
  const module = { exports: {} };
  const { code } = transformSync(source, { loader: 'ts', format: 'cjs' });
  compileFunction(code, ['module', 'require'])(module, () => ({ ...dsl, ...factories }));
  return module.exports.flow;
}

/** What a graph does, without its ids, its order and the ways in which it leaves a default unsaid. */
function behaviourOf(given) {
  const typed = resolveFlow(given, catalog).graph;
  const components = typed.components.map((node) => {
    const type = node.kind === 'processor' && catalog.processor(node);
    return type ? { penaltyDuration: type.defaultPenalty, yieldDuration: type.defaultYield, ...node } : node;
  });
  const graph = parseFlow(JSON.stringify(writeFlowDefinition({ ...typed, components }))).toGraph();
  const nodes = new Map([...graph.components, ...graph.services, ...graph.remoteGroups].map((node) => [node.id, node]));
  const path = (id) => pathsIn(graph)(nodes.get(id));
  const describe = (node) => {
    const declared = (node.type && catalog.typeOf(node)?.properties) || [];
    const properties = Object.entries(node.properties ?? {}).flatMap(([name, value]) => {
      if (value === null || declared.some((each) => each.name === name && each.default === value)) return [];
      if (node.sensitiveProperties?.includes(name)) return [[name, 'secret']];
      const valueOf = (parameter) => parametersOf(graph, node.groupId).get(parameter)?.value;
      return [
        [
          name,
          nodes.get(value)?.kind === 'service'
            ? describe(nodes.get(value))
            : replaceParameterReferences(value, valueOf),
        ],
      ];
    });
    const keys = [
      'kind',
      'name',
      'type',
      'schedule',
      'retry',
      'public',
      'annotationData',
      'penaltyDuration',
      'yieldDuration',
      'runDurationMs',
      'primaryNodeOnly',
      'compressed',
    ];
    return [
      keys.map((key) => node[key]),
      node.kind === 'processor' && [node.disabled, node.concurrentTasks],
      properties,
      nodes.get(node.remoteGroupId)?.url,
    ];
  };
  const links = graph.connections.map((each) => [
    path(each.sourceId),
    each.relationships,
    path(each.destinationId),
    each.prioritizers,
    each.flowFileExpiration,
    each.backPressureObjectThreshold,
  ]);
  return [...graph.components.map((node) => [path(node.id), describe(node)]), ...links]
    .map((each) => JSON.stringify(each))
    .sort();
}

const SHARED = '../shared/flows';
const published = (existsSync(SHARED) ? readdirSync(SHARED, { recursive: true }) : []).filter(
  (file) => file.includes('/') && !file.startsWith('minifi-cpp'),
);
const files = [
  'fixtures/flows/orders.json',
  'fixtures/flows/greeting.xml',
  ...published.map((file) => join(SHARED, file)),
];

// oxlint-disable-next-line jest/no-disabled-tests, jest/expect-expect
if (!existsSync(SHARED)) test.skip(`the source of published flows: ${SHARED} is absent`, () => {});

test.each(files)('the source of %s gives a flow that does the same', (file) => {
  const flow = load(file);
  expect(behaviourOf(run(toDslSource(flow)).toGraph())).toEqual(behaviourOf(upgradeFlow(flow.toGraph(), catalog)));
});

test('the sources compile', () => {
  const folder = mkdtempSync(join(tmpdir(), 'dsl-source-'));
  try {
    files.forEach((file, index) => writeFileSync(join(folder, `flow-${index}.ts`), toDslSource(load(file))));
    writeFileSync(
      join(folder, 'kit.ts'),
      ['flow', 'catalog'].map((name) => `export * from ${JSON.stringify(resolve('src', name, 'public'))};`).join('\n'),
    );
    const compilerOptions = {
      noEmit: true,
      rootDir: '/',
      typeRoots: [resolve('node_modules/@types')],
      paths: { 'nifi-testkit': ['./kit.ts'] },
    };
    writeFileSync(
      join(folder, 'tsconfig.json'),
      JSON.stringify({ extends: resolve('tsconfig.json'), compilerOptions, include: ['*.ts'] }),
    );
    const { status, stdout } = spawnSync('npx', ['tsc', '--project', folder], { encoding: 'utf8' });
    expect({ status, stdout }).toEqual({ status: 0, stdout: '' });
  } finally {
    rmSync(folder, { recursive: true });
  }
});

test('reads as a person would write it', () => {
  const { GetFile, PutFile } = factories;
  expect(toDslSource(GetFile('/in').named('Get orders').to(PutFile('/out').named('new'))))
    .toBe(`import { Processor } from 'nifi-testkit';

const getOrders = Processor('GetFile', { 'Input Directory': '/in' }).named('Get orders');
const new2 = Processor('PutFile', { Directory: '/out' }).named('new');

export const flow = getOrders.to(new2);
`);
});

test('has no sensitive value', () => {
  const post = factories.Processor('InvokeHTTP', { 'Request Password': 'hunter2' });
  expect(toDslSource(post)).toContain("Secret('#{InvokeHTTP Request Password}')");
  expect(toDslSource(orders.withParameters({ 'prices.password': 'hunter2' }))).not.toContain('hunter2');
});

test('keeps any text as text', () => {
  const text = fc.string({ unit: fc.constantFrom(...'\'"`\\\n\r\u2028${}/*a1é'.split('')), minLength: 1 });
  const survives = (name, key, value) => {
    const flow = factories.Processor('com.example.Any', { [key]: value }).named(name);
    expect(run(toDslSource(flow)).toGraph().components).toEqual(flow.toGraph().components);
  };
  fc.assert(fc.property(text, text, text, survives), { seed: 7, numRuns: 40 });
});

test('refuses what the DSL cannot say', () => {
  expect(() => toDslSource(load('fixtures/flows/edge.yml'))).toThrow(/Edge: is written in the names of MiNiFi C\+\+/);
});
