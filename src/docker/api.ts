import { Agent as HttpAgent } from 'node:http';
import { Agent as HttpsAgent } from 'node:https';
import type { Duplex, Readable } from 'node:stream';
import type Dockerode from 'dockerode';
import { withDeadline } from '../common/deadline';
import { TestkitError, codeOf, messageOf } from '../common/errors';
import { seeManual } from '../common/manual';
import { TunnelAgent, dialProgram } from './tunnel';
import type { DaemonAddress } from './types';
import { advice } from '../common/advice';

/** Where Podman's own API is. */
export const LIBPOD = '/v4.0.0/libpod';

const CALL_TIMEOUT_MS = 120_000;

/** dockerode takes defaults from DOCKER_* variables, and throws on a missing TLS file even where it needs none. */
function withoutEnvironment<T>(create: () => T): T {
  const { env } = process;
  process.env = {};
  try {
    return create();
  } finally {
    process.env = env;
  }
}

/** The daemon's HTTP status, if it was the daemon that refused. */
export function statusOf(error: unknown): number | undefined {
  const { statusCode, cause } = error as { statusCode?: number; cause?: { statusCode?: number } };
  return statusCode ?? cause?.statusCode;
}

/** For `catch`: these statuses mean that the work was done already. */
export function allow(...statuses: number[]): (error: unknown) => undefined {
  return (error) => {
    if (!statuses.includes(statusOf(error) ?? 0)) throw error;
    return undefined;
  };
}

/** The daemon's own words, without dockerode's prefix. */
function reasonOf(error: unknown): string {
  return messageOf(error)
    .replace(/^\(HTTP code \d+\) .*? - /, '')
    .trim();
}

/** dockerode, with a deadline and a plain error for each call. */
export class Api {
  readonly client: Dockerode;

  constructor(readonly address: DaemonAddress) {
    const Client = require('dockerode') as typeof Dockerode;
    const { options, tunnel } = address;
    const agent = tunnel
      ? new TunnelAgent(() => dialProgram(tunnel))
      : options.protocol === 'https'
        ? new HttpsAgent({ keepAlive: true, rejectUnauthorized: options.rejectUnauthorized !== false })
        : new HttpAgent({ keepAlive: true });
    const settings = { pathPrefix: '/', ...(tunnel && { host: 'docker' }), agent, ...options };
    this.client = withoutEnvironment(() => new Client(settings));
  }

  /** `what` completes "Could not ...". */
  call<T>(what: string, work: Promise<T>, timeoutMs = CALL_TIMEOUT_MS): Promise<T> {
    return withDeadline(
      work.catch((error: unknown) => Promise.reject(this.explain(what, error))),
      timeoutMs,
      `Could not ${what}: the Docker daemon at ${this.address.url} gave no answer in ${timeoutMs / 1000} s.`,
    );
  }

  explain(what: string, cause: unknown): TestkitError {
    if (cause instanceof TestkitError) return cause;
    if (statusOf(cause) !== undefined) {
      return new TestkitError('ENGINE_FAILED', `Could not ${what}. Docker said: ${reasonOf(cause)}`, { cause });
    }
    const { url, source } = this.address;
    const remedy = ['EACCES', 'EPERM'].includes(codeOf(cause) ?? '')
      ? 'This user has no permission on its socket: join the group that owns it (usually "docker") and log in ' +
        'again, or set DOCKER_HOST to a rootless daemon.'
      : `Start Docker, set DOCKER_HOST to a daemon that runs, or ${advice('avoidDocker')}.`;
    return new TestkitError(
      'NO_DAEMON',
      `Could not ${what}: the Docker daemon at ${url} (from ${source}) cannot be reached ` +
        `(${messageOf(cause) || codeOf(cause)}). ${remedy}\n${seeManual('noDaemon')}`,
      { cause },
    );
  }

  /** On a new connection, as a daemon that is shutting down still answers on old ones. */
  async ping(what: string): Promise<void> {
    const { options } = this.address;
    const headers = { ...(options.headers as object | undefined), Connection: 'close' };
    await this.call(what, new Api({ ...this.address, options: { ...options, headers } }).client.ping());
  }

  /** A request whose answer is read as a stream. dockerode's own would never settle if the daemon died half-way. */
  post(path: string, body?: object, authconfig?: object): Promise<Readable> {
    return this.dial({ path, authconfig }, body);
  }

  /** A request that becomes a two-way stream. Its body has a length, or the daemon would take it for input. */
  upgrade(path: string, body?: object): Promise<Duplex> {
    return this.dial({ path, hijack: true }, body);
  }

  private dial<T>(request: { path: string; hijack?: boolean; authconfig?: object }, body?: object): Promise<T> {
    const [path, query] = request.path.split('?');
    const { modem } = this.client;
    const options = {
      ...request,
      file: Buffer.from(body ? JSON.stringify(body) : ''),
      path: `${path}?`,
      options: Object.fromEntries(new URLSearchParams(query)),
      method: 'POST',
      headers: { ...(this.address.options.headers as object | undefined), 'Content-Type': 'application/json' },
      isStream: true,
      statusCodes: { 200: true, 201: true, 204: true },
    };
    return new Promise((resolve, reject) =>
      modem.dial(options, (error, stream) => (error ? reject(error) : resolve(stream as T))),
    );
  }
}
