import { randomUUID } from 'node:crypto';
import { sharedPathOf } from '../../common/shared-paths';
import { simpleName, type FlowGraph, type ServiceNode } from '../../flow/graph';
import { withParameterValues } from '../../flow/parameters';
import { plainKey } from '../../tls/pem';
import type { EngineContainer } from '../driver';

const KEY_PROPERTY = 'Private Key Location';

/**
 * NiFi reads a private key only from the first line of a file, and people put the certificate there. A flow in the DSL
 * must run on every engine, so it gets a copy of the key alone. An exported flow meets what it would in production.
 */
export async function withPlainKeys(graph: FlowGraph, shared: EngineContainer['shared']): Promise<FlowGraph> {
  const convert = async (node: ServiceNode): Promise<ServiceNode> => {
    const location = withParameterValues(node.properties[KEY_PROPERTY] ?? '', graph, node.groupId);
    if (simpleName(node.type) !== 'PEMEncodedSSLContextProvider' || !location.startsWith('/')) return node;
    const key = await shared
      .read(sharedPathOf(location))
      .then((content) => plainKey(Buffer.from(content)))
      .catch(() => undefined);
    // NiFi's own validation says what is wrong with the file.
    if (key === undefined) return node;
    const copy = `/tmp/.keys/${randomUUID()}.pem`;
    await shared.write(copy, Buffer.from(key));
    return { ...node, properties: { ...node.properties, [KEY_PROPERTY]: copy } };
  };
  return graph.origin ? graph : { ...graph, services: await Promise.all(graph.services.map(convert)) };
}
