import fc from 'fast-check';
import { compileJavaRegex } from '../../../embedded/java/regex';
import { minifiCppManifest, nifiManifest } from '../../../catalog/manifests';
import * as dsl from '../../../catalog/public';
import { InputPort, merge, OutputPort, RemoteProcessGroup } from '../../../flow/components';
import { isProcessor, simpleName, type FlowSource } from '../../../flow/graph';
import { translateFlow } from './flow';
import { nativeProblems } from './native';
import { translatePattern } from './pattern';
import { TRANSLATIONS } from './table';
import { Vocabulary } from './vocabulary';

const vocabulary = new Vocabulary(minifiCppManifest());
const translate = (flow: FlowSource, abilities = {}) =>
  translateFlow(flow.toGraph(), vocabulary, '/tmp/derived', abilities);
const propertiesOf = (flow: FlowSource) =>
  translate(flow)
    .graph.components.filter(isProcessor)
    .map(({ properties }) => properties);
const input = dsl.GetFile('/tmp/input');
const nifi = RemoteProcessGroup('http://nifi:8080/nifi');

test.each<[string, FlowSource]>([
  ['cannot pull over site-to-site', OutputPort('out', nifi).to(dsl.LogAttribute())],
  ['"compressed": MiNiFi C++ ignores it', input.to(InputPort('in', nifi, { compressed: true }))],
  ['only a site-to-site client', InputPort('in', nifi).to(dsl.LogAttribute())],
  [
    'does not retry relationships',
    input.to(dsl.PutFile('/tmp/output').configure({ retry: { relationships: ['failure'] } })),
  ],
  ['"prioritizers"', input.to(dsl.LogAttribute(), { prioritizers: ['NewestFlowFileFirstPrioritizer'] })],
  ['"schedule" = "0 0 25 * * ?"', input.schedule({ cron: '0 0 25 * * ?' })],
  ['"schedule" = "0 1-5/2 * * * ?"', input.schedule({ cron: '0 1-5/2 * * * ?' })],
  ['Write minifiCpp.ExtractText()', dsl.Processor('ExtractText', { a: '(b)' })],
  ['"Delete Attributes Expression" = "a"', dsl.Processor('UpdateAttribute', { 'Delete Attributes Expression': 'a' })],
  [
    '"X-Key" = "1": MiNiFi C++ has no such setting',
    dsl.InvokeHTTP('http://a', { dynamicProperties: { 'X-Key': '1' } }),
  ],
  ['only "200" can run', dsl.ListenHTTP(80, { returnCode: 201 })],
  ['has only "MD5", "SHA-1", "SHA-256"', dsl.CryptographicHashContent({ hashAlgorithm: 'SHA-512' })],
  ['no lookbehind', dsl.ReplaceText({ searchValue: '(?<=a)b' })],
  ['no classes of characters beyond ASCII', dsl.ReplaceText({ searchValue: '[aü]' })],
  ['this pattern could match it', dsl.ReplaceText({ replacementValue: '[$1]' })],
  ['this pattern could match it', dsl.ReplaceText({ searchValue: 'a\\s+b?' })],
  ['evaluates no expression here', dsl.ReplaceText({ searchValue: 'a', replacementValue: '${filename}' })],
  ['would append before it', dsl.ReplaceText({ replacementStrategy: 'Append', evaluationMode: 'Entire text' })],
  ['has no function padLeft()', dsl.UpdateAttribute({ a: '${b:padLeft(3)}' })],
  ["format() takes strftime's patterns", dsl.UpdateAttribute({ a: "${now():format('yyyy')}" })],
  ['${fileSize} is always empty', dsl.UpdateAttribute({ a: '${fileSize}' })],
  ['only with constant arguments', dsl.UpdateAttribute({ a: '${b:endsWith(${c})}' })],
  ['is not a valid expression', dsl.UpdateAttribute({ a: '${b:toUpper(}' })],
  ['drops this attribute from a clone', dsl.UpdateAttribute({ 'discard.reason': 'old' })],
  ['cannot follow this expression', dsl.UpdateAttribute({ a: "${UUID():substringBeforeLast('-')}" })],
  ['no word boundaries here', dsl.GetFile('/tmp/input', { fileFilter: '\\b.' })],
  ['no repeat counts above 2000', dsl.UpdateAttribute({ a: "${b:matches('a{1,9999}')}" })],
  ['"GET": MiNiFi C++ would also send this request', input.to(dsl.InvokeHTTP('http://a'))],
  ['"DELETE": MiNiFi C++ would also send this request', input.to(dsl.InvokeHTTP('http://a', { method: 'DELETE' }))],
  ['"81": is taken by "ListenHTTP"', merge(dsl.ListenHTTP(81), dsl.minifiCpp.ListenTCP({ listeningPort: 81 }))],
  [
    '"514": is taken by "ListenSyslog"',
    merge(dsl.minifiCpp.ListenSyslog(), dsl.minifiCpp.ListenUDP({ listeningPort: 514 })),
  ],
  ["is taken by the agent's controller socket", dsl.minifiCpp.ListenTCP({ listeningPort: 9998 })],
  ['a lone "$"', dsl.minifiCpp.UpdateAttribute({ a: '5$' })],
])('refuses with "%s"', (message, flow) => {
  expect(() => translate(flow)).toThrow(message);
});

test('refuses a disabled component, which the agent would run', () => {
  const graph = input.toGraph();
  const components = graph.components.map((node) => ({ ...node, disabled: true }));
  expect(() => translate({ toGraph: () => ({ ...graph, components }) })).toThrow('GetFile: is disabled');
});

test('takes batch settings only for an agent that was seen to read them', () => {
  const batched = input.to(InputPort('in', nifi, { batch: { count: 5 } }));
  expect(() => translate(batched)).toThrow('"batch": this MiNiFi C++ ignores it');
  expect(translate(batched, { readsBatch: true }).graph.components[1]).toMatchObject({ batch: { count: 5 } });
});

test('lets a TCP and a UDP listener share a port number', () => {
  const flow = merge(dsl.minifiCpp.ListenTCP({ listeningPort: 514 }), dsl.minifiCpp.ListenSyslog());
  expect(propertiesOf(flow)).toHaveLength(2);
});

test.each([
  ["substringAfter('é.')", "b:prepend('__'):substringAfter('é.')"],
  ["substringAfterLast('_')", "b:prepend('-'):substringAfterLast('_')"],
  ["substringBeforeLast('.')", "b:substring(0,${b:lastIndexOf('.'):plus(2147483648):mod(2147483648)})"],
])("%s needs no regular expression, which would overflow musl's stack", (call, translated) => {
  expect(propertiesOf(dsl.UpdateAttribute({ a: `\${b:${call}}` }))).toEqual([{ a: `\${${translated}}` }]);
});

test.each([
  [String.raw`\b(cat|dog)s?\d+\b`, String.raw`\b(cat|dog)s?[0-9]+\b`],
  ['^?a$+', 'a$'],
])('%s keeps its meaning on musl as %s', (pattern, translated) => {
  expect(translatePattern(pattern, 'posix')).toBe(translated);
});

test('a long repeat is split into counts that musl takes, and matches the same lengths', () => {
  const count = fc.integer({ min: 0, max: 700 });
  fc.assert(
    fc.property(count, fc.option(count), fc.constantFrom(-1, 0, 1), fc.boolean(), (min, more, step, atMin) => {
      const max = more === null ? Infinity : min + more;
      const pattern = translatePattern(`a{${min},${more === null ? '' : max}}`, 'posix');
      const length = Math.max(0, (atMin || more === null ? min : max) + step);
      expect(Math.max(0, ...(pattern.match(/\d+/g) ?? []).map(Number))).toBeLessThanOrEqual(255);
      expect(new RegExp(`^${pattern}`).exec('a'.repeat(length))?.[0].length === length).toBe(
        length >= min && length <= max,
      );
    }),
    { seed: 1 },
  );
});

test("keeps the flow's names for relationships, and gives the agent its own", () => {
  const { resolved, graph } = translate(
    input.to(dsl.InvokeHTTP('http://a', { method: 'PUT' }).route({ 'No Retry': dsl.LogAttribute() })),
  );
  expect(
    [resolved.graph, graph].map(({ connections }) => connections.flatMap((each) => each.relationships).sort()),
  ).toEqual([
    ['No Retry', 'success'],
    ['no retry', 'success'],
  ]);
});

test("sets NiFi's defaults where the agent's differ", () => {
  expect(propertiesOf(dsl.GenerateFlowFile())[0]).toMatchObject({
    'File Size': '0 B',
    'Data Format': 'Text',
    'Unique FlowFiles': 'false',
  });
  expect(propertiesOf(dsl.EvaluateJsonPath({ a: '$.a' }))[0]).toMatchObject({
    Destination: 'flowfile-content',
    a: '$.a',
  });
});

test('keeps the agent from reading a value as a parameter a second time', () => {
  expect(propertiesOf(dsl.minifiCpp.UpdateAttribute({ a: '#{p} ##{q}' }).withParameters({ p: '#{r}' }))).toEqual([
    { a: '##{r} ##{q}' },
  ]);
});

test.each(nifiManifest().processors.filter(({ type }) => TRANSLATIONS.has(simpleName(type))))(
  'gives the agent only properties and values that it has for $type',
  ({ type, properties }) => {
    const needed = properties.filter(
      (property) => property.required && !property.dependsOn && property.default === undefined,
    );
    const values = Object.fromEntries(needed.map(({ name, allowed }) => [name, allowed?.at(-1) ?? '1']));
    const flow = dsl.Processor(type, {
      ...values,
      ...(type.endsWith('ReplaceText') && { 'Regular Expression': '(a)' }),
    });
    const { graph } = translate(flow);
    const known = (node: (typeof graph.components)[number]) => !isProcessor(node) || vocabulary.agent.processor(node);
    expect(graph.components.every(known)).toBe(true);
    const connections = graph.connections.filter(({ sourceId, destinationId }) => sourceId !== destinationId);
    expect(() => translateFlow({ ...graph, connections }, vocabulary, '/tmp')).not.toThrow();
  },
);

test("a pattern in C++'s syntax matches what Java's does", () => {
  const atom = fc.constantFrom(
    'a',
    'B',
    '\\d',
    '\\W',
    '.',
    '[^a]',
    '[\\]a-c^-]',
    '\\.',
    '(a|B)',
    '(?:a1)',
    '(?i:b)',
    '\\Q*[\\E',
    '\\\\',
  );
  const piece = fc.tuple(atom, fc.constantFrom('', '', '*', '+?', '{1,2}', '|')).map((parts) => parts.join(''));
  const text = fc.string({ unit: fc.constantFrom(...'aBb1.]^-*[\\ '.split('')), maxLength: 6 });
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 4 }), text, (pieces, subject) => {
      const pattern = pieces.join('');
      expect(subject.replace(new RegExp(translatePattern(pattern, 'ecma')), '<$&>')).toBe(
        compileJavaRegex(pattern).replaceFirst(subject, '<$0>'),
      );
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("whatever is translated passes the check for the agent's own expressions", () => {
  const literal = fc.string({ unit: fc.constantFrom('a', '$', '}', '(', '"', "\\'", '\\\\', ' '), maxLength: 5 });
  const type = vocabulary.agent.processor({ type: 'UpdateAttribute' })!;
  fc.assert(
    fc.property(literal, fc.constantFrom('append', 'endsWith', 'substringAfter'), (text, name) => {
      const node = translate(dsl.UpdateAttribute({ a: `$ \${b:${name}('${text}')}` })).graph.components.find(
        isProcessor,
      )!;
      expect(nativeProblems(node, node.properties as Record<string, string>, type)).toEqual([]);
    }),
    { seed: 1 },
  );
});
