import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { codeOf, messageOf, TestkitError } from '../common/errors';
import type { Api } from './api';
import { archive, type SpecialEntry } from './archive';
import { follow, hasImage, localName, pullImage } from './images';
import type { ContainerFile, Progress } from './types';

const OFFICIAL = `node:${parseInt(process.versions.node)}-slim`;
const REPOSITORY = 'nifi-testkit/node';
const HOST_TAG = `${process.versions.node}-${shortHash(pathInImage(process.execPath), process.arch)}`;
const HOST_IMAGE = `${REPOSITORY}:${HOST_TAG}`;

/** Before glibc 2.34, the resolver loads these by name, so `ldd` does not list them. */
const RESOLVER_LIBRARIES = ['libnss_dns.so.2', 'libnss_files.so.2', 'libresolv.so.2'];

export function shortHash(...parts: (string | Uint8Array)[]): string {
  return parts
    .reduce((hash, part) => hash.update(part), createHash('sha256'))
    .digest('hex')
    .slice(0, 12);
}

/** Containers have other mounts at /tmp and /dev, which would hide what the image has there. */
function pathInImage(path: string): string {
  return /^\/(tmp|dev)\//.test(path) ? `/opt/host${path}` : path;
}

export function isFromHost(image: string): boolean {
  return image === HOST_IMAGE;
}

/** An image with `node` and `sh`. Once one was made from the host, no later run waits on a registry. */
export async function nodeImage(api: Api, arch: string, progress: Progress, official = OFFICIAL): Promise<string> {
  const named = process.env.NIFI_TESTKIT_NODE_IMAGE?.trim();
  const present = await localName(api, named || official);
  if (present) return present;
  if (!named && (await hasImage(api, HOST_IMAGE))) return HOST_IMAGE;
  try {
    return await pullImage(api, named || official, progress);
  } catch (error) {
    const runsThere = process.platform === 'linux' && arch === process.arch.replace('x64', 'amd64');
    if (codeOf(error) !== 'NO_IMAGE') throw error;
    if (named || !runsThere) {
      const advice = 'NIFI_TESTKIT_NODE_IMAGE chooses this image. Any with Node 20 or later and `sh` will do.';
      throw new TestkitError('NO_IMAGE', `${messageOf(error)}\n${advice}`, { cause: error });
    }
    progress(`${official} cannot be pulled, so ${HOST_IMAGE} is made from this machine's Node`);
    return hostNodeImage(api);
  }
}

/** Makes the image from this machine's Node and its libraries, unless the daemon has it. */
export async function hostNodeImage(api: Api): Promise<string> {
  if (await hasImage(api, HOST_IMAGE)) return HOST_IMAGE;
  const programs = [process.execPath, '/bin/sh'];
  const libraries = (await Promise.all(programs.map(librariesOf))).flat();
  const moved = new Set(
    libraries.filter((path) => pathInImage(path) !== path).map((path) => dirname(pathInImage(path))),
  );
  const changes = [`ENV PATH=/usr/local/bin:/usr/bin:/bin LD_LIBRARY_PATH=${JSON.stringify([...moved].join(':'))}`];
  const tar = (await archive(await hostEntries(programs, libraries))) as unknown as NodeJS.ReadableStream;
  await follow(api, `import ${HOST_IMAGE}`, api.client.importImage(tar, { repo: REPOSITORY, tag: HOST_TAG, changes }));
  return HOST_IMAGE;
}

async function hostEntries(
  programs: readonly string[],
  libraries: readonly string[],
): Promise<(ContainerFile | SpecialEntry)[]> {
  const resolver = libraries.flatMap((path) => RESOLVER_LIBRARIES.map((name) => join(dirname(path), name)));
  const paths = [...new Set([...programs, ...libraries, ...resolver, '/etc/ld.so.cache'])].filter(existsSync);
  const node = '/usr/local/bin/node';
  return [
    { path: '/tmp', type: 'directory', mode: 0o1777 },
    { path: '/var/tmp', type: 'directory', mode: 0o1777 },
    { path: '/etc/passwd', content: 'root:x:0:0::/:/bin/sh\nnode:x:1000:1000::/tmp:/bin/sh\n' },
    { path: '/etc/group', content: 'root:x:0:\nnode:x:1000:\n' },
    { path: '/etc/nsswitch.conf', content: 'hosts: files dns\n' },
    // Node keeps its own path, as it may find libraries relative to it.
    ...(process.execPath === node
      ? []
      : [{ path: node, type: 'symlink' as const, linkname: pathInImage(process.execPath) }]),
    ...(await Promise.all(
      paths.map(async (path) => ({ path: pathInImage(path), content: await readFile(path), mode: 0o755 })),
    )),
  ];
}

async function librariesOf(program: string): Promise<string[]> {
  // `ldd` fails on a static program, which needs none.
  const { stdout } = await promisify(execFile)('ldd', [program]).catch(() => ({ stdout: '' }));
  return [...stdout.matchAll(/(\/.*) \(0x/g)].map(([, path = '']) => join(path.split(' => ').at(-1) ?? path));
}
