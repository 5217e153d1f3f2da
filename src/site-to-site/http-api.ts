import type { Agent, IncomingMessage } from 'node:http';
import { request } from '../common/http-agent';
import { text } from 'node:stream/consumers';
import { Refusal } from './codes';
import type { TransferSettings } from './transport';
import { type Chunks, DEFAULT_TIMEOUT_MS, inTime, protocolError, writeAll } from './wire';

export interface HttpSite {
  readonly agent: Agent;
  /** Such as `http://nifi:8080/nifi-api`. */
  readonly apiUrl: string;
}

export const HEADER = {
  version: 'x-nifi-site-to-site-protocol-version',
  ttl: 'x-nifi-site-to-site-server-transaction-ttl',
  compression: 'x-nifi-site-to-site-use-compression',
  expiration: 'x-nifi-site-to-site-request-expiration',
  batchCount: 'x-nifi-site-to-site-batch-count',
  batchSize: 'x-nifi-site-to-site-batch-size',
  batchDuration: 'x-nifi-site-to-site-batch-duration',
} as const;

/** Calls a site's REST API. Every request repeats the handshake, and an error status rejects. */
export class HttpApi {
  readonly timeoutMs: number;
  private readonly headers: Record<string, string>;

  constructor(
    private readonly site: HttpSite,
    { compressed, batch, timeoutMs = DEFAULT_TIMEOUT_MS }: TransferSettings,
  ) {
    this.timeoutMs = timeoutMs;
    const handshake = Object.entries({
      [HEADER.version]: 1,
      [HEADER.compression]: compressed,
      [HEADER.expiration]: timeoutMs,
      [HEADER.batchCount]: batch?.count,
      [HEADER.batchSize]: batch?.bytes,
      [HEADER.batchDuration]: batch?.durationMs,
    });
    this.headers = Object.fromEntries(handshake.flatMap(([name, value]) => (value ? [[name, String(value)]] : [])));
  }

  async call(method: string, path: string, accept: string, body?: Chunks): Promise<IncomingMessage> {
    const url = this.site.apiUrl + path;
    const headers = { ...this.headers, accept, ...(body && { 'content-type': 'application/octet-stream' }) };
    const outgoing = request(url, { method, headers, agent: this.site.agent });
    const answered = new Promise<IncomingMessage>((resolve, reject) =>
      outgoing.on('response', resolve).on('error', reject),
    );
    try {
      // A refusal may come before the whole body has gone.
      await Promise.race([answered, body && writeAll(outgoing, body, this.timeoutMs)]);
      outgoing.end();
      const response = await inTime(answered, this.timeoutMs);
      if ((response.statusCode ?? 0) < 300) return response;
      const reason = await this.text(response);
      const code = /"responseCode"\s*:\s*(\d+)/.exec(reason)?.[1];
      if (code !== undefined) throw new Refusal({ code: Number(code), message: `${method} ${url} gave ${reason}` });
      throw protocolError(`${method} ${url} gave status ${response.statusCode}: ${reason.slice(0, 500)}`);
    } catch (error) {
      outgoing.destroy();
      throw error;
    }
  }

  async json<T>(method: string, path: string): Promise<T> {
    return JSON.parse(await this.text(await this.call(method, path, 'application/json'))) as T;
  }

  text(response: IncomingMessage): Promise<string> {
    return inTime(text(response), this.timeoutMs);
  }
}
