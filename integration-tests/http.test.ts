import { randomBytes } from 'node:crypto';
import {
  createAuthority,
  GetFile,
  InvokeHTTP,
  ListenHTTP,
  NamedFilesOutputValidator,
  PutFile,
  SingleFileOutputValidator,
  SSLContextService,
  StandardSSLContextService,
  type PemFiles,
} from 'nifi-testkit';
import * as needs from './support/needs';
import { failureOf, onEach, PATIENT, type Target } from './support/targets';

const PLAIN_URL = 'http://receiver:8081/contentListener';
const SECURE_URL = 'https://receiver:4430/contentListener';

const post = (url: string, tls?: PemFiles) =>
  GetFile('/tmp/input').to(InvokeHTTP(url, { method: 'POST', sslContextService: tls && SSLContextService(tls) }));
const listen = (port: number, tls?: PemFiles) => ListenHTTP(port, tls).to(PutFile('/tmp/output'));

function overHttp(target: Target) {
  test('InvokeHTTP posts to ListenHTTP in another deployment', async () => {
    await using cluster = target.cluster(new SingleFileOutputValidator('test'));
    await cluster.deployFlow(listen(8081), { name: 'receiver' });
    await cluster.deployFlow(post(PLAIN_URL));
    await cluster.putTestData('test');
    await cluster.assertOutput(PATIENT);
  });

  test.each(['certificate', 'key'])("over TLS, with the user's own PEM file, %s first", async (first) => {
    const { cert, key, ca } = createAuthority().issue(['receiver']);
    await using cluster = target.cluster(new SingleFileOutputValidator('test'));
    const server = await cluster.putTestResource('server.pem', first === 'key' ? key + cert : cert + key);
    const caCert = await cluster.putTestResource('ca.pem', ca);
    await cluster.deployFlow(listen(4430, { cert: server }), { name: 'receiver' });
    await cluster.deployFlow(post(SECURE_URL, { caCert }));
    await cluster.putTestData('test');
    await cluster.assertOutput(PATIENT);
  });

  test('over mutual TLS, which keeps out a client with no certificate', async () => {
    await using cluster = target.cluster(new SingleFileOutputValidator('test'));
    const [server, client] = [await cluster.certificate('receiver'), await cluster.certificate('sender')];
    await cluster.deployFlow(listen(4430, server.files), { name: 'receiver', allowErrors: ['ListenHTTP'] });
    await cluster.deployFlow(post(SECURE_URL, client.files));
    await expect(cluster.fetch(SECURE_URL, { method: 'POST', body: 'stranger' })).rejects.toMatchObject({
      code: 'UNREACHABLE',
    });
    await cluster.putTestData('test');
    await cluster.assertOutput(PATIENT);
  });

  test('an untrusted server certificate is refused by a live listener', async () => {
    await using cluster = target.cluster(new NamedFilesOutputValidator({ 'failed/order': 'test' }));
    const { files, ca } = await cluster.certificate('receiver', { authority: createAuthority() });
    const { caCert } = (await cluster.certificate('sender')).files;
    const receiver = await cluster.deployFlow(ListenHTTP(4430, { cert: files.cert, key: files.key }), {
      name: 'receiver',
      // MiNiFi C++ logs each handshake that fails.
      allowErrors: ['ListenHTTP'],
    });
    await cluster.deployFlow(post(SECURE_URL, { caCert }).route({ Failure: PutFile('/tmp/output/failed') }));
    await cluster.putTestData('test', { name: 'order' });
    await cluster.assertOutput(PATIENT);

    expect(await failureOf(cluster.fetch(SECURE_URL))).toMatch(/certificate/);
    expect((await cluster.fetch(SECURE_URL, { method: 'POST', body: 'alive', tls: { ca } })).status).toBe(200);
    expect((await receiver.receive('ListenHTTP', PATIENT)).map(({ text }) => text)).toEqual(['alive']);
  });

  if (target.name === 'local') return;
  needs.suite('to nifi', [needs.nifi], () => {
    test('a 10 MB binary body arrives byte for byte', async () => {
      const body = randomBytes(10_000_000);
      await using cluster = target.cluster(new SingleFileOutputValidator(body));
      await cluster.deployFlow(listen(8081), { name: 'receiver', engine: 'nifi' });
      await cluster.deployFlow(post(PLAIN_URL));
      await cluster.putTestData(body);
      await cluster.assertOutput(PATIENT);
    });
  });
}

onEach((target) => needs.suite('with ListenHTTP', [target.lackOf('ListenHTTP')], () => overHttp(target)));

onEach(
  (target) => {
    test("Java reads a certificate's stores", async () => {
      await using cluster = target.cluster(new SingleFileOutputValidator('test'));
      const { keystore, truststore, type, password } = (await cluster.certificate('receiver')).stores;
      const sslContextService = StandardSSLContextService({
        keystoreFilename: keystore,
        keystorePassword: password,
        keystoreType: type,
        truststoreFilename: truststore,
        truststorePassword: password,
        truststoreType: type,
      });
      const listener = ListenHTTP(4430, { sslContextService, clientAuthentication: 'REQUIRED' });
      await cluster.deployFlow(listener.to(PutFile('/tmp/output')), { name: 'receiver' });
      await cluster.fetch(SECURE_URL, { method: 'POST', body: 'test', tls: await cluster.certificate('sender') });
      await cluster.assertOutput(PATIENT);
    });
  },
  ['nifi'],
);
