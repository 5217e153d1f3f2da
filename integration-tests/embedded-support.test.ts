import { readFileSync } from 'node:fs';
import { ControllerService, ListenHTTP, LocalTestCluster, NoOutputValidator, Processor, type Flow } from 'nifi-testkit';
import { processorSupport } from '../src/embedded/processors/support';
import { EMBEDDED_PAGE, supportPage } from '../tools/support-table';
import { BRIEF, failureOf, PATIENT } from './support/targets';

async function refusalOf(flow: Flow) {
  await using cluster = new LocalTestCluster();
  return await failureOf(cluster.deployFlow(flow));
}

test('the manual has the tables that `npm run generate` writes', () => {
  const page = readFileSync(EMBEDDED_PAGE, 'utf8');
  expect(page).toBe(supportPage());
  for (const { name } of processorSupport()) expect(page).toContain(`| ${name} |`);
});

test.each([
  'ConvertRecord',
  'QueryRecord',
  'ExecuteScript',
  'ExecuteStreamCommand',
  'PutSFTP',
  'ExecuteSQL',
  'PublishKafka',
])('%s is refused by name, with the engine to use', async (type) => {
  expect(await refusalOf(Processor(type))).toMatch(new RegExp(`${type}.*engine: 'nifi'`));
});

test('a record writer is refused by name', async () => {
  const writer = ControllerService('JsonRecordSetWriter');
  const message = await refusalOf(Processor('ListFile', { 'Input Directory': '/tmp/input', 'record-writer': writer }));
  expect(message).toMatch(/JsonRecordSetWriter.*engine: 'nifi'/);
  expect(message).toMatch(/"record-writer".*engine: 'nifi'/);
});

test.each([
  ['MergeContent', 'Merge Format', 'Avro'],
  ['CompressContent', 'Compression Format', 'bzip2'],
  ['CryptographicHashContent', 'hash_algorithm', 'MD2'],
  ['ExtractText', 'Enable Canonical Equivalence', 'true'],
])('%s refuses the %s %s at deployment', async (type, property, value) => {
  expect(await refusalOf(Processor(type, { [property]: value }))).toMatch(
    new RegExp(`"${property}" = "${value}".*engine: 'nifi'`),
  );
});

test('a format that only an attribute names fails the check, and takes no relationship', async () => {
  await using cluster = new LocalTestCluster();
  const deployment = await cluster.deployFlow(Processor('CompressContent').terminate('failure'));
  await deployment.send('CompressContent', { content: 'a', attributes: { 'mime.type': 'application/zstd' } });
  const message = await failureOf(
    deployment.receive('CompressContent', { relationship: 'failure', count: 1, ...BRIEF }),
  );
  expect(message).toMatch(/application\/zstd.*engine: 'nifi'/);
});

test('a FlowFile in a bin keeps the flow from being quiet, until its bin is full', async () => {
  await using cluster = new LocalTestCluster();
  const deployment = await cluster.deployFlow(Processor('MergeContent', { 'Minimum Number of Entries': 2 }));
  await deployment.send('MergeContent', { content: 'a' });
  expect(await failureOf(deployment.receive('MergeContent', { count: 0, ...BRIEF }))).toContain(
    '1 FlowFile held by MergeContent',
  );
  await deployment.send('MergeContent', { content: 'b' });
  expect(await deployment.receive('MergeContent', { count: 1, ...PATIENT })).toMatchObject([{ text: 'ab' }]);
});

test('a request that ListenHTTP refuses fails the check, since NiFi would have taken it', async () => {
  await using cluster = new LocalTestCluster(new NoOutputValidator());
  await cluster.deployFlow(ListenHTTP(8081), { name: 'listener' });
  const post = (body) => cluster.fetch('http://listener:8081/contentListener', { method: 'POST', body });
  await post('plain');
  await cluster.assertOutput(PATIENT);

  expect((await post(new FormData())).status).toBe(500);
  expect(await failureOf(cluster.assertOutput(BRIEF))).toMatch(
    /ListenHTTP logged an error.*multipart\/form-data in ListenHTTP/s,
  );
});
