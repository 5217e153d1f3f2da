import { request, type Agent, type IncomingMessage } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { TestkitError } from '../../common/errors';

interface Endpoint {
  readonly agent: Agent;
  /** Ends in `/nifi-api`. */
  readonly apiUrl: string;
}

/** Tells the keeper's requests from those of a flow or a test, in NiFi's request log. */
export const USER_AGENT = 'nifi-testkit-keeper';
const TIMEOUT_MS = 120_000;

/** NiFi's REST API. A refusal becomes `ENGINE_FAILED`, with NiFi's own words and the status as its details. */
export class Rest {
  readonly endpoint: Endpoint;
  /** How many calls may have changed the flow. */
  edits = 0;

  constructor(endpoint: Endpoint) {
    this.endpoint = endpoint;
  }

  get<T>(path: string): Promise<T> {
    return this.call('GET', path);
  }

  async call<T>(method: string, path: string, body?: object): Promise<T> {
    const json = body && { body: Buffer.from(JSON.stringify(body)), headers: { 'content-type': 'application/json' } };
    return JSON.parse((await this.bytes(method, path, json?.body, json?.headers)).toString()) as T;
  }

  async bytes(
    method: string,
    path: string,
    body?: Uint8Array,
    headers: Readonly<Record<string, string>> = {},
  ): Promise<Buffer> {
    const { agent, apiUrl } = this.endpoint;
    if (method !== 'GET') this.edits++;
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const timer = setTimeout(() => {
        call.destroy(new TestkitError('TIMEOUT', `NiFi did not answer ${method} ${path} within ${TIMEOUT_MS} ms.`));
      }, TIMEOUT_MS);
      const call = request(
        apiUrl + path,
        { agent, method, headers: { 'user-agent': USER_AGENT, ...headers } },
        resolve,
      );
      call
        .on('error', reject)
        .on('close', () => clearTimeout(timer))
        .end(body);
    });
    const content = await buffer(response);
    const status = response.statusCode!;
    if (status < 300) return content;
    const message = `NiFi answered ${method} ${path} with ${status}: ${content.toString().trim()}`;
    throw new TestkitError('ENGINE_FAILED', message, { details: { status, answer: content.toString().trim() } });
  }
}

/** What NiFi said, if this error is a refusal with one of these statuses. */
export function refusal(error: unknown, ...statuses: readonly number[]): string | undefined {
  const details = (error as TestkitError).details as { status?: number; answer: string } | undefined;
  return statuses.includes(details?.status ?? 0) ? details!.answer : undefined;
}
