import { fromMinifiCppManifest, fromNifiManifest } from './read-manifest';

function read(processor: object) {
  const bundle = { group: 'g', artifact: 'a', version: '1', componentManifest: { processors: [processor] } };
  return fromNifiManifest({ runtimeManifest: { version: '1.28.1', bundles: [bundle] } }).processors[0]!;
}

test('the ids of service instances and the descriptions stay out of the facts', () => {
  const reader = {
    name: 'Reader',
    description: 'Reads.',
    typeProvidedByValue: { type: 'x.Reader' },
    allowableValues: [{ value: '0b1c-instance' }],
  };
  const { properties } = read({ type: 'x.Y', propertyDescriptors: { Reader: reader } });
  expect(properties).toStrictEqual([{ name: 'Reader', service: 'x.Reader' }]);
});

test("NiFi 1's variable registry is the environment", () => {
  const propertyDescriptors = { A: { name: 'A', expressionLanguageScope: 'VARIABLE_REGISTRY' } };
  expect(read({ type: 'x.Y', propertyDescriptors }).properties[0]!.expressions).toBe('environment');
});

test('a processor that declares nothing takes input and has no properties', () => {
  expect(read({ type: 'x.Y' })).toMatchObject({ input: 'allowed', properties: [], relationships: [] });
});

test.each([null, 'text', { runtimeManifest: {} }, { agentManifest: { bundles: 1 } }])('%j is no manifest', (json) => {
  expect(() => fromNifiManifest(json)).toThrow('no "runtimeManifest"');
  expect(() => fromMinifiCppManifest(json)).toThrow('no "agentManifest"');
});
