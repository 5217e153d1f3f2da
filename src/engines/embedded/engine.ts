import type { EngineHost } from '../../embedded/host';
import { unsupported } from '../../embedded/api/refusal';
import { FlowRuntime, type RuntimeOptions } from '../../embedded/runtime/flow-runtime';
import { bindFlow, type BoundFlow } from '../../embedded/runtime/bind';
import { Clock } from '../../embedded/runtime/clock';
import { compareVersions, nearestRelease } from '../../catalog/releases';
import { outletsOf } from '../../catalog/resolve';
import { messageOf, TestkitError } from '../../common/errors';
import { extensionsOf } from '../../flow/extensions';
import { invalidFlow } from '../../flow/problems';
import type { FlowFileData, LogLine, Outlet, ProvenanceEvent, Snapshot } from '../../flow/runtime';
import type { Agenda, Jump } from '../../flow/time';
import { writeFlowDefinition } from '../../formats/flow-definition-writer';
import type { Engine, EngineSpec, LoadedFlow, LoadRequest, TimedEngine } from '../engine';
import { adviceFirst } from '../../common/advice';

/** Throws if a deployment asks for what only a real engine has. */
export function checkSpec({ durable, properties = {}, version, image }: EngineSpec): void {
  const refused = [
    durable && 'durable queues',
    Object.keys(properties).length > 0 && 'engine properties',
    version !== undefined && compareVersions(version, nearestRelease(version)) !== 0 && `the version ${version}`,
    image !== undefined && 'a choice of image',
  ].find(Boolean);
  if (refused) throw new TestkitError('UNSUPPORTED', unsupported(refused));
}

/** Runs a flow on the runtime in `src/embedded`, behind the interface that all engines share. */
export class EmbeddedEngine implements Engine, TimedEngine {
  readonly #host: EngineHost;
  readonly #spec: EngineSpec;
  readonly #echo: RuntimeOptions['echo'];
  #loaded: { readonly flow: BoundFlow; readonly runtime: FlowRuntime } | undefined;

  constructor(host: EngineHost, spec: EngineSpec, echo?: RuntimeOptions['echo']) {
    const env = { ...host.env, ...spec.env };
    this.#host = spec.env ? (Object.create(host, { env: { value: env } }) as EngineHost) : host;
    this.#spec = spec;
    this.#echo = echo;
  }

  /** After a restart, `publicPortIds` are the ids from before it, which the flow's senders still use. */
  async load(
    { graph, attachments, nifiVersion, clock: setting }: LoadRequest,
    publicPortIds?: LoadedFlow['publicPortIds'],
  ): Promise<LoadedFlow> {
    const clock = new Clock(this.#host, setting);
    checkSpec(this.#spec);
    if (attachments.some(({ kind }) => kind === 'nar')) throw new TestkitError('UNSUPPORTED', unsupported('NARs'));
    if (graph.origin?.dialect === 'minifi-cpp') {
      throw new TestkitError('UNSUPPORTED', `This flow is written for MiNiFi C++. ${adviceFirst('useMinifi')}.`);
    }
    const flow = bindFlow(graph, this.#host, clock, nearestRelease(nifiVersion));
    if (flow.problems.length > 0) throw invalidFlow(flow.problems);
    const runtime = new FlowRuntime(flow, this.#host, { tls: this.#spec.tls, publicPortIds, echo: this.#echo });
    this.#loaded = { flow, runtime };
    return { graph: flow.graph, outlets: outletsOf(flow), publicPortIds: runtime.publicPortIds };
  }

  async start(targetIds: Readonly<Record<string, string>>): Promise<void> {
    const { runtime } = this.#current;
    await runtime.open(targetIds);
    runtime.run();
  }

  async snapshot(): Promise<Snapshot> {
    const { runtime } = this.#current;
    await runtime.catchUp();
    return runtime.snapshot();
  }

  async settle(limitMs: number): Promise<Agenda | undefined> {
    return this.#current.runtime.settle(limitMs);
  }

  async jump(jump: Jump): Promise<void> {
    this.#current.runtime.jump(jump);
  }

  async queued(componentId: string): Promise<FlowFileData[]> {
    return this.#current.runtime.queued(componentId);
  }

  async runOnce(componentId: string): Promise<void> {
    return this.#current.runtime.runOnce(componentId);
  }

  async send(componentId: string, flowFiles: readonly FlowFileData[]): Promise<void> {
    return this.#current.runtime.send(componentId, flowFiles);
  }

  async flowFiles(outlet: Outlet, offset: number): Promise<FlowFileData[]> {
    return this.#current.runtime.flowFiles(outlet, offset);
  }

  async logs(): Promise<LogLine[]> {
    return this.#loaded?.runtime.resources.logs.from() ?? [];
  }

  async provenance(): Promise<ProvenanceEvent[]> {
    return this.#current.runtime.provenance();
  }

  async config(): Promise<string> {
    return this.#loaded ? JSON.stringify(writeFlowDefinition(this.#loaded.flow.graph), null, 2) : '';
  }

  async unload(): Promise<string[]> {
    if (!this.#loaded) return [];
    const { flow, runtime } = this.#loaded;
    this.#loaded = undefined;
    try {
      await runtime.stop();
    } catch (error) {
      return [`its flow did not stop (${messageOf(error)})`];
    }
    return extensionsOf(flow.graph).flatMap(({ name, implementation }) =>
      implementation ? `"${name}" is written in TypeScript` : [],
    );
  }

  get #current(): { readonly runtime: FlowRuntime } {
    if (!this.#loaded) throw new TestkitError('DISPOSED', 'The embedded engine has no flow.');
    return this.#loaded;
  }
}
