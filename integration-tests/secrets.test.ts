import {
  AttributesToJSON,
  LocalTestCluster,
  NoOutputValidator,
  parseFlow,
  Processor,
  PutFile,
  Secret,
  toFlowDefinition,
  UpdateAttribute,
} from 'nifi-testkit';
import { BRIEF, failureOf, onEach, PATIENT } from './support/targets';

const call = (password: string, user = 'user') =>
  Processor('InvokeHTTP', { 'HTTP URL': 'http://nowhere/', 'Request Username': user, 'Request Password': password });

onEach((target) => {
  test.each([
    ['a plain parameter in a sensitive property', call('#{p}'), 'Zq9hunter', /Request Password.*"p" is not.*Secret/],
    ['a sensitive parameter in a plain property', call('x', '#{p}'), Secret('Zq9hunter'), /Request Username.*"p" is\./],
    ['text around a sensitive parameter', call('a#{p}'), Secret('Zq9hunter'), /Request Password.*no other text/],
  ])('%s is refused', async (_, flow, p, told) => {
    await using cluster = target.cluster();
    const failure = await failureOf(cluster.deployFlow(flow.withParameters({ p })));
    expect(failure).toMatch(told);
    expect(failure).not.toContain('Zq9');
  });
});

test('a Secret that refers to a parameter makes that one sensitive', () => {
  const { parameterContexts } = UpdateAttribute({ a: Secret('#{p}'), b: '#{q}' })
    .withParameters({ p: 'x', q: 'y' })
    .toGraph();
  expect(parameterContexts[0].parameters).toMatchObject([
    { name: 'p', sensitive: true },
    { name: 'q', sensitive: false },
  ]);
});

test('an export that declares a password as a plain parameter is refused too', async () => {
  await using cluster = new LocalTestCluster();
  const definition = JSON.stringify(toFlowDefinition(call('#{p}').withParameters({ p: Secret('x') })));
  const flow = parseFlow(definition.replaceAll('"sensitive":true', '"sensitive":false')).withParameters({ p: 'x' });
  expect(await failureOf(cluster.deployFlow(flow))).toMatch(/"p" is not/);
});

test('a Secret in env reaches the flow, and is masked however the flow encodes it', async () => {
  await using cluster = new LocalTestCluster();
  const password = `Zq9"x/<&> é'\\Zq9`;
  const encodings = ['escapeJson', 'escapeXml', 'urlEncode', 'base64Encode'];
  const attributes = Object.fromEntries(encodings.map((name) => [name, `\${PW:${name}()}`]));
  const flow = await cluster.deployFlow(
    UpdateAttribute({ ...attributes, plain: '${PW}', basic: "${PW:prepend('user:'):base64Encode()}" })
      .to(AttributesToJSON({ destination: 'flowfile-content', includeCoreAttributes: false }))
      .to(PutFile('/tmp/output')),
    { env: { PW: Secret(password) } },
  );
  await flow.send('UpdateAttribute', { attributes: { [password]: 'named by the secret' } });
  const [received] = await flow.receive('UpdateAttribute', { count: 1, ...PATIENT });
  expect(received.attributes.plain).toBe(password);

  const error = await cluster.assertOutput(new NoOutputValidator(), BRIEF).catch((thrown) => thrown);
  const shown = JSON.stringify([error.message, error.details, await flow.provenance()]);
  expect(shown).toContain('********');
  expect(shown).not.toContain('Zq9');
  for (const name of ['basic', 'base64Encode']) expect(shown).not.toContain(received.attributes[name].slice(8, 20));
});

test('a Secret is refused as part of a text', () => {
  const told = 'Make the whole text the Secret';
  expect(() => `Bearer ${Secret('x') as never as string}`).toThrow(told);
  expect(() => JSON.stringify({ password: Secret('x') })).toThrow(told);
});
