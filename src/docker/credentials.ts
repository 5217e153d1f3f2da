import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { messageOf } from '../common/errors';
import { readAuthConfig, readConfig } from './config';
import { isHub, splitName } from './mirror';
import type { Progress } from './types';

export interface Credentials {
  readonly serveraddress: string;
  readonly username?: string;
  readonly password?: string;
  readonly identitytoken?: string;
}

/** The key under which `docker login` files Docker Hub. */
const HUB = 'https://index.docker.io/v1/';

/** The login for the image's registry. A broken credential helper is only reported, as the image may be public. */
export async function credentialsFor(
  image: string,
  progress: Progress,
  env: NodeJS.ProcessEnv = process.env,
): Promise<Credentials | undefined> {
  const serveraddress = splitName(image).registry ?? HUB;
  for (const read of [readAuthConfig, readConfig]) {
    const { auths = {}, credHelpers = {}, credsStore } = read(env);
    const helper = forServer(credHelpers, serveraddress) ?? credsStore;
    if (helper) return askHelper(`docker-credential-${helper}`, serveraddress, progress, env);

    const entry = forServer(auths, serveraddress);
    if (!entry) continue;
    const pair = /^([^:]*):(.*)$/s.exec(Buffer.from(entry.auth ?? '', 'base64').toString());
    const [, username = entry.username, password = entry.password] = pair ?? [];
    return { serveraddress, username, password, identitytoken: entry.identitytoken };
  }
  return undefined;
}

function forServer<T>(byServer: Readonly<Record<string, T>>, serveraddress: string): T | undefined {
  return Object.entries(byServer).find(([server]) => hostOf(server) === hostOf(serveraddress))?.[1];
}

/** Undefined for Docker Hub, which goes by several names. */
function hostOf(server: string): string | undefined {
  const host = server.replace(/^https?:\/\/|\/.*$/g, '');
  return isHub(host) ? undefined : host;
}

async function askHelper(
  program: string,
  serveraddress: string,
  progress: Progress,
  env: NodeJS.ProcessEnv,
): Promise<Credentials | undefined> {
  try {
    const answer = promisify(execFile)(program, ['get'], { env, timeout: 60_000, windowsHide: true });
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
