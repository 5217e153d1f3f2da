import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { duplexPair } from 'node:stream';
import { createServer } from 'node:tls';
import { createAuthority } from './authority';
import { secureClient } from './sockets';

function handshake(server, client, host) {
  const [near, far] = duplexPair();
  const listener = createServer({ ...server, requestCert: true });
  listener.emit('connection', far);
  return { accepted: once(listener, 'secureConnection'), connected: secureClient(near, host, client) };
}

test('certificates of one authority make a mutual handshake, under each of their names', async () => {
  const authority = createAuthority();
  const server = authority.issue(['nifi', 'nifi.example.com', '10.1.2.3']);
  for (const host of ['nifi', 'nifi.example.com', '10.1.2.3']) {
    const { accepted, connected } = handshake(server, authority.issue(['edge']), host);
    const [[socket], client] = await Promise.all([accepted, connected]);
    expect(socket.getPeerCertificate().subject.CN).toBe('edge');
    client.destroy();
  }
});

test('another name and another authority are refused', async () => {
  const authority = createAuthority();
  const server = authority.issue(['nifi']);
  await expect(handshake(server, authority.issue(['edge']), 'other').connected).rejects.toThrow(/altnames/);
  await expect(handshake(server, createAuthority().issue(['edge']), 'nifi').connected).rejects.toThrow(/certificate/);
});

test('only the authority may sign', () => {
  const { cert, ca } = createAuthority().issue(['nifi']);
  expect([new X509Certificate(ca).ca, new X509Certificate(cert).ca]).toEqual([true, false]);
});

test.each([[[]], [['two words']], [['']]])('the names %j are refused', (names) => {
  expect(() => createAuthority().issue(names)).toThrow(expect.objectContaining({ code: 'BAD_ARGUMENT' }));
});
