import { readFileSync } from 'node:fs';
import {
  DockerTestCluster,
  Funnel,
  GenerateFlowFile,
  GetFile,
  LogAttribute,
  merge,
  MultiFileOutputValidator,
  NamedFilesOutputValidator,
  ProcessGroup,
  PutFile,
  ReplaceText,
  RouteOnAttribute,
  SingleFileOutputValidator,
  UpdateAttribute,
} from 'nifi-testkit';
import * as needs from './support/needs';
import { onEach, PATIENT } from './support/targets';

needs.suite('with every default', [needs.nifi], () => {
  test('moves a file', async () => {
    const flow = GetFile('/tmp/input').to(LogAttribute()).to(PutFile('/tmp/output'));

    await using cluster = new DockerTestCluster(new SingleFileOutputValidator('test'));
    await cluster.putTestData('test');
    await cluster.deployFlow(flow);

    expect(await cluster.checkOutput()).toBe(true);
  });
});

onEach((target) => {
  const passThrough = GetFile('/tmp/input').to(LogAttribute()).to(PutFile('/tmp/output'));

  test('a file put before the deployment comes out', async () => {
    await using cluster = target.cluster(new SingleFileOutputValidator('test'));
    await cluster.putTestData('test');
    await cluster.deployFlow(passThrough);
    await cluster.assertOutput(PATIENT);
  });

  test('a file put after the deployment comes out', async () => {
    await using cluster = target.cluster(new SingleFileOutputValidator('test'));
    await cluster.deployFlow(passThrough);
    await cluster.putTestData('test');
    await cluster.assertOutput(PATIENT);
  });

  test('a second PutFile to the same name goes to failure, and that branch delivers', async () => {
    const again = PutFile('/tmp/output').route({ failure: LogAttribute().to(PutFile('/tmp/output/failed')) });
    await using cluster = target.cluster(new NamedFilesOutputValidator({ 'a.txt': 'test', 'failed/a.txt': 'test' }));
    await cluster.putTestData('test', { name: 'a.txt' });
    await cluster.deployFlow(GetFile('/tmp/input').to(PutFile('/tmp/output')).to(again));
    await cluster.assertOutput(PATIENT);
  });

  test('a daily flow runs at once, and leaves a second input alone', async () => {
    const employees = readFileSync('fixtures/employees.csv', 'utf8');
    const flow = GetFile('/tmp/input')
      .schedule({ period: '1 day' })
      .to(ReplaceText({ searchValue: 'Arizona', replacementValue: 'Florida' }))
      .to(UpdateAttribute({ filename: 'result.csv' }))
      .to(PutFile('/tmp/output'));
    await using cluster = target.cluster(
      new NamedFilesOutputValidator({ 'result.csv': employees.replaceAll('Arizona', 'Florida') }),
    );
    await cluster.putTestData(employees);
    await cluster.deployFlow(flow);
    await cluster.assertOutput(PATIENT);

    const second = await cluster.putTestData('Arizona');
    await cluster.assertOutput({ waiting: ['GetFile'], ...PATIENT });
    expect(String(await cluster.readFile(second))).toBe('Arizona');
  });

  test('two sources meet in a funnel', async () => {
    const sources = merge(GetFile('/tmp/input/a'), GetFile('/tmp/input/b'));
    await using cluster = target.cluster(new MultiFileOutputValidator(['one', 'two']));
    await cluster.putTestData('one', { name: 'a/1' });
    await cluster.putTestData('two', { name: 'b/2' });
    await cluster.deployFlow(sources.to(Funnel()).to(PutFile('/tmp/output')));
    await cluster.assertOutput(PATIENT);
  });

  test('one relationship fans out to two processors', async () => {
    await using cluster = target.cluster(new NamedFilesOutputValidator({ 'left/a': 'test', 'right/a': 'test' }));
    await cluster.putTestData('test', { name: 'a' });
    await cluster.deployFlow(GetFile('/tmp/input').to([PutFile('/tmp/output/left'), PutFile('/tmp/output/right')]));
    await cluster.assertOutput(PATIENT);
  });

  test('a retry loop ends after three rounds', async () => {
    const count = UpdateAttribute({ round: '${round:plus(1)}' });
    const done = UpdateAttribute({ filename: 'after-${round}' }).to(PutFile('/tmp/output'));
    const flow = GetFile('/tmp/input')
      .to(UpdateAttribute({ round: '0' }))
      .to(count)
      .to(RouteOnAttribute({ again: '${round:lt(3)}' }))
      .route({ again: count, unmatched: done });
    await using cluster = target.cluster(new NamedFilesOutputValidator({ 'after-3': 'test' }));
    await cluster.putTestData('test');
    await cluster.deployFlow(flow);
    await cluster.assertOutput(PATIENT);
  });

  test.each(['eu', 'us'])('parameters resolve in properties and inside expressions (%s)', async (region) => {
    const flow = GetFile('/tmp/input')
      .to(UpdateAttribute({ filename: '${filename:append(#{region}):toUpper()}' }))
      .to(PutFile('/tmp/output/#{region}'))
      .withParameters({ region });
    await using cluster = target.cluster(
      new NamedFilesOutputValidator({ [`${region}/A-${region.toUpperCase()}`]: 'test' }),
    );
    await cluster.putTestData('test', { name: 'a-' });
    await cluster.deployFlow(flow);
    await cluster.assertOutput(PATIENT);
  });

  test('FlowFiles cross the borders of nested process groups', async () => {
    const inner = ProcessGroup('Inner', UpdateAttribute({ filename: '${filename}-inner' }));
    const outer = ProcessGroup('Outer', UpdateAttribute({ filename: '${filename}-outer' }).to(inner));
    await using cluster = target.cluster(new NamedFilesOutputValidator({ 'a-outer-inner': 'test' }));
    await cluster.putTestData('test', { name: 'a' });
    await cluster.deployFlow(GetFile('/tmp/input').to(outer).to(PutFile('/tmp/output')));
    await cluster.assertOutput(PATIENT);
  });

  test('a cron schedule fires, and a flow that never rests takes an at-least check', async () => {
    const flow = GenerateFlowFile({ customText: 'tick' }).schedule({ cron: '* * * * * ?' }).to(PutFile('/tmp/output'));
    await using cluster = target.cluster(new MultiFileOutputValidator(['tick', 'tick'], { atLeast: true }));
    await cluster.deployFlow(flow);
    await cluster.assertOutput(PATIENT);
  });

  test('back pressure holds FlowFiles back and loses none', async () => {
    const contents = Array.from({ length: 40 }, (_, index) => `file ${index}`);
    await using cluster = target.cluster(new MultiFileOutputValidator(contents));
    await Promise.all(contents.map((content) => cluster.putTestData(content)));
    await cluster.deployFlow(GetFile('/tmp/input').to(PutFile('/tmp/output'), { backPressureObjectThreshold: 1 }));
    await cluster.assertOutput(PATIENT);
  });
});
