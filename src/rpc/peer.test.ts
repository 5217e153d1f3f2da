import { duplexPair, PassThrough } from 'node:stream';
import fc from 'fast-check';
import { TestkitError } from '../common/errors';
import { FrameWriter, readFrames } from './frames';
import { byReference, Peer } from './peer';

function connect(root) {
  const [near, far] = duplexPair();
  new Peer(far, 'the caller', root);
  const peer = new Peer(near, 'the callee');
  return { peer, remote: peer.root<any>() };
}

test('frames come out whole however the bytes are cut', () => {
  const cases = fc.tuple(fc.array(fc.uint8Array({ maxLength: 40 })), fc.integer({ min: 1, max: 30 }));
  const survives = ([bodies, size]) => {
    const written = [];
    const writer = new FrameWriter({ write: (frame) => written.push(frame) } as never);
    for (const body of bodies) writer.write(body);
    writer.flush();
    expect(written.length).toBeLessThan(3);
    const [wire, stream, read] = [Buffer.concat(written), new PassThrough(), []];
    readFrames(stream, (body) => read.push([...body]));
    for (let at = 0; at < wire.length; at += size) stream.emit('data', wire.subarray(at, at + size));
    expect(read).toEqual(bodies.map((body) => [...body]));
  };
  fc.assert(fc.property(cases, survives), { seed: 3, numRuns: 200 });
});

test('arguments, bytes and undefined arrive as they were', async () => {
  const { remote } = connect({ echo: async (first = 'default', ...rest) => [first, ...rest] });
  const [first, second, bytes] = await remote.echo(undefined, null, new Uint8Array([0, 255]));
  expect([first, second, [...bytes]]).toEqual(['default', null, [0, 255]]);
});

test('attributes arrive with every code unit, however long', async () => {
  const { remote } = connect({ echo: async (flowFile) => flowFile });
  const texts = ['\ufeff', '\ud83d', '\ude00', '\0', '\u2028'].flatMap((unit) => [unit, unit + 'a'.repeat(300)]);
  const entries = [...texts.map((text) => [text, text]), ['__proto__', 'a']];
  const { attributes } = await remote.echo({ attributes: Object.fromEntries(entries), content: new Uint8Array(1) });
  expect(Object.entries(attributes)).toEqual(entries);
});

test('a handle works through a process in the middle, in both directions', async () => {
  const { remote: far } = connect({
    greeter: async () => byReference({ greet: async (listener) => listener.hear('hello') }),
  });
  const { remote: middle } = connect({ greeter: () => far.greeter() });
  expect(await (await middle.greeter()).greet(byReference({ hear: async (word) => word.length }))).toBe(5);
});

test('an error keeps its code, details and cause', async () => {
  const { remote } = connect({
    fail: () => Promise.reject(new TestkitError('INVALID_FLOW', 'no', { details: [1], cause: new Error('why') })),
  });
  await expect(remote.fail()).rejects.toMatchObject({
    code: 'INVALID_FLOW',
    message: 'no',
    details: [1],
    cause: { message: 'why' },
  });
});

test('closing fails the calls under way, and later ones', async () => {
  const { peer, remote } = connect({ hang: () => new Promise(() => {}) });
  const hanging = remote.hang();
  peer.close();
  await expect(hanging).rejects.toThrow('The connection to the callee has closed.');
  await expect(remote.hang()).rejects.toMatchObject({ code: 'DISCONNECTED' });
});
