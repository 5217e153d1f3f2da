import { existsSync, readdirSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { ControllerService, DockerTestCluster, loadFlow, ReplaceText } from 'nifi-testkit';
import * as needs from './support/needs';
import { PATIENT } from './support/targets';

const FOLDER = '../shared/flows';
const files = existsSync(FOLDER)
  ? readdirSync(FOLDER, { recursive: true, encoding: 'utf8' }).filter((file) => /^(?!minifi-cpp).*\//.test(file))
  : [];
const load = (name) => loadFlow(`${FOLDER}/${files.find((file) => file.endsWith(name))}`);
// Some of the flows are from a later NiFi than CI has.
const version = process.env['NIFI_TESTKIT_NIFI_IMAGE'] ? undefined : '2.3.0';
const newCluster = () => new DockerTestCluster({ engine: 'nifi', version });
const texts = (flowFiles) => flowFiles.map(({ text }) => text);

/** The flows that have no loose end, and need no other bundle, no value from the user and no file of their own machine. */
const COMPLETE = new RegExp(
  [
    'param_inheritance|flow_v6|NiFi_Flow|test-flow|reusable-flow1|funnel\\.xml|CsvToJson|ProcessGroups',
    'Decompression|CSVReformatting|StressTest|Retry_Count_Loop|cicd_demo|Hello_NiFi_Web_Service|SplitRouteMerge|minifimovidius',
  ].join('|'),
);

needs.suite('published flows on NiFi', [needs.nifi, needs.file(FOLDER)], () => {
  test.each(files)('%s imports, or is refused with its types or properties named', async (file) => {
    await using cluster = newCluster();
    const problems = await cluster.validateFlow(await loadFlow(`${FOLDER}/${file}`));
    const unnamed = problems.filter(({ component, subject }) => !subject && !component.startsWith('Missing processor'));
    expect({ imports: problems.length === 0, unnamed }).toEqual({ imports: COMPLETE.test(file), unnamed: [] });
  });

  test('a Kafka export runs without Kafka and S3', async () => {
    await using cluster = newCluster();
    const parameters = { 'Target Object Size': '0 B' };
    const flow = await cluster.deployFlow((await load('Kafka_to_S3.json')).withParameters(parameters), {
      without: ['ConsumeKafka', 'PutS3Object'],
      properties: { MergeRecord: { 'min-records': 2, 'max-records': 2 } },
      // These two look their schemas up in a Confluent registry.
      replace: {
        'Merge JSON Reader': ControllerService('JsonTreeReader'),
        JsonRecordSetWriter: ControllerService('JsonRecordSetWriter'),
      },
    });
    const message = (topic, id) => ({ content: `{"id":${id}}`, attributes: { 'kafka.topic': topic } });
    await flow.send('MergeRecord', [message('a', 1), message('b', 2), message('a', 3), message('b', 4)]);

    const objects = await flow.receive('PutS3Object', { ...PATIENT, count: 2 });
    const ids = objects.map(({ attributes, text }) => [
      attributes['kafka.topic'],
      JSON.parse(text)
        .map(({ id }) => id)
        .sort((a, b) => a - b),
    ]);
    expect(Object.fromEntries(ids)).toEqual({ a: [1, 3], b: [2, 4] });
  });

  test('a template counts retries up to its limit', async () => {
    await using cluster = newCluster();
    const flow = await cluster.deployFlow(await load('Retry_Count_Loop.xml'));
    await flow.send('data', [{ content: 'new' }, { content: 'worn', attributes: { 'retry.counter': '3' } }]);
    expect(await flow.receive('retry', PATIENT)).toMatchObject([{ text: 'new', attributes: { 'retry.counter': '1' } }]);
    expect(await flow.receive('limit exceeded', PATIENT)).toMatchObject([
      { text: 'worn', attributes: { 'retry.counter': '0' } },
    ]);
  });

  test('a template unzips in a loop until nothing is zipped', async () => {
    await using cluster = newCluster();
    const flow = await cluster.deployFlow(await load('Decompression_Circular_Flow.xml'), {
      without: ['GenerateFlowFile'],
    });
    await flow.send('IdentifyMimeType', { content: gzipSync(gzipSync(gzipSync('core'))) });
    expect(texts(await flow.receive('LogAttribute', PATIENT))).toEqual(['core']);
    expect(await flow.receive('Uncompress GZIP', PATIENT)).toHaveLength(3);
  });

  test('a template splits lines, alerts on some and merges the rest', async () => {
    await using cluster = newCluster();
    const flow = await cluster.deployFlow(await load('SplitRouteMerge.xml'), { without: ['GetFile'] });
    await flow.send('SplitText', { content: '1\n2\n"Red"\n3\n4\n5' });
    expect(texts(await flow.receive('SEND ALERT', PATIENT))).toEqual(['"Red"']);
    expect(texts(await flow.receive('Store For Later', PATIENT)).map((text) => text.split('').sort().join(''))).toEqual(
      ['12345'],
    );
  });

  test("MiNiFi's JSON turns CSV into JSON", async () => {
    await using cluster = newCluster();
    const flow = await cluster.deployFlow(await load('CsvToJson.json'), { without: ['GenerateFlowFile'] });
    await flow.send('ExtractText', { content: 'w,x,y,z' });
    const [result] = await flow.receive('UpdateAttribute', { ...PATIENT, count: 1 });
    expect(JSON.parse(result.text)).toEqual({ field1: 'w', field2: 'x', field3: 'y', field4: 'z' });
  });

  test("MiNiFi's YAML reformats dates", async () => {
    await using cluster = newCluster();
    const flow = await cluster.deployFlow(await load('CSVReformatting.yml'), { without: ['Generate Empty File'] });
    await flow.send('Reformat Date Column', { content: '1,a,29Feb2024' });
    expect(texts(await flow.receive('No-Op Termination', PATIENT))).toEqual(['1,a,2024/02/29']);
  });

  test('a Registry snapshot reads a field of a faked HTTP response', async () => {
    await using cluster = newCluster();
    const answer = ReplaceText({ replacementStrategy: 'Always Replace', replacementValue: '{"year":"1999"}' });
    const flow = await cluster.deployFlow(await load('test-flow.json'), { replace: { InvokeHTTP: answer } });
    await flow.send('input', { content: 'go' });
    expect(texts(await flow.receive('output', PATIENT))).toEqual(['1999']);
  });
});
