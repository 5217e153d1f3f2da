import { inspect } from 'node:util';
import { GetFile, InvokeHTTP, LogAttribute, PutFile, SSLContextService, UpdateAttribute } from '../catalog/public';
import { toFlowDefinition } from '../formats/public';
import { Funnel, InputPort, merge, OutputPort, ProcessGroup, RemoteProcessGroup } from './components';
import { Secret } from './parts';

function arrows(flow) {
  const { components, connections } = flow.toGraph();
  const name = (id) => components.find((each) => each.id === id).name;
  return connections.map(
    ({ sourceId, destinationId, relationships }) => `${name(sourceId)} -${relationships}> ${name(destinationId)}`,
  );
}

test('a call leaves the flow that it was made on as it was', () => {
  const start = GetFile('/in');
  start.named('Other').to(PutFile('/out'));
  expect(start.toGraph().components.map(({ name }) => name)).toEqual(['GetFile']);
  expect(Object.isFrozen(start.toGraph().components[0])).toBe(true);
});

test('.to() joins a whole chain, and .route() keeps the last component last', () => {
  const flow = GetFile('/in')
    .to(PutFile('/a').route({ failure: LogAttribute() }).to(UpdateAttribute({})))
    .to(Funnel());
  expect(arrows(flow).sort()).toEqual([
    'GetFile -> PutFile',
    'PutFile -> UpdateAttribute',
    'PutFile -failure> LogAttribute',
    'UpdateAttribute -> Funnel',
  ]);
});

test('one object used twice is one component, and a connection said twice is one', () => {
  const head = GetFile('/in').to(LogAttribute());
  const sink = PutFile('/out');
  expect(arrows(merge(head.to(sink), head.to(sink), GetFile('/other').to(sink)))).toEqual([
    'GetFile 1 -> LogAttribute',
    'LogAttribute -> PutFile',
    'GetFile 2 -> PutFile',
  ]);
});

test('a later setting replaces an earlier one, and two that disagree are refused', () => {
  const sink = PutFile('/out');
  expect(sink.named('A').named('B').toGraph().components[0].name).toBe('B');
  expect(() =>
    GetFile('/in')
      .to([sink.named('A'), sink.named('B')])
      .toGraph(),
  ).toThrow('is both "A" and "B"');
});

test('a connection across nested groups gets a port at each border', () => {
  const flow = GetFile('/in')
    .to(ProcessGroup('Outer', ProcessGroup('Inner', LogAttribute())))
    .to(PutFile('/out'));
  expect(arrows(flow)).toEqual([
    'GetFile -> Outer input 1',
    'Outer input 1 -> Inner input 1',
    'Inner input 1 -> LogAttribute',
    'LogAttribute -> Inner output 1',
    'Inner output 1 -> Outer output 1',
    'Outer output 1 -> PutFile',
  ]);
});

test("a group's own ports are used as they are", () => {
  const flow = GetFile('/in')
    .to(ProcessGroup('Group', InputPort('in').to(OutputPort('out'))))
    .to(PutFile('/out'));
  expect(arrows(flow).sort()).toEqual(['GetFile -> in', 'in -> out', 'out -> PutFile']);
});

test('a component cannot be in two groups', () => {
  const log = LogAttribute();
  expect(() => merge(ProcessGroup('A', log), ProcessGroup('B', log)).toGraph()).toThrow('and in another');
});

test("one port is the sender's remote port and the receiver's public port", () => {
  const port = InputPort('p', RemoteProcessGroup('http://nifi:8080/nifi'));
  expect(GetFile('/in').to(port).toGraph().components[1].kind).toBe('remote-input-port');
  expect(port.to(PutFile('/out')).toGraph().components[0]).toMatchObject({ kind: 'input-port', public: true });
});

test('a secret is a sensitive parameter, and does not print', () => {
  const secret = Secret('hunter2');
  expect(inspect(secret, { showHidden: true })).not.toContain('hunter2');
  expect(() => JSON.stringify(secret)).toThrow('A Secret cannot be part of a text');
  expect(LogAttribute().withParameters({ secret }).toGraph().parameterContexts[0].parameters).toEqual([
    { name: 'secret', value: 'hunter2', sensitive: true },
  ]);
});

test('what is no flow, and an unknown option, are refused at once', () => {
  expect(() => GetFile('/in').to(PutFile as never)).toThrow('.to() takes a flow');
  expect(() => GetFile('/in').schedule({ perod: '1 day' } as never)).toThrow('Did you mean "period"?');
});

test('a chain of 20,000 needs no deep stack', () => {
  let flow = Funnel();
  for (let index = 1; index < 20_000; index++) flow = flow.to(Funnel());
  expect(flow.toGraph().connections).toHaveLength(19_999);
});

describe('the compiled flow', () => {
  const write = () =>
    GetFile('/in')
      .to(InvokeHTTP('https://api', { method: 'POST', sslContextService: SSLContextService({ caCert: '/ca.pem' }) }))
      .to(PutFile('/out'), { backPressureObjectThreshold: 5 });

  test('has the same bytes each time', () => {
    expect(JSON.stringify(toFlowDefinition(write()))).toBe(JSON.stringify(toFlowDefinition(write())));
  });

  test('follows main relationships, and terminates all that are unused', () => {
    const { processors, connections } = toFlowDefinition(write()).flowContents;
    expect(connections.map((each) => each.selectedRelationships)).toEqual([['success'], ['Response']]);
    expect(connections[1].backPressureObjectThreshold).toBe(5);
    expect(processors.map((each) => each.autoTerminatedRelationships.toSorted())).toEqual([
      [],
      ['Failure', 'No Retry', 'Original', 'Retry'],
      ['failure', 'success'],
    ]);
  });
});
