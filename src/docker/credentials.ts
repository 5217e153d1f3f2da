import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { messageOf } from '../common/errors';
import { readConfig } from './config';
import type { Progress } from './types';

interface Credentials {
  readonly serveraddress: string;
  readonly username?: string;
  readonly password?: string;
  readonly identitytoken?: string;
}

/** The key under which `docker login` files Docker Hub. */
const HUB = 'https://index.docker.io/v1/';

/** What `docker login` stored for the image's registry. A broken helper is reported, as the image may be public. */
export async function credentialsFor(
  image: string,
  progress: Progress,
  env: NodeJS.ProcessEnv = process.env,
): Promise<Credentials | undefined> {
  const serveraddress = registryOf(image);
  const { auths = {}, credHelpers = {}, credsStore } = readConfig(env);
  const helper = credHelpers[serveraddress] ?? credsStore;
  if (helper) return askHelper(`docker-credential-${helper}`, serveraddress, progress, env);

  const entry = Object.entries(auths).find(([server]) => hostOf(server) === hostOf(serveraddress))?.[1];
  if (!entry) return undefined;
  const [username, ...rest] = Buffer.from(entry.auth ?? '', 'base64')
    .toString()
    .split(':');
  return { serveraddress, username, password: rest.join(':'), identitytoken: entry.identitytoken };
}

function registryOf(image: string): string {
  const host = /^([^/]*[.:][^/]*|localhost)\//.exec(image)?.[1];
  return host === undefined || /^(index\.)?docker\.io$/.test(host) ? HUB : host;
}

function hostOf(server: string): string {
  return server.replace(/^https?:\/\/|\/.*$/g, '');
}

async function askHelper(
  program: string,
  serveraddress: string,
  progress: Progress,
  env: NodeJS.ProcessEnv,
): Promise<Credentials | undefined> {
  try {
    const answer = promisify(execFile)(program, ['get'], { env, timeout: 60_000 });
    answer.child.stdin?.on('error', () => {}).end(serveraddress);
    const { Username, Secret } = JSON.parse((await answer).stdout) as { Username: string; Secret: string };
    return Username === '<token>'
      ? { serveraddress, identitytoken: Secret }
      : { serveraddress, username: Username, password: Secret };
  } catch (error) {
    const { stdout } = error as { stdout?: string };
    if (stdout?.includes('credentials not found')) return undefined;
    const reason = stdout === undefined ? 'its answer is not JSON' : `${messageOf(error)} ${stdout}`.trim();
    progress(`Pulling without credentials, because ${program} failed: ${reason}`);
    return undefined;
  }
}
