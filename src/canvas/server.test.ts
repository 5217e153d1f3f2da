import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { connect, type AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { CanvasServer } from './server';

const seen: any[] = [];
const printed: string[] = [];
const behind = createServer((asked, answer) => {
  seen.push({ url: asked.url, ...asked.headers });
  answer.end('behind');
});
let canvas: CanvasServer;
let origin: string;
let cookie: string;
let ticket: string;
let first: string;

async function ask(address: string, headers = {}, method = 'GET') {
  const { host, port, pathname, search } = new URL(address);
  const options = { host: '127.0.0.1', port, path: pathname + search, method, headers: { host, ...headers } };
  const [response] = await once(request(options).end(), 'response');
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

beforeAll(async () => {
  await once(behind.listen(0, '127.0.0.1'), 'listening');
  canvas = await CanvasServer.start({
    dial: async () => connect((behind.address() as AddressInfo).port, '127.0.0.1'),
    firstPage: '/nifi/#/first',
    onNewAddress: (address) => printed.push(address),
  });
  first = canvas.address;
  ticket = (await ask(first)).headers.location;
  origin = new URL(ticket).origin;
  const [given] = (await ask(ticket)).headers['set-cookie'];
  cookie = given.split(';')[0];
  if (!given.endsWith('; Path=/; HttpOnly; SameSite=Strict')) throw new Error(given);
});
beforeEach(() => void seen.splice(0));
afterAll(async () => {
  await canvas[Symbol.asyncDispose]();
  behind.close();
});

test("passes on the canvas's own requests, without the cookie and the headers of a proxy", async () => {
  const headers = { cookie, origin, 'sec-fetch-site': 'same-origin', 'x-proxyhost': 'elsewhere' };
  expect(await ask(`${origin}/nifi-api/flow?a=1`, headers, 'PUT')).toMatchObject({ status: 200, body: 'behind' });
  expect(seen).toEqual([expect.objectContaining({ url: '/nifi-api/flow?a=1', host: new URL(origin).host })]);
  expect(Object.keys(seen[0]).filter((name) => /cookie|proxy/.test(name))).toEqual([]);
  expect((await ask(`${origin}/`, { cookie })).headers.location).toBe('/nifi/#/first');
});

test.each([
  ['no cookie', () => ({})],
  ['a wrong cookie', () => ({ cookie: cookie.replace(/=.{4}/, '=zzzz') })],
  ['a rebound name', () => ({ cookie, host: `rebound.example:${new URL(origin).port}` })],
  ['localhost as the name', () => ({ cookie, host: `localhost:${new URL(origin).port}` })],
  ['the numeric address', () => ({ cookie, host: new URL(first).host })],
  ['another site', () => ({ cookie, origin: 'https://other.example' })],
  ['a hidden origin', () => ({ cookie, origin: 'null' })],
  ['another port of localhost', () => ({ cookie, origin: 'http://localhost:3000' })],
  ['another port of its own name', () => ({ cookie, origin: origin.replace(/\d+$/, '3000') })],
  ['an image on another port', () => ({ cookie, 'sec-fetch-site': 'same-site' })],
])('refuses a request with %s', async (_, headers) => {
  for (const method of ['GET', 'POST']) {
    const answer = await ask(`${origin}/nifi-api/flow`, headers(), method);
    expect(answer.status).toBe(403);
    expect(JSON.stringify(answer)).not.toContain(new URL(origin).hostname);
  }
  expect(seen).toEqual([]);
});

test('takes each secret once, and gives the next address to the owner alone', async () => {
  expect((await ask(ticket)).status).toBe(403);
  const again = await ask(first);
  expect(again.status).toBe(403);
  expect(printed).toEqual([canvas.address]);
  expect(JSON.stringify(again)).not.toContain(new URL(canvas.address).search);
  expect((await ask(printed[0]!)).status).toBe(303);
});
