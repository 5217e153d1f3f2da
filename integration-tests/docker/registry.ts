import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { gzipSync } from 'node:zlib';
import { archive } from '../../src/docker/archive';

const digestOf = (bytes) => `sha256:${createHash('sha256').update(bytes).digest('hex')}`;

/**
 * A registry on the loopback address, for the user `me:secret`. `private` and all names under `hub/` have one image,
 * whose root folder is `root`. `broken` has a bad layer, `limited` is rate-limited, and `foreign` is for a mainframe.
 */
export async function serveRegistry(root?: Buffer) {
  const tar = root ?? (await archive([{ path: '/noise', content: randomBytes(2_000_000) }]));
  const layer = gzipSync(tar, { level: 0 });
  const pulled = new Set();
  const architecture = process.arch.replace('x64', 'amd64');
  const rootfs = { type: 'layers', diff_ids: [digestOf(tar)] };
  const config = Buffer.from(
    JSON.stringify({ architecture, os: 'linux', config: { Env: ['PATH=/usr/local/bin:/usr/bin:/bin'] }, rootfs }),
  );
  const part = (type, bytes) => ({
    mediaType: `application/vnd.docker.${type}`,
    size: bytes.length,
    digest: digestOf(bytes),
  });
  const mediaType = 'application/vnd.docker.distribution.manifest.v2+json';
  const manifest = JSON.stringify({
    schemaVersion: 2,
    mediaType,
    config: part('container.image.v1+json', config),
    layers: [part('image.rootfs.diff.tar.gzip', layer)],
  });
  const listType = 'application/vnd.docker.distribution.manifest.list.v2+json';
  const platform = { os: 'linux', architecture: 's390x' };
  const manifests = [{ mediaType, size: manifest.length, digest: digestOf(manifest), platform }];
  const list = JSON.stringify({ schemaVersion: 2, mediaType: listType, manifests });

  const server = createServer(({ url, headers }, response) => {
    const send = (status, body, extra = {}) =>
      response.writeHead(status, { 'Content-Length': Buffer.byteLength(body), ...extra }).end(body);
    const [, name, kind, reference] =
      /^\/v2\/(private|broken|limited|foreign|hub\/.*)\/(manifests|blobs)\/(.*)/.exec(url) ?? [];
    if (name) pulled.add(name);
    if (headers.authorization !== `Basic ${btoa('me:secret')}`)
      send(401, '{}', { 'WWW-Authenticate': 'Basic realm="x"' });
    else if (url === '/v2/') send(200, '{}');
    else if (!name) send(404, JSON.stringify({ errors: [{ code: 'MANIFEST_UNKNOWN', message: 'manifest unknown' }] }));
    else if (name === 'limited')
      send(429, JSON.stringify({ errors: [{ code: 'TOOMANYREQUESTS', message: 'Slow down.' }] }), {
        'Content-Type': 'application/json',
      });
    else if (name === 'foreign') send(200, list, { 'Content-Type': listType, 'Docker-Content-Digest': digestOf(list) });
    else if (kind === 'manifests')
      send(200, manifest, { 'Content-Type': mediaType, 'Docker-Content-Digest': digestOf(manifest) });
    else if (reference === digestOf(config)) send(200, config);
    else send(200, name === 'broken' ? Buffer.alloc(layer.length) : layer);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return { host: `127.0.0.1:${server.address().port}`, pulled, close: () => server.close().closeAllConnections() };
}
