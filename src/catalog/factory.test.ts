import type { AnyFlow } from '../flow/flow';
import { isProcessor } from '../flow/graph';
import { minifiCppManifest, nifiManifest } from './manifests';
import * as typed from './public';

// As a JavaScript user sees it.
const dsl: any = typed;
const propertiesOf = (flow: AnyFlow) => flow.toGraph().components.find(isProcessor)!.properties;

test.each([
  ['NiFi', nifiManifest(), dsl],
  ['MiNiFi C++', minifiCppManifest(), dsl.minifiCpp],
])('every type of %s has a factory', (_, { processors, services }, factories) => {
  const names = [...processors, ...services].map(({ type }) => type.split('.').at(-1)!);
  expect(names.length).toBeGreaterThan(40);
  expect(names.filter((name) => typeof factories[name] !== 'function')).toEqual([]);
});

test("options become properties under the engine's names", () => {
  expect(propertiesOf(typed.GetFile('/in', { keepSourceFile: true, batchSize: undefined }))).toEqual({
    'Input Directory': '/in',
    'Keep Source File': 'true',
  });
  expect(propertiesOf(typed.ReplaceText({ searchValue: 'a' }))).toEqual({ 'Regular Expression': 'a' });
  expect(propertiesOf(typed.InvokeHTTP('http://a', { dynamicProperties: { 'X-Id': 1 } }))).toEqual({
    'HTTP Method': 'GET',
    'HTTP URL': 'http://a',
    'X-Id': '1',
  });
  expect(propertiesOf(typed.minifiCpp.InvokeHTTP({ remoteUrl: 'http://a' }))).toEqual({ 'Remote URL': 'http://a' });
});

test('dynamic properties keep their names, even those of options and of Object', () => {
  const flow = typed.EvaluateJsonPath({
    destination: 'flowfile-attribute',
    constructor: '$.maker',
    dynamicProperties: { destination: '$.to' },
  });
  expect(propertiesOf(flow)).toEqual({
    Destination: 'flowfile-attribute',
    constructor: '$.maker',
    destination: '$.to',
  });
});

test.each([
  [{ cert: 'a.pem' }, 'NONE', { 'Private Key Location': 'a.pem', 'Certificate Authorities Source': 'SYSTEM' }],
  [{ cert: 'a.pem', key: 'a.key', caCert: 'ca.pem' }, 'REQUIRED', { 'Private Key Location': 'a.key' }],
])('ListenHTTP with %j sets client authentication to %s', (files, authentication, service) => {
  const flow = typed.ListenHTTP(4430, files);
  expect(propertiesOf(flow)['client-authentication']).toBe(authentication);
  expect(flow.toGraph().services[0]!.properties).toMatchObject({ 'Certificate Chain Location': 'a.pem', ...service });
});

test.each([
  [() => dsl.ReplaceText({ serchValue: 'a' }), 'ReplaceText() has no option "serchValue". Did you mean "searchValue"?'],
  [() => dsl.ReplaceText({ 'Search Value': 'a' }), 'Did you mean "searchValue"?'],
  [() => dsl.InvokeHTTP('http://a', { metod: 'POST' }), 'InvokeHTTP() has no option "metod". Did you mean "method"?'],
  [() => dsl.ListenHTTP(80, { cacert: 'a' }), 'Did you mean "caCert"?'],
  [() => dsl.InvokeHTTP('http://a', { httpMethod: 'POST' }), 'has no option "httpMethod"'],
  [() => dsl.GetFile('/a', { inputDirectory: '/b' }), 'has no option "inputDirectory"'],
  [() => dsl.LogAttribute({ dynamicProperties: {} }), 'has no option "dynamicProperties"'],
  [() => dsl.EvaluateJsonPath({ destinaton: 'a' }), 'Did you mean "destination"? For a dynamic property of that name'],
  [() => dsl.ListFile('/in'), 'ListFile() takes an object of options, and was given a string.'],
  [() => dsl.GetFile({ inputDirectory: '/in' }), 'GetFile() takes the directory first'],
  [() => dsl.Processor(), 'Processor() takes the type first'],
  [() => dsl.ListenHTTP(80, { caCert: 'ca.pem' }), 'ListenHTTP() takes either "cert"'],
  [() => dsl.SSLContextService({ key: 'a.key' }), 'needs the "cert"'],
])('a wrong call is refused at run time (%#)', (call, message) => {
  expect(call).toThrow(expect.objectContaining({ code: 'BAD_ARGUMENT', message: expect.stringContaining(message) }));
});
