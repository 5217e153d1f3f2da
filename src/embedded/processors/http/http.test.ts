import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { gunzipSync, gzipSync } from 'node:zlib';
import { InvokeHTTP } from '../../../catalog/public';
import { TestRunner } from '../../public';

/** What the comparison with NiFi cannot show: the wire, and servers that misbehave. */

let server;
let url;
let seen;
async function serve(handle) {
  seen = [];
  server = createServer((request, response) => {
    void buffer(request).then((body) => {
      seen.push({ method: request.method, url: request.url, headers: request.headers, body });
      handle(request, response);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  url = `http://127.0.0.1:${server.address().port}`;
}
afterEach(() => {
  server.closeAllConnections();
  server.close();
});

test('sends the content, zipped, with headers from properties and attributes', async () => {
  await serve((_, response) => response.writeHead(200, { 'Content-Encoding': 'gzip' }).end(gzipSync('pong')));
  const options = { method: 'PUT', requestContentEncoding: 'GZIP', requestHeaderAttributesPattern: 'x-.*|uuid' };
  await using runner = new TestRunner(InvokeHTTP(url, { ...options, dynamicProperties: { 'X-Size': '${fileSize}' } }));
  await runner.enqueue('ping', { 'x-id': ' 7 ', 'mime.type': 'text/plain' }).run();

  expect(gunzipSync(seen[0].body).toString()).toBe('ping');
  expect(seen[0].headers).toMatchObject({ 'x-id': '7', 'x-size': '4', 'content-type': 'text/plain' });
  expect(seen[0].headers).not.toHaveProperty('uuid');
  expect(await runner.flowFiles('Response')).toMatchObject([{ text: 'pong' }]);
});

test.each([
  [302, 'GET', ''],
  [307, 'POST', 'ping'],
])('follows a %i', async (status, method, body) => {
  await serve((request, response) =>
    response.writeHead(request.url === '/' ? status : 200, { Location: '/next' }).end(),
  );
  await using runner = new TestRunner(InvokeHTTP(url, { method: 'POST' }));
  await runner.enqueue('ping').run();
  expect([seen[1].method, seen[1].body.toString()]).toEqual([method, body]);
  expect(await runner.flowFiles('Original')).toMatchObject([
    { attributes: { 'invokehttp.response.url': `${url}/next` } },
  ]);
});

test.each([
  ['never answers', () => {}, 'java.net.SocketTimeoutException'],
  ['stalls in the body', (_, response) => response.write('half'), 'java.net.SocketTimeoutException'],
  ['hangs up', (request) => request.socket.destroy(), 'java.io.IOException'],
  [
    'redirects for ever',
    (_, response) => response.writeHead(302, { Location: '/' }).end(),
    'java.net.ProtocolException',
  ],
])('a server that %s is a failure', async (name, handle, exception) => {
  await serve(handle);
  await using runner = new TestRunner(
    InvokeHTTP(url, { socketReadTimeout: exception.includes('Timeout') ? '50 ms' : '15 s' }),
  );
  await runner.enqueue().run();
  expect(await runner.flowFiles('Response')).toEqual([]);
  expect(await runner.flowFiles('Failure')).toMatchObject([
    { penalized: true, attributes: { 'invokehttp.java.exception.class': exception } },
  ]);
});

test('tries again on a kept connection that the server has dropped', async () => {
  await serve((request, response) => (seen.length === 2 ? request.socket.destroy() : response.end()));
  await using runner = new TestRunner(InvokeHTTP(url, { method: 'POST' }));
  await runner.enqueue('a').run();
  await new Promise(setImmediate);
  await runner.enqueue('b').run();
  expect(await runner.flowFiles('Original')).toHaveLength(2);
});

test('an attribute cannot add a header of its own', async () => {
  await serve((_, response) => response.end());
  await using runner = new TestRunner(InvokeHTTP(url, { dynamicProperties: { 'X-Name': '${name}' } }));
  await runner.enqueue('', { name: 'a\r\nX-Other: b' }).run();
  expect([seen, (await runner.flowFiles('Failure')).length]).toEqual([[], 1]);
});
