import { codeOf } from '../common/errors';
import { checksumMismatch, Code, expectCode, FINISHED, Refusal, type Response } from './codes';
import { HEADER, HttpApi, type HttpSite } from './http-api';
import { type Packet, PacketCodec } from './packets';
import type { Receiver, TransferSettings, Transport } from './transport';
import { protocolError, readerOf } from './wire';
import { clearInterval, setInterval } from '../common/real-time';

export class HttpTransport implements Transport {
  private readonly api: HttpApi;

  constructor(
    private readonly site: HttpSite,
    private readonly portId: string,
    private readonly settings: TransferSettings = {},
  ) {
    this.api = new HttpApi(site, settings);
  }

  send(packets: Iterable<Packet>): Promise<{ destinationFull: boolean }> {
    return this.transact('input-ports', async (path, codec) => {
      const response = await this.api.call('POST', `${path}/flow-files`, 'text/plain', codec.encode(packets));
      const checksum = await this.api.text(response);
      if (checksum !== codec.checksum) {
        await this.end(path, Code.BAD_CHECKSUM);
        throw checksumMismatch(codec.checksum, checksum);
      }
      const { code } = expectCode(await this.end(path, Code.CONFIRM_TRANSACTION), ...FINISHED);
      return { destinationFull: code === Code.TRANSACTION_FINISHED_BUT_DESTINATION_FULL };
    });
  }

  receive(receiver: Receiver): Promise<boolean> {
    return this.transact('output-ports', async (path, codec) => {
      try {
        if ((await this.download(path, codec, receiver)) === 0) return false;
      } catch (error) {
        // Otherwise the peer would hold the FlowFiles back until the transaction expires.
        await this.end(path, Code.CANCEL_TRANSACTION).catch(() => {});
        throw error;
      }
      try {
        expectCode(await this.end(path, Code.CONFIRM_TRANSACTION, codec.checksum), Code.CONFIRM_TRANSACTION);
      } catch (error) {
        // The peer drops its copy before it answers. With no answer, a duplicate is better than a loss.
        if (!(error instanceof Refusal) && codeOf(error) !== 'ECONNREFUSED') receiver.commit();
        throw error;
      }
      receiver.commit();
      return true;
    });
  }

  close(): void {
    this.site.agent.destroy();
  }

  private async transact<T>(ports: string, work: (path: string, codec: PacketCodec) => Promise<T>): Promise<T> {
    const transactions = `/data-transfer/${ports}/${encodeURIComponent(this.portId)}/transactions`;
    const created = await this.api.call('POST', transactions, 'application/json');
    await this.api.text(created);
    const id = created.headers.location?.split('/').pop();
    if (id === undefined) throw protocolError(`${this.site.apiUrl} opened a transaction but did not say where it is`);
    const path = `${transactions}/${id}`;
    const extend = (): void => void this.api.json('PUT', path).catch(() => {});
    const keepAlive = setInterval(extend, (Number(created.headers[HEADER.ttl]) || 30) * 500);
    try {
      return await work(path, new PacketCodec(this.settings.compressed ?? false));
    } finally {
      clearInterval(keepAlive);
    }
  }

  /** Returns how many packets came. */
  private async download(path: string, codec: PacketCodec, { accept }: Receiver): Promise<number> {
    const response = await this.api.call('GET', `${path}/flow-files`, 'application/octet-stream');
    if (response.statusCode !== 202) return this.api.text(response).then(() => 0);
    return codec.decodeAll(readerOf(response, this.api.timeoutMs), accept).catch((error: unknown) => {
      response.destroy();
      throw error;
    });
  }

  private async end(path: string, code: number, checksum?: string): Promise<Response> {
    const query = `?responseCode=${code}${checksum === undefined ? '' : `&checksum=${checksum}`}`;
    const result = await this.api.json<{ responseCode: number; message?: string }>('DELETE', path + query);
    return { code: result.responseCode, message: result.message };
  }
}
