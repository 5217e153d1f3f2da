import { TestkitError } from '../common/errors';

export function isHub(host: string): boolean {
  return /^((index|registry-1)\.)?docker\.io$/.test(host);
}

/** An image name's registry, which is undefined for Docker Hub, and the rest of the name. */
export function splitName(image: string): { readonly registry: string | undefined; readonly path: string } {
  const [, host, path = image] = /^([^/]*[.:][^/]*|localhost)\/(.*)$/.exec(image) ?? [];
  return { registry: host === undefined || isHub(host) ? undefined : host, path };
}

/** The name to pull an image by: its name on `NIFI_TESTKIT_IMAGE_MIRROR` if that is set, or else its own. */
export function pullName(image: string, env: NodeJS.ProcessEnv = process.env): string {
  const mirror = env.NIFI_TESTKIT_IMAGE_MIRROR?.trim().replace(/^https?:\/\/|\/+$/g, '');
  if (!mirror) return image;
  const mirrorRegistry = splitName(`${mirror}/`).registry;
  if (mirrorRegistry === undefined || !/^[\w.-]+(:\d+)?(\/[a-z0-9][a-z0-9._-]*)*$/.test(mirror)) {
    throw new TestkitError(
      'BAD_ARGUMENT',
      'NIFI_TESTKIT_IMAGE_MIRROR must be a registry with an optional path, such as "mirror.example.com/hub". ' +
        'Give its login to `docker login`.',
    );
  }
  const { registry, path } = splitName(image);
  if (registry === mirrorRegistry) return image;
  // A repository's path cannot hold the colon of a port.
  if (registry !== undefined) return `${mirror}/${registry.toLowerCase().replace(':', '-')}/${path}`;
  return `${mirror}/${path.includes('/') ? '' : 'library/'}${path}`;
}
