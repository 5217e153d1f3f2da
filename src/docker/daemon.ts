import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { TestkitError, messageOf } from '../common/errors';
import { configFolder, readConfig, readJson } from './config';
import type { DaemonAddress } from './types';

/** A dockerode client. Only its connection settings are used. */
export interface DockerClient {
  /** Where dockerode keeps those settings. */
  readonly modem: object;
}

interface Tls {
  readonly folder: string;
  readonly verify: boolean;
}

const TLS_FILES = ['ca', 'cert', 'key'];
const CLIENT_OPTIONS =
  'socketPath host port protocol pathPrefix version headers ca cert key username password sshOptions'.split(' ');

/** Finds the daemon as the `docker` command does, without contacting it. */
export function findDaemon(client?: DockerClient, env: NodeJS.ProcessEnv = process.env): DaemonAddress {
  if (client) return addressOfClient(client, env);
  if (env.DOCKER_HOST) {
    const verify = Boolean(env.DOCKER_TLS_VERIFY);
    const tls = verify || env.DOCKER_TLS ? { folder: env.DOCKER_CERT_PATH || configFolder(env), verify } : undefined;
    const address = parseAddress(env.DOCKER_HOST, 'DOCKER_HOST', tls);
    const { options } = address;
    if (env.DOCKER_CERT_PATH && verify && options.host && !TLS_FILES.some((name) => options[name])) {
      throw new TestkitError(
        'NO_DAEMON',
        `DOCKER_CERT_PATH is ${env.DOCKER_CERT_PATH}, which has no ca.pem, cert.pem or key.pem. With Docker in ` +
          'Docker, share that folder with the daemon: on GitLab, add "/certs/client" to the runner\'s volumes.',
      );
    }
    return address;
  }
  const context = env.DOCKER_CONTEXT || readConfig(env).currentContext;
  return context && context !== 'default' ? addressOfContext(context, env) : defaultAddress(env);
}

function defaultAddress(env: NodeJS.ProcessEnv): DaemonAddress {
  if (process.platform === 'win32') return parseAddress('npipe:////./pipe/docker_engine', 'the default pipe');
  const standard = '/var/run/docker.sock';
  const runtime = env.XDG_RUNTIME_DIR || `/run/user/${process.getuid?.()}`;
  const sockets = [
    standard,
    join(runtime, 'docker.sock'),
    join(homedir(), '.docker/run/docker.sock'),
    join(runtime, 'podman/podman.sock'),
    '/run/podman/podman.sock',
  ];
  return parseAddress(`unix://${sockets.find((path) => existsSync(path)) ?? standard}`, 'the default socket');
}

function addressOfContext(name: string, env: NodeJS.ProcessEnv): DaemonAddress {
  const source = `the Docker context "${name}"`;
  const id = createHash('sha256').update(name).digest('hex');
  const store = join(configFolder(env), 'contexts');
  const meta = readJson<{ Endpoints?: { docker?: { Host?: string; SkipTLSVerify?: boolean } } }>(
    join(store, 'meta', id, 'meta.json'),
  );
  const endpoint = meta?.Endpoints?.docker;
  if (!endpoint?.Host) {
    throw new TestkitError(
      'NO_DAEMON',
      `Cannot find ${source} in ${store}. Choose one that \`docker context ls\` lists, or set DOCKER_HOST.`,
    );
  }
  const folder = join(store, 'tls', id, 'docker');
  const usesTls = existsSync(folder) || endpoint.SkipTLSVerify;
  return parseAddress(endpoint.Host, source, usesTls ? { folder, verify: !endpoint.SkipTLSVerify } : undefined);
}

function parseAddress(text: string, source: string, tls?: Tls): DaemonAddress {
  const url = text.includes('://') ? text.trim() : `tcp://${text.trim()}`;
  const socketPath = /^(?:unix|npipe):\/\/(.+)$/.exec(url)?.[1];
  if (socketPath) return { url, source, options: { socketPath } };

  const parts = URL.canParse(url) ? new URL(url) : undefined;
  const host = parts?.hostname.replace(/^\[|\]$/g, '');
  if (parts && host && !parts.password) {
    if (parts.protocol === 'ssh:') return { url, source, options: {}, tunnel: sshCommand(parts, host) };
    if (parts.protocol === 'tcp:') {
      const port = parts.port || (tls ? 2376 : 2375);
      const options: Record<string, unknown> = { host, port, ...(tls && tlsOptions(tls, source)) };
      // Each file is optional, so one that is missing is named only if the connection fails.
      const missing = TLS_FILES.filter((name) => tls && !options[name]).map((name) => `${name}.pem`);
      const lack = missing.length > 0 ? `, with no ${missing.join(' or ')} in ${tls?.folder}` : '';
      return { url, source: source + lack, options };
    }
  }
  throw new TestkitError(
    'NO_DAEMON',
    `The daemon's address in ${source} is not usable: "${text.replace(/:[^:/]*@/, ':***@')}". ` +
      'Write it as unix:///path/to/docker.sock, tcp://host:port or ssh://user@host.',
  );
}

/** The user's own `ssh` knows their keys, known hosts and jump hosts. */
function sshCommand({ username, port, pathname }: URL, host: string): [string, ...string[]] {
  const socket = decodeURIComponent(pathname).replaceAll("'", String.raw`'\''`);
  const login = [...(username ? ['-l', decodeURIComponent(username)] : []), ...(port ? ['-p', port] : [])];
  const command = `docker ${socket.length > 1 ? `--host 'unix://${socket}' ` : ''}system dial-stdio`;
  return [
    'ssh',
    '-T',
    '-oBatchMode=yes',
    '-oConnectTimeout=30',
    '-oServerAliveInterval=5',
    ...login,
    '--',
    host,
    command,
  ];
}

function tlsOptions({ folder, verify }: Tls, source: string): Record<string, unknown> {
  const options: Record<string, unknown> = { protocol: 'https', rejectUnauthorized: verify };
  for (const name of TLS_FILES) {
    const path = join(folder, `${name}.pem`);
    try {
      if (existsSync(path)) options[name] = readFileSync(path, 'utf8');
    } catch (cause) {
      throw new TestkitError('NO_DAEMON', `Cannot read the TLS files for ${source}: ${messageOf(cause)}`, { cause });
    }
  }
  return options;
}

function addressOfClient(client: DockerClient, env: NodeJS.ProcessEnv): DaemonAddress {
  const source = 'the dockerode client';
  const modem = client.modem as Record<string, unknown> | undefined;
  if (!modem?.host && !modem?.socketPath) {
    throw new TestkitError('BAD_ARGUMENT', 'The Docker client must be made with `new Docker(...)` from dockerode.');
  }
  if (modem.agent) {
    throw new TestkitError(
      'UNSUPPORTED',
      'The dockerode client has its own `agent`, which cannot be handed to the process that owns the containers. ' +
        'Give it `socketPath`, or `host` and `port`, or set DOCKER_HOST.',
    );
  }
  // A client made with no options looks for the default socket when it first connects.
  if (typeof modem.socketPath === 'function') return defaultAddress(env);
  const options = Object.fromEntries(CLIENT_OPTIONS.map((name) => [name, plain(modem[name])]));
  const { socketPath, protocol, host, port } = options as Record<string, string | undefined>;
  const url = host ? `${protocol}://${host}${port ? `:${port}` : ''}` : `unix://${socketPath}`;
  return { url, source, options };
}

/** Keys and certificates come as buffers of PEM text. */
function plain(value: unknown): unknown {
  if (Buffer.isBuffer(value)) return value.toString();
  if (Array.isArray(value)) return value.map(plain);
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, plain(item)]));
}
