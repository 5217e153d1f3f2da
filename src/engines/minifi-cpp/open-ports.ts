import { codeOf } from '../../common/errors';
import { poll } from '../../common/poll';
import type { FlowGraph } from '../../flow/graph';
import type { FlowProblem } from '../../flow/problems';
import type { EngineContainer } from '../driver';
import { listeningPorts, PORT_PROPERTY } from './translate/listeners';

const OPEN_TIMEOUT_MS = 5000;
/** How the kernel's tables spell the state of a socket that waits for clients. */
const WAITING = { tcp: '0A', udp: '07' };

/**
 * Waits until every listener has its port, and gives those that never get it. Except for ListenHTTP, the agent's
 * listeners open theirs on another thread, and log neither success nor failure.
 */
export async function unopenedPorts(container: EngineContainer, graph: FlowGraph): Promise<FlowProblem[]> {
  let closed = listeningPorts(graph).filter(({ type }) => type !== 'ListenHTTP');
  if (closed.length === 0) return [];
  const areOpen = async (): Promise<boolean> => {
    const { stdout } = await container.exec(['sh', '-c', 'grep -H : /proc/net/tcp* /proc/net/udp*']);
    closed = closed.filter(({ protocol, port }) => {
      const address = String.raw`\w+:${port.toString(16).padStart(4, '0')}`;
      return !new RegExp(String.raw`^/proc/net/${protocol}6?: *\d+: ${address} \S+ ${WAITING[protocol]} `, 'im').test(
        stdout,
      );
    });
    return closed.length === 0;
  };
  await poll(areOpen, OPEN_TIMEOUT_MS, () => 'A port stayed closed.').catch((error: unknown) => {
    if (codeOf(error) !== 'TIMEOUT') throw error;
  });
  return closed.map(({ component, port }) => ({
    component,
    subject: PORT_PROPERTY,
    input: `${port}`,
    explanation: 'the agent did not open this port. It needs IPv6 sockets, and the right to use the port',
  }));
}
