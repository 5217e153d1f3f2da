import * as kit from 'nifi-testkit';
import { BRIEF, failureOf } from './support/targets';

// As from JavaScript, or from a test file that Jest never type-checks.
const {
  GetFile,
  InputPort,
  JsonOutputValidator,
  LocalTestCluster,
  LogAttribute,
  NamedFilesOutputValidator,
  outputValidator,
  PutFile,
  Secret,
  SingleFileOutputValidator,
} = kit as any;

const flow = GetFile('/tmp/input').to(PutFile('/tmp/output'));

test.each<[string, (cluster, deployment) => unknown]>([
  ['must give { expected, received }', (cluster) => cluster.assertOutput({ validate: () => false })],
  ['needs a validator', (cluster) => cluster.assertOutput(/other/)],
  ['was given 100', (cluster) => cluster.assertOutput(new SingleFileOutputValidator('{}'), 100)],
  ['was given a Map', () => new NamedFilesOutputValidator(new Map([['a', 'b']]), { atLeast: true })],
  ['is a Promise', () => new JsonOutputValidator(Promise.resolve({ a: 1 }))],
  ['"a" in the expected JSON', () => new JsonOutputValidator({ a: new Set([1]) })],
  ['takes a description', () => outputValidator(() => true)],
  ['For another engine', () => new LocalTestCluster(undefined, { engine: 'nifi' })],
  ['it returned null', (cluster) => cluster.eventually(() => /a/.exec('b'), BRIEF)],
  ['receive takes an object of options', (_, deployment) => deployment.receive('PutFile', 2)],
  ['"count" must be a whole number', (_, deployment) => deployment.receive('PutFile', { count: null })],
  ['The name of a component', (_, deployment) => deployment.send({ content: 'a' })],
  ['The attribute "a"', (_, deployment) => deployment.send('PutFile', { attributes: { a: undefined } })],
  ['cannot be blank', (_, deployment) => deployment.send('PutFile', { attributes: { '': 'a' } })],
  ['"timings" must be one of', (cluster) => cluster.deployFlow(flow, { timings: 'aswritten' })],
  ['"terminate" must be an object', (cluster) => cluster.deployFlow(flow, { terminate: ['PutFile'] })],
  ['it is a folder', (cluster) => cluster.readFile('/tmp/output')],
  ['The value of a Secret', () => Secret(process.env['NOT_SET'])],
  ['The parameter "a"', () => flow.withParameters({ a: undefined }).toGraph()],
  ['"period" must be text', () => flow.schedule({ period: 5 })],
  ['"disabled" must be true or false', () => flow.configure({ disabled: 'false' })],
  [
    'Did you mean "failure"?',
    (cluster) => cluster.deployFlow(flow.configure({ retry: { relationships: ['failur'] } })),
  ],
  ['Each argument of .terminate()', () => flow.terminate(['failure'])],
  ['takes flows by relationship', () => flow.route(LogAttribute())],
  ['takes a RemoteProcessGroup', () => InputPort('in', 'http://nifi:8080/nifi')],
])('a wrong argument is no pass and no crash: %s', async (told, call) => {
  await using cluster = new LocalTestCluster(new SingleFileOutputValidator('{}'));
  await cluster.putTestData('{}');
  const deployment = await cluster.deployFlow(flow);
  expect(await failureOf((async () => call(cluster, deployment))())).toContain(told);
});
