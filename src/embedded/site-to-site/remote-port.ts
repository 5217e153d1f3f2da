import type { Duplex } from 'node:stream';
import { messageOf, TestkitError } from '../../common/errors';
import { DialingAgent } from '../../common/http-agent';
import type { RemoteGroupNode, RemotePortNode } from '../../flow/graph';
import type { TlsIdentity } from '../../flow/runtime';
import { type SiteAddress, siteAddresses } from '../../flow/site-to-site';
import { parseDataSizeBytes, parseDurationMs } from '../../flow/units';
import { secureClient } from '../../tls/sockets';
import type { ProcessorDefinition } from '../api/definition';
import { refusal } from '../api/refusal';
import type { ProcessSession } from '../api/session';
import type { EngineHost } from '../host';
import { Code, Refusal } from '../../site-to-site/codes';
import { HttpApi } from '../../site-to-site/http-api';
import { HttpTransport } from '../../site-to-site/http-client';
import { RawTransport } from '../../site-to-site/raw-client';
import { packetsFrom, receiverInto } from './sessions';
import { batchLimits, type Peer, type TransferSettings, type Transport } from '../../site-to-site/transport';

export interface RemotePort {
  readonly node: RemotePortNode;
  readonly group: RemoteGroupNode;
  readonly targetId: string;
  readonly tls?: TlsIdentity;
}

interface Client {
  readonly transport: Transport;
  readonly peer: Peer;
}

interface SiteInfo {
  readonly controller: { readonly remoteSiteListeningPort?: number; readonly siteToSiteSecure?: boolean };
}

/** A remote port, as a processor whose one relationship is `''`. */
export function remotePort(port: RemotePort): ProcessorDefinition {
  const { node, group, targetId } = port;
  const sites = siteAddresses(group);
  const isSender = node.kind === 'remote-input-port';
  let client: Client | undefined;
  let failures = 0;
  let lastComplaint: string | undefined;

  /** False if the port should rest. */
  async function transfer(session: ProcessSession, host: EngineHost): Promise<boolean> {
    const first = isSender ? session.get() : undefined;
    if (isSender && !first) return true;
    const { transport, peer } = (client ??= await open(port, host, sites[failures % sites.length] as SiteAddress));
    if (!first) return transport.receive(receiverInto(session, peer, { 's2s.port.id': targetId }));
    return !(await transport.send(packetsFrom(session, first, peer, settingsOf(port).batch))).destinationFull;
  }

  return {
    name: node.kind,
    relationships: isSender ? {} : { '': 'What the port received' },
    input: isSender ? 'required' : 'forbidden',
    triggerSerially: true,
    onScheduled({ signal }) {
      if (group.settings?.proxyHost) throw refusal('site-to-site through a proxy');
      if (sites.length === 0) throw new TestkitError('INVALID_FLOW', `"${group.url}" is not an http or https URL`);
      signal.addEventListener('abort', () => client?.transport.close());
    },
    async onTrigger(context, session) {
      try {
        if (!(await transfer(session, context.host))) context.yield();
        lastComplaint = undefined;
      } catch (error) {
        session.rollback();
        context.yield();
        if (error instanceof Refusal && error.response.code === Code.PORTS_DESTINATION_FULL) return;
        client?.transport.close();
        client = undefined;
        failures++;
        const complaint = `Site-to-site with ${group.url} failed: ${messageOf(error)}`;
        if (complaint !== lastComplaint && !context.signal.aborted) context.log.error(complaint);
        lastComplaint = complaint;
      }
    },
    onStopped: () => client?.transport.close(),
  };
}

function settingsOf({ node: { compressed, batch }, group }: RemotePort): TransferSettings {
  return {
    compressed,
    batch: batchLimits(batch?.count, parseDataSizeBytes(batch?.size ?? ''), parseDurationMs(batch?.duration ?? '')),
    timeoutMs: parseDurationMs(group.timeout ?? ''),
  };
}

/** A deployment is one node, so the site itself is the only peer, and its peer list is not asked for. */
async function open(
  remote: RemotePort,
  machine: EngineHost,
  { host, port, secure, apiUrl }: SiteAddress,
): Promise<Client> {
  async function dial(to: number, isSecure = false): Promise<Duplex> {
    const socket = await machine.connect(host, to);
    return isSecure ? secureClient(socket, host, { ...remote.tls }) : socket;
  }
  const settings = settingsOf(remote);
  const site = { apiUrl, agent: new DialingAgent(() => dial(port, secure), secure ? 'https:' : 'http:') };
  if (remote.group.transport === 'HTTP') {
    return { transport: new HttpTransport(site, remote.targetId, settings), peer: { host, port, url: apiUrl } };
  }
  const { controller } = await new HttpApi(site, settings)
    .json<SiteInfo>('GET', '/site-to-site')
    .finally(() => site.agent.destroy());
  const { remoteSiteListeningPort: rawPort, siteToSiteSecure } = controller;
  if (!rawPort) throw new TestkitError('ENGINE_FAILED', 'The site has no port for the RAW transport');
  const url = `nifi://${host}:${rawPort}`;
  const transport = new RawTransport(() => dial(rawPort, siteToSiteSecure), url, remote.targetId, settings);
  return { transport, peer: { host, port: rawPort, url } };
}
