import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { TestkitError, codeOf, messageOf } from '../common/errors';

/** The parts of the `docker` command's config.json that matter here. */
export interface DockerConfig {
  readonly currentContext?: string;
  readonly credsStore?: string;
  readonly credHelpers?: Readonly<Record<string, string>>;
  readonly auths?: Readonly<
    Record<string, Partial<Record<'auth' | 'username' | 'password' | 'identitytoken', string>>>
  >;
}

export function configFolder(env: NodeJS.ProcessEnv): string {
  return env.DOCKER_CONFIG || join(homedir(), '.docker');
}

export function readConfig(env: NodeJS.ProcessEnv): DockerConfig {
  return readJson<DockerConfig>(join(configFolder(env), 'config.json')) ?? {};
}

/** The logins that CI services such as GitLab pass in DOCKER_AUTH_CONFIG, in the format of config.json. */
export function readAuthConfig(env: NodeJS.ProcessEnv): DockerConfig {
  try {
    return (JSON.parse(env.DOCKER_AUTH_CONFIG?.trim() || '{}') as DockerConfig | null) ?? {};
  } catch {
    throw new TestkitError('BAD_ARGUMENT', 'DOCKER_AUTH_CONFIG is not valid JSON. It takes the text of a config.json.');
  }
}

/** Nothing if the file is missing or empty. */
export function readJson<T>(path: string): T | undefined {
  try {
    const text = readFileSync(path, 'utf8').trim();
    return text ? (JSON.parse(text) as T) : undefined;
  } catch (cause) {
    if (codeOf(cause) === 'ENOENT') return undefined;
    // A parser's message quotes the text around the mistake, which may be a password.
    const reason = codeOf(cause) ? messageOf(cause) : 'it is not valid JSON';
    throw new TestkitError('NO_DAEMON', `Cannot read Docker's settings in ${path}: ${reason}. Mend or remove it.`);
  }
}
