import type { Duplex } from 'node:stream';
import { DialingAgent } from '../common/http-agent';
import type { GroupFlow } from '../engines/nifi/entities';
import { Rest } from '../engines/nifi/rest';
import { SITE_TO_SITE_PORTS } from '../flow/site-to-site';
import { fromSocketHandle } from '../rpc/sockets';
import type { Sandbox } from '../sandbox/sandbox';
import { CanvasServer, type CanvasOptions } from './server';

/** A NiFi in a sandbox, reached by its web port as a user would reach it. */
export class CanvasNifi implements Disposable {
  readonly rest: Rest;
  readonly #dial: () => Promise<Duplex>;

  constructor(sandbox: Sandbox, name: string) {
    this.#dial = async () => fromSocketHandle(await sandbox.connect(name, SITE_TO_SITE_PORTS.http));
    const apiUrl = `http://localhost:${SITE_TO_SITE_PORTS.http}/nifi-api`;
    this.rest = new Rest({ agent: new DialingAgent(this.#dial), apiUrl });
  }

  /** What the canvas around the flow holds. */
  async top(): Promise<GroupFlow['processGroupFlow']['flow']> {
    return (await this.rest.get<GroupFlow>('/flow/process-groups/root?uiOnly=true')).processGroupFlow.flow;
  }

  serve(groupId: string, listeners: Pick<CanvasOptions, 'onNewAddress' | 'onEdit'>): Promise<CanvasServer> {
    return CanvasServer.start({ dial: this.#dial, firstPage: `/nifi/#/process-groups/${groupId}`, ...listeners });
  }

  [Symbol.dispose](): void {
    this.rest.endpoint.agent.destroy();
  }
}
