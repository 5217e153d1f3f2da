import { createHash, randomUUID } from 'node:crypto';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { messageOf, TestkitError } from '../../common/errors';

/** PostgreSQL's JDBC driver, which is downloaded once for each user of a machine. */

export const DRIVER_VERSION = '42.7.5';
const NAME = `postgresql-${DRIVER_VERSION}.jar`;
const SHA256 = '69020b3bd20984543e817393f2e6c01a890ef2e37a77dd11d6d8508181d079ab';
const DOWNLOAD_TIMEOUT_MS = 60_000;

const drivers = new Map<string, Buffer>();

export function driverPath(env = process.env): string {
  return join(env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'nifi-testkit', NAME);
}

export async function jdbcDriver(env = process.env): Promise<Buffer> {
  const path = driverPath(env);
  if (drivers.has(path)) return drivers.get(path)!;
  const kept = await readFile(path).catch(() => undefined);
  const driver = kept && isIntact(kept) ? kept : await download(path, env);
  drivers.set(path, driver);
  return driver;
}

function isIntact(content: Buffer): boolean {
  return createHash('sha256').update(content).digest('hex') === SHA256;
}

async function download(path: string, env: NodeJS.ProcessEnv): Promise<Buffer> {
  const repository = env.NIFI_TESTKIT_MAVEN_REPOSITORY || 'https://repo.maven.apache.org/maven2';
  const url = `${repository.replace(/\/$/, '')}/org/postgresql/postgresql/${DRIVER_VERSION}/${NAME}`;
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS) });
    if (!response.ok) throw new Error(`the status was ${response.status}`);
    const content = Buffer.from(await response.arrayBuffer());
    if (!isIntact(content)) throw new Error('the file has another checksum');
    // A home folder that cannot be written to only costs the next run a download.
    await save(path, content).catch(() => {});
    return content;
  } catch (cause) {
    const reason = messageOf((cause as Error).cause ?? cause);
    const failure = `Could not download PostgreSQL's JDBC driver from ${url}: ${reason}.`.replaceAll(
      /\/\/[^/\s]*@/g,
      '//',
    );
    throw new TestkitError(
      'UNREACHABLE',
      `${failure} Set NIFI_TESTKIT_MAVEN_REPOSITORY to a mirror of Maven Central, save the file as ${path}, or give the option "driver" a jar of your own.`,
    );
  }
}

/** Other workers may read the file meanwhile. */
async function save(path: string, content: Buffer): Promise<void> {
  const staged = `${path}.${randomUUID()}`;
  await mkdir(dirname(path), { recursive: true });
  await writeFile(staged, content);
  await rename(staged, path);
}
