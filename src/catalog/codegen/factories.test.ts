import { transformSync } from 'esbuild';
import fc from 'fast-check';
import * as factoryKit from '../factory';
import type { ProcessorType } from '../types';
import { generateFactories } from './factories';
import { camelCase, nameOptions } from './names';

const processor = (type: string, properties: ProcessorType['properties'] = []): ProcessorType => ({
  type,
  bundle: { group: 'g', artifact: 'a', version: '1' },
  properties,
  dynamicProperties: false,
  relationships: ['success'],
  dynamicRelationships: false,
  input: 'allowed',
});

function load(...processors: ProcessorType[]) {
  const source = generateFactories({ processors, services: [] });
  const module = { exports: {} as any };
  const { code } = transformSync(source, { loader: 'ts', format: 'cjs' });
  // oxlint-disable-next-line typescript/no-implied-eval
  new Function('module', 'require', code)(module, () => ({ factoryKit }));
  return module.exports;
}

test.each([
  ['SSL Context Service', 'sslContextService'],
  ['HTTP/2 Disabled', 'http2Disabled'],
  ['File(s) to Tail', 'filesToTail'],
  ['Unique FlowFiles', 'uniqueFlowFiles'],
  ['BeforeOrAfter', 'beforeOrAfter'],
  ['Base URLs', 'baseUrls'],
  ['Größe der Datei', 'größeDerDatei'],
])('%s is the option %s', (name, option) => {
  expect(camelCase(name)).toBe(option);
});

test('types that share a simple name each get a factory', () => {
  const factories = load(processor('a.one.Fetch'), processor('a.two.Fetch'), processor('a.two.Fetch'));
  expect(Object.keys(factories)).toEqual(['Fetch', 'TwoFetch']);
  expect(factories.TwoFetch().toGraph().components[0].type).toBe('a.two.Fetch');
});

test('whatever text a manifest holds, each property has an option that sets it', () => {
  const awkward = fc.constantFrom('*/', '"', '\\', '\n', '\u2028', '${', '`', 'a', 'A', ' ', '1', 'é', '名');
  const text = fc.oneof(
    fc.string({ unit: awkward, minLength: 1 }),
    fc.constantFrom('dynamicProperties', 'constructor'),
  );
  const property = fc.record({
    name: text,
    displayName: text,
    default: text,
    allowed: fc.array(text, { minLength: 1 }),
  });
  const properties = fc.uniqueArray(property, { selector: ({ name }) => name });
  fc.assert(
    fc.property(properties, (all) => {
      const options = [...nameOptions(all)].map(([option, { name }]) => [option, name]);
      const flow = load(processor('a.B', all)).B(Object.fromEntries(options));
      expect(flow.toGraph().components[0].properties).toEqual(Object.fromEntries(all.map(({ name }) => [name, name])));
    }),
    { seed: 1, numRuns: 60 },
  );
});
