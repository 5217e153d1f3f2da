import { isEmptiedFolder, possibleTraces } from '../../catalog/containment';
import { outletsOf } from '../../catalog/resolve';
import { withDeadline } from '../../common/deadline';
import { messageOf, TestkitError } from '../../common/errors';
import { Turns } from '../../common/turns';
import { isRemotePort } from '../../flow/graph';
import { invalidFlow } from '../../flow/problems';
import type { FlowFileData, LogLine, Outlet, ProvenanceEvent, Snapshot, TlsIdentity } from '../../flow/runtime';
import type { ContainerEngine, EngineContainer } from '../driver';
import type { EngineSpec, LoadedFlow, LoadRequest } from '../engine';
import { MinifiClient, IDLE_CONFIG } from './client';
import { shownConfig } from './export';
import type { TlsFiles } from './instrument';
import { agentLog } from './log';
import { AgentIds } from './editable-flow';
import { RunningFlow } from './running-flow';
import { translateFlow, type TranslatedFlow } from './translate/flow';
import type { DerivedFile } from './translate/translator';
import { Vocabulary } from './translate/vocabulary';
import { adviceFirst } from '../../common/advice';

/** An agent that takes longer to stop a flow has a processor that hangs, and is retired. */
const UNLOAD_TIMEOUT_MS = 15_000;
/** The log of an agent that is dead or paused is given as it stands. */
const LOG_LAG_MS = 1000;

/** Apache MiNiFi C++ in a container. It takes one flow after another. */
export class MinifiCppEngine implements ContainerEngine {
  readonly #spec: EngineSpec;
  readonly #vocabulary: Vocabulary;
  #agent: MinifiClient;
  #flow: TranslatedFlow | undefined;
  #running: RunningFlow | undefined;
  /** A swap, a count and the emptying of a tap must not overlap. */
  #turns = new Turns();
  #tls: TlsIdentity | undefined;
  #wasRestarted = false;

  private constructor(agent: MinifiClient, vocabulary: Vocabulary, spec: EngineSpec) {
    this.#agent = agent;
    this.#vocabulary = vocabulary;
    this.#spec = spec;
    this.#tls = spec.tls;
    agent.log.onRecord((record) => this.#running?.observer.hear(record));
  }

  static async attach(container: EngineContainer, spec: EngineSpec): Promise<MinifiCppEngine> {
    const agent = await MinifiClient.attach(container);
    const vocabulary = new Vocabulary(await agent.manifest());
    if (!(await agent.reportsStatus())) {
      throw new TestkitError(
        'UNSUPPORTED',
        `MiNiFi C++ ${vocabulary.agent.manifest.version} does not report what its processors do. Use 0.99.2 or later.`,
      );
    }
    return new MinifiCppEngine(agent, vocabulary, spec);
  }

  async load({ graph, attachments }: LoadRequest): Promise<LoadedFlow> {
    const nar = attachments.find(({ kind }) => kind === 'nar');
    if (nar)
      throw invalidFlow([{ component: nar.name, explanation: `MiNiFi C++ runs no Java. ${adviceFirst('useNifi')}` }]);
    const hasBatch = graph.components.some((node) => isRemotePort(node) && node.batch);
    const abilities = { readsBatch: hasBatch && (await this.#agent.readsBatch()) };
    const { resolved } = (this.#flow = translateFlow(graph, this.#vocabulary, this.#agent.folder, abilities));
    const components = resolved.graph.components.map((node) =>
      node.kind === 'funnel' ? { ...node, discards: true } : node,
    );
    return { graph: { ...resolved.graph, components }, outlets: outletsOf(resolved), publicPortIds: {} };
  }

  start(targetIds: Readonly<Record<string, string>>): Promise<void> {
    return this.#turns.take(async () => {
      const flow = this.#flow!;
      await Promise.all(flow.files.map((file) => this.#derive(file)));
      const copyFolder = `${this.#agent.folder}/copies`;
      const tls = this.#tls && (await this.#write(this.#tls));
      this.#running = new RunningFlow(this.#agent, {
        flow,
        catalog: this.#vocabulary.agent,
        ids: new AgentIds(),
        copyFolder,
        targetIds,
        tls,
      });
      await this.#running.start();
    });
  }

  snapshot(): Promise<Snapshot> {
    return this.#turns.take(() => this.#running!.snapshot());
  }

  send(componentId: string, flowFiles: readonly FlowFileData[]): Promise<void> {
    return this.#turns.take(() => this.#running!.send(componentId, flowFiles));
  }

  stopSource(componentId: string): Promise<void> {
    return this.#turns.take(() => this.#running!.stopSource(componentId));
  }

  flowFiles(outlet: Outlet, offset: number): Promise<FlowFileData[]> {
    return this.#turns.take(() => this.#running!.flowFiles(outlet, offset));
  }

  async logs(): Promise<LogLine[]> {
    const running = this.#running;
    if (!running) return [];
    await withDeadline(running.observer.reading(), LOG_LAG_MS, '').catch(() => {});
    return running.logs();
  }

  async provenance(): Promise<ProvenanceEvent[]> {
    throw new TestkitError(
      'UNSUPPORTED',
      "MiNiFi C++ has no way to query its provenance. Use engine: 'nifi' or 'embedded'.",
    );
  }

  async config(): Promise<string> {
    return shownConfig(this.#flow!);
  }

  /** A durable agent is not reused, since stopping its flow takes longer than booting a new agent. */
  async unload(): Promise<string[]> {
    const [flow, running] = [this.#flow, this.#running];
    if (running && this.#spec.durable) return ['it is durable'];
    if (running && this.#wasRestarted) return ['it was restarted'];
    const traces = running ? possibleTraces(flow!.resolved.graph) : [];
    if (traces.length > 0) return traces;
    if (running) await this.#turns.take(() => this.#agent.swap(IDLE_CONFIG, UNLOAD_TIMEOUT_MS));
    await this.#agent.container.shared.remove(this.#agent.folder);
    this.#flow = this.#running = undefined;
    const left = [...(running?.observer.writtenFolders ?? [])].find(
      (folder) => !isEmptiedFolder(folder, flow!.resolved.graph),
    );
    return left === undefined ? [] : [`the flow wrote to ${left}`];
  }

  /** The agent has saved the flow, and boots into it. */
  async resume(container: EngineContainer): Promise<void> {
    this.#wasRestarted = true;
    this.#turns = new Turns();
    this.#running?.restarting(this.#spec.durable ?? false);
    const log = agentLog(container.hostname);
    log.onRecord((record) => this.#running?.observer.hear(record));
    this.#agent = await MinifiClient.attach(container, log);
    if (this.#running) this.#running.observer.agent = this.#agent;
  }

  async rekey(tls: TlsIdentity): Promise<void> {
    this.#tls = tls;
  }

  async #write(tls: TlsIdentity): Promise<TlsFiles> {
    const write = async (name: keyof TlsIdentity): Promise<string> => {
      const path = `${this.#agent.folder}/${name}.pem`;
      await this.#agent.container.shared.write(path, Buffer.from(tls[name]));
      return path;
    };
    return { cert: await write('cert'), key: await write('key'), ca: await write('ca') };
  }

  async #derive({ path, component, parts }: DerivedFile): Promise<void> {
    const { container } = this.#agent;
    const read = async (file: string): Promise<string> => {
      if (file.startsWith('/tmp/')) return Buffer.from(await container.shared.read(file)).toString();
      const { exitCode, stdout, stderr } = await container.exec(['cat', '--', file]);
      if (exitCode !== 0) throw new TestkitError('BAD_ARGUMENT', stderr.trim());
      return stdout;
    };
    const textOf = async (part: DerivedFile['parts'][number]): Promise<string> =>
      'text' in part
        ? part.text
        : read(part.path).catch((error: unknown) => {
            throw invalidFlow([
              {
                component,
                subject: 'SSL Context Service',
                input: part.path,
                explanation: `cannot be read: ${messageOf(error)}`,
              },
            ]);
          });
    await container.shared.write(path, Buffer.from((await Promise.all(parts.map(textOf))).join('\n')));
  }
}
