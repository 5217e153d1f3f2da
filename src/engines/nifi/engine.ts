import { randomUUID } from 'node:crypto';
import { outletsOf } from '../../catalog/resolve';
import { sourcesOf } from '../../catalog/sources';
import type { Manifest } from '../../catalog/types';
import { withDeadline } from '../../common/deadline';
import { DialingAgent } from '../../common/http-agent';
import { extensionsOf, isPython } from '../../flow/extensions';
import type { FlowFileData, LogLine, Outlet, ProvenanceEvent, Snapshot, TlsIdentity } from '../../flow/runtime';
import { SITE_TO_SITE_PORTS } from '../../flow/site-to-site';
import { writeFlowDefinition } from '../../formats/flow-definition-writer';
import type { ContainerEngine, EngineContainer } from '../driver';
import type { EngineSpec, LoadedFlow, LoadRequest } from '../engine';
import { TestkitError } from '../../common/errors';
import type { Agenda, ClockSetting, Jump } from '../../flow/time';
import { AgentChannel } from './agent/channel';
import { FlowSlot } from './flow-slot';
import { InstalledTypes } from './installed-types';
import { isCustom, NIFI_GROUP, PHRASES } from './internals';
import type { Loaded } from './load';
import { awaitPhrase, NifiLog } from './log';
import { UploadedNars } from './nars';
import { withPlainKeys } from './pem-keys';
import { grantAll, grantPort } from './policies';
import { savedManifest } from './primer';
import { PythonProcessors } from './python/processors';
import { refusal, Rest } from './rest';
import { awaitSaved } from './restart';
import { RunningFlow } from './running-flow';
import { scheduledSources, withGroupSchedules } from './stateless';
import { setClock, setClockAtBoot } from './time/jvm-clock';
import { TimedFlow } from './time/timed-flow';
import { rekey, securedRest } from './tls';
import { Traces } from './traces/traces';
import { Journal } from './watch/journal';
import { Watcher } from './watch/watcher';

/** A NiFi that is paused or cut off must not hold up whoever wants its log. */
const ANSWER_MS = 3000;
/** NiFi opens its port early in its boot, so a busy machine needs most of the boot's deadline after that. */
const PORT_TO_BOOTED_MS = 240_000;

/** Apache NiFi in a container, driven over REST. It takes one flow after another. */
export class NifiEngine implements ContainerEngine {
  readonly keepsEvidence = true;
  readonly #log = new NifiLog();
  #container!: EngineContainer;
  #tls: TlsIdentity | undefined;
  #rest!: Rest;
  #agent!: AgentChannel;
  #types!: InstalledTypes;
  #slot!: FlowSlot;
  #flow:
    (Loaded & { readonly running: RunningFlow; readonly timed: TimedFlow; readonly request: LoadRequest }) | undefined;
  #watcher: Watcher | undefined;
  #wasStarted = false;
  #hasStarted = false;
  /** The changes to NiFi's NARs that the mark of `#traces` takes in. */
  #markedChanges = -1;
  #image = '';
  readonly #nars = new UploadedNars();
  #python!: PythonProcessors;
  #traces!: Traces;
  #hasAgent = true;
  #savedEdits = 0;

  /** Without the agent, as in priming, it takes no flow. */
  static async attach(container: EngineContainer, spec: EngineSpec, { hasAgent = true } = {}): Promise<NifiEngine> {
    const engine = new NifiEngine();
    engine.#tls = spec.tls;
    engine.#hasAgent = hasAgent;
    await engine.#connect(container);
    engine.#traces = new Traces(engine.#agent, Object.keys(spec.volumes ?? {}));
    engine.#slot = new FlowSlot(engine.#agent, engine.#log, () =>
      engine.#python.stopProcesses().then(() => engine.#traces.unblock()),
    );
    engine.#python = new PythonProcessors(container, engine.#agent, engine.#types, () => engine.#rest);
    engine.#image = spec.image ?? `NiFi ${engine.manifest.version}`;
    return engine;
  }

  get rest(): Rest {
    return this.#rest;
  }

  get manifest(): Manifest {
    return this.#types.catalog.manifest;
  }

  async load(request: LoadRequest): Promise<LoadedFlow> {
    this.#log.clear();
    const begin = (): Promise<Journal> => Journal.begin(this.#agent, this.#image);
    // What a kept flow logs as it goes is no evidence of this test.
    const early = this.#slot.imported ? undefined : await begin();
    await setClock(this.#agent, request.clock, this.#image);
    const nars = request.attachments.filter(({ kind }) => kind === 'nar');
    const hasOtherNars = !this.#nars.has(nars);
    if (hasOtherNars) {
      await this.#slot.remove();
      // Its parent may be any of the image's.
      await this.#types.loadAll();
      await this.#nars.replaceWith(this.#rest, nars);
      await this.#types.read();
    }
    await this.#python.install(
      request.attachments.filter(({ kind }) => kind === 'python'),
      hasOtherNars,
    );
    await this.#types.loadFor(this.#python.javaPartOf(request.graph));
    if (this.#markedChanges !== this.#types.changes) await this.#traces.mark(this.#rest);
    this.#markedChanges = this.#types.changes;
    const graph = await withPlainKeys(request.graph, this.#container.shared);
    await this.#slot.prepareFor(graph, this.#python.catalog);
    const journal = early ?? (await begin());
    const loaded = await this.#python.around(
      graph,
      () => this.#slot.load(this.#rest, graph, this.#python.catalog),
      () => this.logs(),
    );
    const { resolved, imported } = loaded;
    const publicPorts = resolved.graph.components.filter((node) => 'public' in node && node.public);
    for (const { id, kind } of this.#tls ? publicPorts : [])
      await grantPort(this.#rest, kind === 'input-port' ? 'input' : 'output', imported.nifiId(id));
    const sources = scheduledSources(sourcesOf(imported.graph, this.#python.catalog), imported.graph);
    this.#watcher = new Watcher(imported, resolved.graph, sources, journal);
    this.#flow = {
      ...loaded,
      request,
      running: new RunningFlow(imported, sources),
      timed: new TimedFlow(this.#agent, imported, this.#python.catalog),
    };
    return {
      graph: withGroupSchedules(resolved.graph, this.#python.catalog),
      outlets: outletsOf(resolved),
      nifiVersion: this.manifest.version,
      publicPortIds: Object.fromEntries(publicPorts.map(({ id }) => [id, imported.nifiId(id)])),
    };
  }

  async start(targetIds: Readonly<Record<string, string>>): Promise<void> {
    this.#wasStarted = true;
    const { running, resolved } = this.#flow!;
    await running
      .start(targetIds, this.#log, () => this.logs())
      .catch((error: unknown) => this.#python.explain(error, resolved.graph, () => this.logs()));
    this.#hasStarted = true;
    await this.#watcher!.verify();
  }

  snapshot(): Promise<Snapshot> {
    return this.#watcher!.snapshot();
  }

  send(componentId: string, flowFiles: readonly FlowFileData[]): Promise<void> {
    return this.#watcher!.inlets.send(componentId, flowFiles);
  }

  flowFiles(outlet: Outlet, offset: number): Promise<FlowFileData[]> {
    return this.#watcher!.flowFiles(outlet, offset);
  }

  /** Asks for an id that does not exist, which NiFi logs. Once that line is here, no earlier one is still on its way. */
  async logs(): Promise<LogLine[]> {
    const id = randomUUID();
    const logged = this.#log.next(({ message }) => message.includes(id) && PHRASES.unknownId.test(message));
    const answer = await withDeadline(this.#rest.get(`/processors/${id}`), ANSWER_MS, '').catch(
      (error: unknown) => error,
    );
    if (refusal(answer, 404) !== undefined) await awaitPhrase('unknownId', logged);
    const lines = this.#log.lines((id) => this.#slot.imported?.graphId(id));
    return lines.map((line) => ({ ...line, message: this.#python.withOrigins(line.message) }));
  }

  provenance(): Promise<ProvenanceEvent[]> {
    return this.#watcher!.provenance();
  }

  settle(limitMs: number): Promise<Agenda | undefined> {
    return this.#flow!.timed.settle(limitMs);
  }

  jump(jump: Jump): Promise<void> {
    return this.#flow!.timed.jump(jump);
  }

  queued(componentId: string): Promise<FlowFileData[]> {
    return this.#flow!.timed.queued(componentId);
  }

  runOnce(componentId: string): Promise<void> {
    return this.#flow!.timed.runOnce(componentId);
  }

  async config(): Promise<string> {
    return JSON.stringify(writeFlowDefinition(this.#flow!.resolved.graph), undefined, 2);
  }

  async unload(): Promise<string[]> {
    const { version } = this.manifest;
    const { imported, hasFailedImport } = this.#slot;
    if (hasFailedImport) return ['an import failed midway'];
    const bundles = imported ? extensionsOf(imported.graph).flatMap(({ bundle }) => bundle ?? []) : [];
    const hasPython = bundles.some((bundle) => isPython({ bundle }));
    const hasCustomCode = bundles.some((bundle) => isCustom(bundle, version) && !isPython({ bundle }));
    await this.#slot.vacate({
      wasStarted: this.#wasStarted,
      mayKeep: this.#hasStarted && !hasCustomCode && !hasPython,
    });
    await this.#python.endTest();
    this.#flow = this.#watcher = undefined;
    this.#wasStarted = this.#hasStarted = false;
    if (hasCustomCode) await this.#agent.ask('RenewNars', NIFI_GROUP, version);
    return this.#traces.sweep();
  }

  async rekey(tls: TlsIdentity): Promise<void> {
    this.#rest.endpoint.agent.destroy();
    this.#rest = await rekey(this.#container, this.#agent, tls);
    if (this.#slot.imported) this.#slot.imported.rest = this.#rest;
    this.#tls = tls;
  }

  async persist(): Promise<void> {
    const { imported } = this.#slot;
    if (imported && this.#savedEdits !== this.#rest.edits) await awaitSaved(imported, this.#container);
    this.#savedEdits = this.#rest.edits;
  }

  async resume(container: EngineContainer, clock?: ClockSetting): Promise<void> {
    this.#log.clear();
    await Promise.all([this.#awaitBoot(container), clock && setClockAtBoot(this.#agent, clock, this.#image)]);
    if (this.#wasStarted) await this.#flow?.running.resume();
  }

  async #awaitBoot(container: EngineContainer): Promise<void> {
    const logged = this.#log.next(({ message }) => PHRASES.booted.test(message) || PHRASES.bootFailed.test(message));
    container.onLine((line) => this.#log.hear(line));
    const isListening = (): Promise<boolean> =>
      container.connect(SITE_TO_SITE_PORTS[this.#tls ? 'https' : 'http']).then(
        (socket) => Boolean(socket.destroy()),
        () => false,
      );
    const { message } = await awaitPhrase('booted', logged, isListening, PORT_TO_BOOTED_MS);
    if (!PHRASES.booted.test(message)) throw new TestkitError('ENGINE_FAILED', `NiFi did not boot: ${message}`);
  }

  async #connect(container: EngineContainer): Promise<void> {
    const [manifest] = await Promise.all([savedManifest(container), this.#awaitBoot(container)]);
    const agent = new DialingAgent((_, port) => container.connect(port));
    const apiUrl = `http://${container.hostname}:${SITE_TO_SITE_PORTS.http}/nifi-api`;
    this.#container = container;
    this.#agent = new AgentChannel(container);
    this.#rest = this.#tls ? securedRest(container, this.#tls) : new Rest({ agent, apiUrl });
    if (this.#tls) await grantAll(this.#rest);
    this.#types = new InstalledTypes(this.#hasAgent ? this.#agent : undefined, () => this.#rest, manifest);
    await this.#types.loadLikely();
  }
}
