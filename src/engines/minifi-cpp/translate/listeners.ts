import { isProcessor, simpleName, type FlowGraph, type ProcessorNode } from '../../../flow/graph';
import type { FlowProblem } from '../../../flow/problems';
import type { SourceStatus } from '../../../flow/runtime';
import { CONTROLLER_PORT } from '../controller';

export const PORT_PROPERTY = 'Listening Port';

/** A port that one of the agent's processors opens. */
export interface ListeningPort {
  readonly component: string;
  readonly type: string;
  readonly protocol: 'tcp' | 'udp';
  readonly port: number;
}

const DEFAULT_PORTS: Readonly<Record<string, number>> = { ListenHTTP: 80, ListenSyslog: 514 };

const ESCAPES: Readonly<Record<string, string>> = {
  0: '\0',
  a: '\x07',
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
  '\\': '\\',
};

/** The fixed ports of a flow in the agent's spelling. Port 0 asks for any free one. */
export function listeningPorts({ components }: Pick<FlowGraph, 'components'>): ListeningPort[] {
  return components.filter(isProcessor).flatMap(({ name, type: fullType, properties }): ListeningPort | [] => {
    const type = simpleName(fullType);
    const port = Number(properties[PORT_PROPERTY] ?? DEFAULT_PORTS[type]);
    const isUdp = type === 'ListenUDP' || (type === 'ListenSyslog' && properties['Protocol'] !== 'TCP');
    return type.startsWith('Listen') && port > 0
      ? { component: name, type, protocol: isUdp ? 'udp' : 'tcp', port }
      : [];
  });
}

/** How ListenTCP, or ListenSyslog over TCP, cuts what it reads into messages. */
export function framingOf(node: ProcessorNode): SourceStatus['framing'] {
  const [listening] = listeningPorts({ components: [node] });
  if (listening?.protocol !== 'tcp' || !/^Listen(TCP|Syslog)$/.test(listening.type)) return undefined;
  const written = node.properties['Message Delimiter'] || '\n';
  const delimiter = written.replace(/\\([0abfnrtv\\])/g, (_, letter: string) => ESCAPES[letter]!);
  return { port: listening.port, delimiter, hasTls: Boolean(node.properties['SSL Context Service']) };
}

/** Except for ListenHTTP, a listener whose port is taken starts, logs nothing, and hears nothing. */
export function portConflicts(graph: FlowGraph): FlowProblem[] {
  const holders = new Map([[`tcp ${CONTROLLER_PORT}`, "the agent's controller socket, which the cluster uses"]]);
  return listeningPorts(graph).flatMap(({ component, protocol, port }): FlowProblem | [] => {
    const holder = holders.get(`${protocol} ${port}`);
    if (holder) return { component, subject: PORT_PROPERTY, input: `${port}`, explanation: `is taken by ${holder}` };
    holders.set(`${protocol} ${port}`, `"${component}"`);
    return [];
  });
}
