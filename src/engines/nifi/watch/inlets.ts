import { TestkitError } from '../../../common/errors';
import { Turns } from '../../../common/turns';
import { isRemotePort, type ComponentNode } from '../../../flow/graph';
import type { FlowFileData } from '../../../flow/runtime';
import { statelessGroupsOf } from '../../../flow/stateless';
import type { AgentChannel } from '../agent/channel';
import type { Entity } from '../entities';
import type { ImportedFlow } from '../imported-flow';
import { groupAround, inletIds, UNBOUNDED_QUEUE } from '../instrument';
import { CHUNK_BYTES } from './journal';

/** Puts FlowFiles into a running flow, through a queue of their own before the component. */
export class Inlets {
  readonly #flow: ImportedFlow;
  readonly #agent: AgentChannel;
  /** The agent has one session for sending. */
  readonly #turns = new Turns();
  /** The components that the test has sent to, by NiFi's id of the queue. */
  readonly targets = new Map<string, string>();

  constructor(flow: ImportedFlow, agent: AgentChannel) {
    this.#flow = flow;
    this.#agent = agent;
  }

  send(componentId: string, flowFiles: readonly FlowFileData[]): Promise<void> {
    return this.#turns.take(async () => {
      let steps = ['open', await this.#senderFor(componentId)];
      let size = 0;
      for (const [step, value] of stepsOf(flowFiles)) {
        steps.push(step, value);
        if ((size += value.length + 1) < CHUNK_BYTES) continue;
        await this.#agent.askWith('Send', steps);
        [steps, size] = [[], 0];
      }
      await this.#agent.askWith('Send', [...steps, 'commit', '']);
    });
  }

  /** NiFi's id of the component that the FlowFiles leave. Nothing can be connected to a public input port. */
  async #senderFor(componentId: string): Promise<string> {
    const flow = this.#flow;
    const target = flow.graph.components.find(({ id }) => id === componentId)!;
    if (target.kind === 'input-port' && target.public) return flow.nifiId(componentId);
    const { funnelId, connectionId } = inletIds(componentId);
    if (!flow.has(connectionId)) await this.#open(target);
    this.targets.set(flow.nifiId(connectionId), componentId);
    return flow.nifiId(funnelId);
  }

  async #open(target: ComponentNode): Promise<void> {
    const flow = this.#flow;
    if (statelessGroupsOf(flow.graph).has(target.groupId)) {
      throw new TestkitError(
        'UNSUPPORTED',
        `Nothing can be sent to "${target.name}": its stateless group has a source, which NiFi no longer runs once the group has input.`,
      );
    }
    const { funnelId, connectionId } = inletIds(target.id);
    const groupId = flow.nifiId(groupAround(target, 'input-port', flow.graph));
    const add = async (graphId: string, collection: string, component: object): Promise<void> => {
      const entity = { revision: { version: 0 }, component };
      flow.learn(
        graphId,
        (await flow.rest.call<Entity>('POST', `/process-groups/${groupId}/${collection}`, entity)).id,
      );
    };
    await add(funnelId, 'funnels', {});
    await add(connectionId, 'connections', {
      source: { id: flow.nifiId(funnelId), groupId, type: 'FUNNEL' },
      destination: {
        id: flow.nifiId(target.id),
        groupId: flow.nifiId(isRemotePort(target) ? target.remoteGroupId : target.groupId),
        type: target.kind.toUpperCase().replaceAll('-', '_'),
      },
      ...UNBOUNDED_QUEUE,
    });
  }
}

function* stepsOf(flowFiles: readonly FlowFileData[]): Generator<[step: string, value: string]> {
  for (const { attributes, content } of flowFiles) {
    yield ['create', new URLSearchParams(attributes).toString()];
    const bytes = Buffer.from(content.buffer, content.byteOffset, content.length);
    for (let at = 0; at < bytes.length; at += CHUNK_BYTES)
      yield ['write', bytes.toString('base64url', at, at + CHUNK_BYTES)];
  }
}
