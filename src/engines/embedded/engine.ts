import type { AgentHost } from '../../agent/host';
import { unsupported } from '../../agent/api/refusal';
import { Agent, type AgentOptions } from '../../agent/runtime/agent';
import { bindFlow, type BoundFlow } from '../../agent/runtime/bind';
import { nifiManifest } from '../../catalog/manifests';
import { outletsOf } from '../../catalog/resolve';
import { TestkitError } from '../../common/errors';
import { extensionsOf } from '../../flow/edit/usage';
import { invalidFlow } from '../../flow/problems';
import type { FlowFileData, LogLine, Outlet, ProvenanceEvent, Snapshot } from '../../flow/runtime';
import { writeFlowDefinition } from '../../formats/flow-definition-writer';
import type { Engine, EngineSpec, LoadedFlow, LoadRequest } from '../engine';

/** Throws if a deployment asks for what only a real engine has. */
export function checkSpec({ durable, properties = {}, version, image }: EngineSpec): void {
  const refused = [
    durable && 'durable queues',
    Object.keys(properties).length > 0 && 'engine properties',
    version !== undefined && version !== nifiManifest().version && `the version ${version}`,
    image !== undefined && 'a choice of image',
  ].find(Boolean);
  if (refused) throw new TestkitError('UNSUPPORTED', unsupported(refused));
}

/** The TypeScript agent behind the interface of an engine. */
export class EmbeddedEngine implements Engine {
  readonly #host: AgentHost;
  readonly #spec: EngineSpec;
  readonly #echo: AgentOptions['echo'];
  #loaded: { readonly flow: BoundFlow; readonly agent: Agent } | undefined;

  constructor(host: AgentHost, spec: EngineSpec, echo?: AgentOptions['echo']) {
    const env = { ...host.env, ...spec.env };
    this.#host = spec.env ? (Object.create(host, { env: { value: env } }) as AgentHost) : host;
    this.#spec = spec;
    this.#echo = echo;
  }

  /** `publicPortIds` are those of an earlier life, which its senders still know. */
  async load({ graph, attachments }: LoadRequest, publicPortIds?: LoadedFlow['publicPortIds']): Promise<LoadedFlow> {
    checkSpec(this.#spec);
    if (attachments.some(({ kind }) => kind === 'nar')) throw new TestkitError('UNSUPPORTED', unsupported('NARs'));
    if (graph.origin?.dialect === 'minifi-cpp') {
      throw new TestkitError('UNSUPPORTED', "This flow is written for MiNiFi C++. Run it with engine: 'minifi-cpp'.");
    }
    const flow = bindFlow(graph, this.#host);
    if (flow.problems.length > 0) throw invalidFlow(flow.problems);
    const agent = new Agent(flow, this.#host, { tls: this.#spec.tls, publicPortIds, echo: this.#echo });
    this.#loaded = { flow, agent };
    return { graph: flow.graph, outlets: outletsOf(flow), publicPortIds: agent.publicPortIds };
  }

  async start(targetIds: Readonly<Record<string, string>>): Promise<void> {
    const { agent } = this.#current;
    await agent.open(targetIds);
    agent.run();
  }

  async snapshot(): Promise<Snapshot> {
    const { agent } = this.#current;
    await agent.settle();
    return agent.snapshot();
  }

  async send(componentId: string, flowFiles: readonly FlowFileData[]): Promise<void> {
    return this.#current.agent.send(componentId, flowFiles);
  }

  async flowFiles(outlet: Outlet, offset: number): Promise<FlowFileData[]> {
    return this.#current.agent.flowFiles(outlet, offset);
  }

  async logs(): Promise<LogLine[]> {
    return this.#loaded?.agent.surroundings.logs.from() ?? [];
  }

  async provenance(): Promise<ProvenanceEvent[]> {
    return this.#current.agent.provenance();
  }

  async config(): Promise<string> {
    return this.#loaded ? JSON.stringify(writeFlowDefinition(this.#loaded.flow.graph), null, 2) : '';
  }

  async unload(): Promise<boolean> {
    if (!this.#loaded) return true;
    const { flow, agent } = this.#loaded;
    this.#loaded = undefined;
    try {
      await agent.stop();
    } catch {
      return false;
    }
    return !extensionsOf(flow.graph).some(({ implementation }) => implementation);
  }

  get #current(): { readonly agent: Agent } {
    if (!this.#loaded) throw new TestkitError('DISPOSED', 'The embedded engine has no flow.');
    return this.#loaded;
  }
}
