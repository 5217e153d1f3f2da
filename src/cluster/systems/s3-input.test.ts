import { AWSCredentialsProviderControllerService, ListS3 } from '../../catalog/generated/nifi';
import { graphOf } from '../../flow/flow';
import { S3Input } from './s3-input';

/** A ListS3, and a bucket that is plain data. No image that tests can build has the processor. */
function lister(options = {}) {
  const awsCredentialsProviderService = AWSCredentialsProviderControllerService();
  const graph = graphOf(ListS3({ bucket: 'inbox', awsCredentialsProviderService, ...options }), 'test');
  const objects = ['in/a', 'in/deep/b', 'other'].map((key) => ({ key, etag: '1', modifiedMs: 0 }));
  const flowFiles: object[] = [];
  const deployed = {
    name: 'flow',
    isRunning: true,
    index: { graph },
    countAt: () => flowFiles.length,
    engine: { flowFiles: async (_: unknown, from: number) => flowFiles.slice(from) },
  };
  const input = new S3Input({
    name: 's3',
    client: { list: async (_: string, prefix: string) => objects.filter(({ key }) => key.startsWith(prefix)) },
    served: new Map([['flow', new Set([graph.components[0]!.id])]]),
    state: { deployments: [deployed], time: { nowMs: 0 } },
  } as never);
  return { input, objects, flowFiles, unread: async () => (await input.unread()).map(({ text }) => text) };
}

test('an object is unread until it is listed as it is now', async () => {
  const { input, objects, flowFiles, unread } = lister({ prefix: 'in/' });
  expect(await unread()).toEqual(['s3:inbox/in/a', 's3:inbox/in/deep/b']);
  flowFiles.push({ attributes: { filename: 'in/a', 's3.etag': '1' } });
  flowFiles.push({ attributes: { 'record.count': '1' }, content: '[{"key":"in/deep/b","etag":"1"}]' });
  expect(await unread()).toEqual([]);
  objects[1]!.etag = '2';
  await input.forget('inbox', 'in/a');
  expect(await unread()).toEqual(['s3:inbox/in/a', 's3:inbox/in/deep/b']);
});

test('a delimiter leaves deeper keys out, and an object from a later day is not waited for', async () => {
  const { input, objects } = lister({ prefix: 'in/', delimiter: '/' });
  objects[0]!.modifiedMs = Date.UTC(1970, 0, 2);
  expect(await input.unread()).toMatchObject([
    { text: "s3:inbox/in/a (its time, 1970-01-02T00:00:00.000Z, is after the cluster's)", mayYetBeRead: false },
  ]);
});
