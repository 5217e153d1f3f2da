import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { TestkitError } from '../common/errors';
import { seeManual } from '../common/manual';
import { epochMs } from '../common/real-time';
import { allow, type Api } from './api';
import { credentialsFor } from './credentials';
import { pullName } from './mirror';
import type { Progress } from './types';

interface ProgressRecord {
  readonly id?: string;
  readonly status?: string;
  readonly error?: string;
  readonly errorDetail?: { readonly message?: string };
  readonly progressDetail?: { readonly current?: number; readonly total?: number };
}

const REPORT_INTERVAL_MS = 3_000;
const STALL_MS = 300_000;

/** What to try after a failed pull, by the daemon's words. The first match counts. */
const PULL_ADVICE: readonly (readonly [RegExp, string])[] = [
  [
    /toomanyrequests|too many requests|rate limit/i,
    'The registry limits how often you may pull. Run `docker login`, or set NIFI_TESTKIT_IMAGE_MIRROR to a mirror.',
  ],
  [
    /no matching manifest|no match for platform|no image found in (manifest list|image index)/i,
    "The image has no build for the daemon's architecture. Choose another, or fetch it with " +
      '`docker pull --platform linux/amd64` if the daemon can emulate that.',
  ],
  [
    /dial tcp|no such host|timeout|x509|proxyconnect/i,
    'The daemon cannot reach the registry. Set NIFI_TESTKIT_IMAGE_MIRROR to one that it can reach, or bring the ' +
      'image to the daemon with `docker load`.',
  ],
  [
    /(?:)/,
    'Check its name and tag, run `docker login` if it is private, or bring it to the daemon with `docker load`.',
  ],
];

/** The name under which the daemon has an image: its own, or the one that a pull from the mirror gave it. */
export async function localName(api: Api, image: string): Promise<string | undefined> {
  for (const name of new Set([image, pullName(image)])) if (await hasImage(api, name)) return name;
  return undefined;
}

export async function hasImage(api: Api, image: string): Promise<boolean> {
  return (await imageId(api, image)) !== undefined;
}

export async function imageId(api: Api, image: string): Promise<string | undefined> {
  // The name becomes part of a URL.
  if (!/^[a-z0-9][\w.:/@-]*$/i.test(image) || image.includes('..')) {
    throw new TestkitError('NO_IMAGE', `${JSON.stringify(image)} is not an image name, such as "apache/nifi:2.3.0".`);
  }
  const details = api.client.getImage(image).inspect().catch(allow(400, 404));
  return (await api.call(`look for the image "${image}"`, details))?.Id;
}

/** Gives the name under which the daemon then has the image. */
export async function pullImage(api: Api, wanted: string, progress: Progress): Promise<string> {
  const image = pullName(wanted);
  const authconfig = await credentialsFor(image, progress);
  progress(`Pulling ${image}`);
  const layers = new Map<string | undefined, { current: number; total: number }>();
  let reportedAt = 0;
  const report = ({ id, status, progressDetail: { current, total } = {} }: ProgressRecord): void => {
    const layer = layers.get(id);
    if (status === 'Downloading' && current && total) layers.set(id, { current, total });
    else if (layer) layer.current = layer.total;
    if (layers.size === 0 || epochMs() - reportedAt < REPORT_INTERVAL_MS) return;
    reportedAt = epochMs();
    const megabytes = (key: 'current' | 'total'): number =>
      Math.ceil([...layers.values()].reduce((sum, sizes) => sum + sizes[key], 0) / 1e6);
    progress(`Pulling ${image}: ${megabytes('current')} of ${megabytes('total')} MB`);
  };
  const what = `pull the image "${image}"`;
  await follow(api, what, api.client.pull(image, { authconfig }), report).catch((cause: unknown) => {
    if (!(cause instanceof TestkitError) || cause.code === 'NO_DAEMON') throw cause;
    const [, advice] = PULL_ADVICE.find(([words]) => words.test(cause.message.replace(what, '')))!;
    const origin = image === wanted ? '' : `\nNIFI_TESTKIT_IMAGE_MIRROR gives "${wanted}" that name.`;
    throw new TestkitError('NO_IMAGE', `${cause.message}${origin}\n${advice}\n${seeManual('noImage')}`, { cause });
  });
  progress(`Pulled ${image}`);
  return image;
}

/** Reads a stream of progress records to its end. The daemon reports a failure as one of them, under status 200. */
export async function follow(
  api: Api,
  what: string,
  request: Promise<NodeJS.ReadableStream>,
  onRecord?: (record: ProgressRecord) => void,
): Promise<void> {
  const input = (await api.call(what, request, STALL_MS)) as Readable;
  const lines = createInterface({ input })[Symbol.asyncIterator]();
  try {
    for (;;) {
      const line = await api.call(what, lines.next(), STALL_MS);
      if (line.done) return;
      const record = JSON.parse(line.value || '{}') as ProgressRecord;
      const failure = record.errorDetail?.message ?? record.error;
      if (failure) throw new TestkitError('NO_IMAGE', `Could not ${what}. Docker said: ${failure}`);
      onRecord?.(record);
    }
  } finally {
    input.destroy();
  }
}
