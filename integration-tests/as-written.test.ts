import {
  GetFile,
  LogAttribute,
  parseFlow,
  PutFile,
  RouteOnAttribute,
  toFlowDefinition,
  UpdateAttribute,
  type DeployOptions,
} from 'nifi-testkit';
import { onEach } from './support/targets';

const route = RouteOnAttribute({ large: "${filename:startsWith('l')}" }).route({ large: PutFile('/tmp/output') });
const FLOW = GetFile('/tmp/input')
  .to(UpdateAttribute({ a: '1' }))
  .to(route);

/** The export of `FLOW`, after a change to its root group. */
function exported(change: (root: any) => void = () => {}) {
  const definition = toFlowDefinition(FLOW);
  change(definition.flowContents);
  return parseFlow(JSON.stringify(definition));
}

const named = (root, name: string) => root.processors.find((each) => each.name === name);
const unterminated = (root) => (named(root, 'PutFile').autoTerminatedRelationships = ['success']);
const withoutSource = (root) => {
  const { identifier } = named(root, 'GetFile');
  root.processors = root.processors.filter((each) => each.identifier !== identifier);
  root.connections = root.connections.filter(({ source }) => source.id !== identifier);
};
/** What PutFile has written goes into a group, whose output port leads nowhere. */
const withBlockedPort = (root) => {
  const link = (source: string, destination: string, selectedRelationships: string[] = []) => ({
    source: { id: source },
    destination: { id: destination },
    selectedRelationships,
  });
  root.processGroups = [
    {
      name: 'Archive',
      inputPorts: [{ identifier: 'in', name: 'In' }],
      outputPorts: [{ identifier: 'out', name: 'Out' }],
      connections: [link('in', 'out')],
    },
  ];
  root.connections.push(link(named(root, 'PutFile').identifier, 'in', ['success']));
};

onEach((target) => {
  const problemsOf = async (flow, options: DeployOptions = {}) => {
    await using cluster = target.cluster();
    const problems = await cluster.validateFlow(flow, options);
    return problems.map(
      ({ component, subject, input = subject, explanation }) => `${component} ${input} ${explanation}`,
    );
  };

  test('an export is refused for each loose end', async () => {
    const flow = exported((root) => [unterminated, withoutSource, withBlockedPort].forEach((change) => change(root)));
    expect((await problemsOf(flow)).toSorted()).toEqual([
      expect.stringMatching(/^Out outgoing connection/),
      expect.stringMatching(/^PutFile failure is neither connected nor auto-terminated.*"terminate"/),
      expect.stringMatching(/^UpdateAttribute upstream connection.*"without"/),
    ]);
  });

  test.each<[string, ((root: any) => void) | undefined, DeployOptions]>([
    ['it is whole', undefined, {}],
    ['the test terminates the loose relationship', unterminated, { terminate: { PutFile: 'failure' } }],
    ['the test leaves out the processor with no upstream', withoutSource, { without: ['UpdateAttribute'] }],
    ['the test cuts a processor off from its upstream', undefined, { without: ['UpdateAttribute'] }],
    ['the test adds a route', undefined, { properties: { RouteOnAttribute: { small: "${a:equals('1')}" } } }],
    ['the test replaces a processor', unterminated, { replace: { PutFile: LogAttribute() } }],
    ["the test runs only the loose port's group", withBlockedPort, { group: 'Archive' }],
  ])('an export is valid if %s', async (_, change, options) => {
    expect(await problemsOf(exported(change), options)).toEqual([]);
  });
});
