import { Catalog } from '../../../catalog/catalog';
import { fromNifiManifest } from '../../../catalog/read-manifest';
import type { ResolvedFlow } from '../../../catalog/resolve';
import type { ProcessorType } from '../../../catalog/types';
import { codeOf, type TestkitError } from '../../../common/errors';
import { isPython } from '../../../flow/extensions';
import { isProcessor, type ComponentNode, type FlowGraph } from '../../../flow/graph';
import { invalidFlow, type FlowProblem } from '../../../flow/problems';
import type { LogLine } from '../../../flow/runtime';
import type { EngineContainer } from '../../driver';
import type { Attachment } from '../../engine';
import type { AgentChannel } from '../agent/channel';
import type { InstalledTypes } from '../installed-types';
import type { Rest } from '../rest';
import { withPythonCause } from './failures';
import { PythonFiles, syntaxProblems, withOrigins, type Inspection } from './files';
import { SOURCE_INTERFACE } from './internals';

/** The Python processors of one NiFi. Their code and dependencies stay while each test brings the same; their processes never do. */
export class PythonProcessors {
  readonly #agent: AgentChannel;
  readonly #types: InstalledTypes;
  readonly #rest: () => Rest;
  readonly #files: PythonFiles;
  /** Undefined until NiFi has been asked. */
  #processors: readonly ProcessorType[] | undefined;
  #merged: { readonly base: Catalog; readonly catalog: Catalog } | undefined;
  #given: readonly Attachment[] = [];
  #inspection: Inspection | undefined;
  #isInUse = false;

  constructor(container: EngineContainer, agent: AgentChannel, types: InstalledTypes, rest: () => Rest) {
    this.#rest = rest;
    this.#agent = agent;
    this.#types = types;
    this.#files = new PythonFiles(container, agent);
  }

  /** All of NiFi's types, with the Python processors that it has now. */
  get catalog(): Catalog {
    const base = this.#types.catalog;
    if (!this.#processors) return base;
    if (this.#merged?.base === base) return this.#merged.catalog;
    const processors = [...base.manifest.processors.filter((type) => !isPython(type)), ...this.#processors];
    return (this.#merged = { base, catalog: new Catalog({ ...base.manifest, processors }) }).catalog;
  }

  /** The flow without its Python processors, which need no NAR. */
  javaPartOf(graph: FlowGraph): FlowGraph {
    const isJava = (node: ComponentNode): boolean =>
      !isProcessor(node) || !isPython(this.catalog.processor(node) ?? node);
    return { ...graph, components: graph.components.filter(isJava) };
  }

  /** Makes these files, with the image's own, the Python processors that NiFi has. Rejects for a syntax error. */
  async install(files: readonly Attachment[], hasOtherNars: boolean): Promise<void> {
    this.#given = files;
    // A NAR may hold Python processors too.
    const isUnread = this.#inspection ? hasOtherNars : this.#types.catalog.manifest.processors.some(isPython);
    if (isUnread || !this.#files.has(files)) {
      await this.#files.replaceWith(files);
      const [inspection, found] = await Promise.all([
        this.#files.inspect(),
        this.#agent.ask<[type: string, javaInterface: string][]>('FindPython'),
      ]);
      this.#inspection = inspection;
      await this.#read(new Set(found.filter(([, name]) => name === SOURCE_INTERFACE).map(([type]) => type)));
    }
    const problems = this.#inspection ? syntaxProblems(this.#inspection, files) : [];
    if (problems.length > 0) throw invalidFlow(problems, 'A Python file is not valid');
  }

  /** Runs the loading of a flow, and explains it if a Python processor does not load. */
  async around<Loaded extends { readonly resolved: ResolvedFlow }>(
    graph: FlowGraph,
    load: () => Promise<Loaded>,
    logs: () => Promise<LogLine[]>,
  ): Promise<Loaded> {
    const { catalog } = this;
    const types = graph.components
      .filter(isProcessor)
      .flatMap((node) => catalog.processor(node) ?? [])
      .filter(isPython);
    if (types.length === 0) return load();
    this.#isInUse = true;
    await this.#files.makeEnvironments(types.map(({ type, bundle }) => [type, bundle.version]));
    const loaded = await load().catch((error: unknown) => this.explain(error, graph, logs));
    await this.#files.noteEnvironments();
    this.#learnRelationships(loaded.resolved);
    return loaded;
  }

  /** Rejects with the error, which has the causes from NiFi's log if it is about Python processors. */
  async explain(error: unknown, graph: FlowGraph, logs: () => Promise<LogLine[]>): Promise<never> {
    if (!this.#isInUse || codeOf(error) !== 'INVALID_FLOW') throw error;
    const problems = (error as TestkitError).details as FlowProblem[];
    const explained = await Promise.all(problems.map((each) => withPythonCause(each, graph, this.#inspection!, logs)));
    throw explained.every((each, at) => each === problems[at]) ? error : invalidFlow(explained);
  }

  withOrigins(text: string): string {
    return this.#given.length === 0 ? text : withOrigins(text, this.#given);
  }

  /** NiFi would start a process again if it were only killed. */
  async stopProcesses(): Promise<void> {
    if (this.#isInUse) await this.#agent.ask('StopPython');
  }

  /** For when the flow has been removed. */
  async endTest(): Promise<void> {
    if (!this.#isInUse) return;
    await this.stopProcesses();
    this.#isInUse = false;
    await this.#files.forgetChanged();
  }

  /** The manifest gives all Python processors the same input and relationships, and only the properties that parsing shows. */
  async #read(sources: ReadonlySet<string>): Promise<void> {
    const { processors } = fromNifiManifest(await this.#rest().get('/flow/runtime-manifest'));
    this.#merged = undefined;
    this.#processors = processors.filter(isPython).map((type) => ({
      ...type,
      dynamicProperties: true,
      ...(sources.has(type.type) && { input: 'forbidden', relationships: ['success'] }),
    }));
  }

  /** A flow whose relationships were guessed wrong is imported twice, which the next test is spared. */
  #learnRelationships({ graph, relationships }: ResolvedFlow): void {
    const found = new Map(graph.components.filter(isProcessor).map(({ id, type }) => [type, relationships.get(id)]));
    this.#merged = undefined;
    this.#processors = this.#processors?.map((type) => ({
      ...type,
      relationships: found.get(type.type) ?? type.relationships,
    }));
  }
}
