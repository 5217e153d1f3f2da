import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { connect, type AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import {
  createAuthority,
  GetFile,
  InvokeHTTP,
  ListenHTTP,
  LocalTestCluster,
  MultiFileOutputValidator,
  NoOutputValidator,
  PutFile,
  SingleFileOutputValidator,
  SSLContextService,
  StandardOauth2AccessTokenProvider,
  UpdateAttribute,
} from 'nifi-testkit';
import * as needs from './support/needs';
import { BRIEF, failureOf, onEach, PATIENT } from './support/targets';

const source = GetFile('/tmp/input');
const ask = (url: string, options = {}) =>
  source.to(InvokeHTTP(url, { method: 'POST', ...options }).route({ Response: PutFile('/tmp/output/${UUID()}') }));

onEach((target) => {
  needs.suite('with ListenHTTP', [target.lackOf('ListenHTTP')], () => {
    test('the test calls a deployment: by fetch, by a socket and through a loopback port', async () => {
      await using cluster = target.cluster(new MultiFileOutputValidator(['fetch', 'socket', 'port']));
      await cluster.deployFlow(ListenHTTP(8081).to(PutFile('/tmp/output')), { name: 'receiver' });

      const response = await cluster.fetch('http://receiver:8081/contentListener', { method: 'POST', body: 'fetch' });
      expect(response.status).toBe(200);

      const socket = await cluster.connect('receiver', 8081);
      socket.write(
        'POST /contentListener HTTP/1.1\r\nHost: receiver\r\nConnection: close\r\nContent-Length: 6\r\n\r\nsocket',
      );
      expect(await text(socket)).toMatch(/^HTTP\/1.1 200/m);

      const { host, port } = await cluster.forward('receiver', 8081);
      const posted = request({ host, port, method: 'POST', path: '/contentListener', agent: false }).end('port');
      await text((await once(posted, 'response'))[0]);
      await cluster.assertOutput(PATIENT);

      const forgotten = await cluster.connect('receiver', 8081);
      await cluster.dispose();
      expect(forgotten.destroyed).toBe(true);
      await expect(once(connect(port, host), 'connect')).rejects.toMatchObject({ code: 'ECONNREFUSED' });
    });
  });

  test('flows call stubs by name, several on one port, with and without TLS', async () => {
    await using cluster = target.cluster(new MultiFileOutputValidator(['{"got":"test"}', 'b', 'secure c', 'secure d']));
    const a = await cluster.stub('a.example.com', 80, ({ text }) => Response.json({ got: text }));
    await cluster.stub(['b', 'b.example.com'], 80, () => 'b');
    for (const name of ['c', 'd'])
      await cluster.stub(`${name}.example.com`, 443, () => `secure ${name}`, { tls: true });
    const sslContextService = SSLContextService({ caCert: (await cluster.certificate('client')).files.caCert });
    await cluster.deployFlow([
      ask('http://a.example.com/orders?id=1'),
      ask('http://b/'),
      ask('https://c.example.com/', { sslContextService }),
      ask('https://d.example.com/', { sslContextService }),
    ]);
    await cluster.putTestData('test');
    await cluster.assertOutput(PATIENT);
    expect(a.requests.map(({ method, url }) => `${method} ${url}`)).toEqual(['POST http://a.example.com/orders?id=1']);
  });
});

onEach(
  (target) => {
    const call = async (prepare: (cluster) => Promise<object>) => {
      await using cluster = target.cluster(new SingleFileOutputValidator('secure'));
      await cluster.deployFlow(ask('https://api.example.com/', await prepare(cluster)));
      await cluster.putTestData('test');
      await cluster.assertOutput(PATIENT);
    };
    const stub = (cluster, tls) => cluster.stub('api.example.com', 443, () => 'secure', { tls }).then(() => ({}));
    const UNTRUSTED = /unable to (verify the first|get local issuer|find valid) certificat/;

    test('a flow with no SSL Context Service trusts an HTTPS stub, in one test after another', async () => {
      for (let round = 0; round < 2; round++)
        await expect(call((cluster) => stub(cluster, true))).resolves.toBeUndefined();
    });

    test('it does not trust a stub that was given a certificate', async () => {
      const prepare = async (cluster) => stub(cluster, await cluster.certificate('api.example.com'));
      expect(await failureOf(call(prepare))).toMatch(UNTRUSTED);
    });

    test("a flow's own trust store still decides", async () => {
      const prepare = async (cluster) => {
        await stub(cluster, true);
        const { files } = await cluster.certificate('other', { authority: createAuthority() });
        return { sslContextService: SSLContextService({ caCert: files.caCert }) };
      };
      expect(await failureOf(call(prepare))).toMatch(UNTRUSTED);
    });
  },
  ['local', 'embedded', 'nifi'],
);

onEach(
  (target) => {
    test('a processor that cannot get its token at its start is refused with the root cause', async () => {
      await using cluster = target.cluster();
      await cluster.stub('login.example.com', 443, () => {}, { tls: await cluster.certificate('login.example.com') });
      const requestOauth2AccessTokenProvider = StandardOauth2AccessTokenProvider({
        authorizationServerUrl: 'https://login.example.com/',
        grantType: 'client_credentials',
        clientId: 'nifi',
        clientSecret: 'hidden',
      });
      const refusal = await failureOf(cluster.deployFlow(ask('http://api/', { requestOauth2AccessTokenProvider })));
      expect(refusal).toMatch(/token request failed, caused by .*unable to find valid certification path/);
    });
  },
  ['nifi'],
);

onEach(
  (target) => {
    test('a flow reaches an outside address only when the test allows it, and only in that test', async () => {
      let calls = 0;
      const outside = createServer((_, response) => response.end(`call ${++calls}`));
      await once(outside.listen(0, '127.0.0.1'), 'listening');
      await using _closing = outside;
      const { port } = outside.address() as AddressInfo;
      const flow = ask(`http://partner.test:${port}/`);
      {
        await using cluster = target.cluster(new SingleFileOutputValidator('call 1'));
        await cluster.allowOutside('127.0.0.1', port, { name: 'partner.test' });
        await cluster.putTestData('test');
        await cluster.deployFlow(flow);
        await cluster.assertOutput(PATIENT);
      }
      await using cluster = target.cluster(new NoOutputValidator());
      await cluster.putTestData('test');
      await cluster.deployFlow(flow);
      expect(await failureOf(cluster.assertOutput(PATIENT))).toMatch(/Unknown hosts: .*partner\.test/);
      expect(calls).toBe(1);
    });

    test('a TCP stub gets the socket', async () => {
      await using cluster = target.cluster(new SingleFileOutputValidator('raw'));
      await cluster.stubTcp('legacy', 9000, async (socket) => {
        await once(socket, 'data');
        socket.end('HTTP/1.1 200 OK\r\nContent-Length: 3\r\nConnection: close\r\n\r\nraw');
      });
      await cluster.putTestData('test');
      await cluster.deployFlow(ask('http://legacy:9000/'));
      await cluster.assertOutput(PATIENT);
    });

    test('a call to a closed port or an unknown name says so', async () => {
      await using cluster = target.cluster();
      await cluster.deployFlow(source, { name: 'receiver' });
      expect(await failureOf(cluster.fetch('http://receiver:8081/'))).toMatch(
        /Could not connect to receiver:8081: .*ECONNREFUSED/,
      );
      expect(await failureOf(cluster.connect('reciever', 8081))).toContain('Did you mean "receiver"?');
    });
  },
  ['local', 'embedded'],
);

describe('stubs', () => {
  test('a handler that throws fails the check, even where the flow copes', async () => {
    await using cluster = new LocalTestCluster(new NoOutputValidator());
    await cluster.stub('api', 80, ({ text }) => expect(text).toBe('other'));
    await cluster.putTestData('test');
    await cluster.deployFlow(source.to(InvokeHTTP('http://api/orders', { method: 'POST' }).terminate('Retry')));
    expect(await failureOf(cluster.assertOutput(PATIENT))).toContain('The stub api:80 threw on POST /orders');
  });

  test('an answer keeps its status and headers, for every request', async () => {
    await using cluster = new LocalTestCluster();
    const answer = new Response('busy', { status: 503, headers: { 'Retry-After': '1' } });
    await cluster.stub('api', 80, () => answer);
    for (const response of [await cluster.fetch('http://api/'), await cluster.fetch('http://api/')]) {
      expect([response.status, response.headers.get('retry-after'), await response.text()]).toEqual([503, '1', 'busy']);
    }
  });

  test('a name or an address cannot be taken twice', async () => {
    await using cluster = new LocalTestCluster();
    await cluster.deployFlow(source, { name: 'edge' });
    await cluster.stub('api', 80);
    await cluster.stub('api', 81);
    expect(await failureOf(cluster.stub('API', 80))).toContain('already serves api:80');
    expect(await failureOf(cluster.stub('edge', 80))).toContain('already has a host named "edge"');
    expect(await failureOf(cluster.allowOutside('127.0.0.1', 80))).toContain('Give it a host name');
  });
});

describe('eventually', () => {
  test('retries until the assertion holds, and gives its value', async () => {
    await using cluster = new LocalTestCluster();
    let attempts = 0;
    const result = await cluster.eventually(() => {
      expect(++attempts).toBeGreaterThan(3);
      return 'done';
    }, PATIENT);
    expect(result).toBe('done');
  });

  test('fails with the last message, and takes false for a failure', async () => {
    await using cluster = new LocalTestCluster();
    expect(await failureOf(cluster.eventually(() => expect(5).toBe(6), BRIEF))).toMatch(/Expected: 6\s+Received: 5/);
    expect(await failureOf(cluster.eventually(() => false, { timeoutMs: 0 }))).toContain('it returned false');
  });

  test('fails on lost data, although the assertion holds', async () => {
    await using cluster = new LocalTestCluster();
    for (const content of ['one', 'two']) await cluster.putTestData(content);
    await cluster.deployFlow(source.to(UpdateAttribute({ filename: 'same' })).to(PutFile('/tmp/output')));
    expect(await failureOf(cluster.eventually(() => true, PATIENT))).toContain(
      '1 FlowFile lost on "failure" of PutFile',
    );
  });

  test('ends on a death, although the assertion hangs', async () => {
    await using cluster = new LocalTestCluster();
    const edge = await cluster.deployFlow(source, { name: 'edge' });
    const waiting = cluster.eventually(() => edge.kill().then(() => new Promise(() => {})), { timeoutMs: 600_000 });
    expect(await failureOf(waiting)).toContain('"edge" exited with code 137');
  });
});
