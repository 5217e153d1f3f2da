import { Catalog } from '../../../catalog/catalog';
import { fromNifiManifest } from '../../../catalog/read-manifest';
import type { ResolvedFlow } from '../../../catalog/resolve';
import type { ProcessorType } from '../../../catalog/types';
import { advice } from '../../../common/advice';
import { codeOf, type TestkitError } from '../../../common/errors';
import { poll } from '../../../common/poll';
import { pythonErrorIn } from '../../../common/traceback';
import { isPython } from '../../../flow/extensions';
import { isProcessor, type ComponentNode, type FlowGraph } from '../../../flow/graph';
import { invalidFlow, type FlowProblem } from '../../../flow/problems';
import type { LogLine } from '../../../flow/runtime';
import type { EngineContainer } from '../../driver';
import type { Attachment } from '../../engine';
import type { AgentChannel } from '../agent/channel';
import type { InstalledTypes } from '../installed-types';
import type { Rest } from '../rest';
import { PythonFiles, syntaxProblems, withOrigins, type Inspection } from './files';
import { LOAD_FAILURES, NO_DISTRIBUTION, SOURCE_INTERFACE } from './internals';

/** NiFi logs why a processor did not load just after it has called it invalid. */
const LOG_WAIT_MS = 5000;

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
  async install(files: readonly Attachment[]): Promise<void> {
    this.#given = files;
    const isUnread = !this.#inspection && this.#types.catalog.manifest.processors.some(isPython);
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
    const loaded = await load().catch(async (error: unknown) =>
      Promise.reject(await this.#explained(error, graph, logs)),
    );
    await this.#files.noteEnvironments();
    this.#learnRelationships(loaded.resolved);
    return loaded;
  }

  withOrigins(text: string): string {
    return this.#given.length === 0 ? text : withOrigins(text, this.#given);
  }

  /** For when the flow has been removed. */
  async endTest(): Promise<void> {
    if (!this.#isInUse) return;
    this.#isInUse = false;
    await this.#agent.ask('StopPython');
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

  async #explained(error: unknown, graph: FlowGraph, logs: () => Promise<LogLine[]>): Promise<unknown> {
    if (codeOf(error) !== 'INVALID_FLOW') return error;
    const problems = ((error as TestkitError).details as FlowProblem[]).map(async (problem): Promise<FlowProblem> => {
      const { component } = problem;
      const failure = LOAD_FAILURES.find(({ verdict }) => verdict.test(problem.explanation));
      if (!failure) return problem;
      const names = graph.components
        .filter(isProcessor)
        .filter(({ name }) => name === component)
        .map(({ type }) => `(${type})`);
      const isCause = ({ message }: LogLine): boolean =>
        failure.logged.test(message) && names.some((name) => message.includes(name));
      const cause = await poll(
        async () => (await logs()).find(isCause) ?? false,
        LOG_WAIT_MS,
        () => '',
      ).catch(() => undefined);
      if (!cause) return problem;
      if (failure.step === 'dependencies') {
        const wanted = (await logs()).flatMap(
          ({ message }) => NO_DISTRIBUTION.exec(message)?.slice(1).find(Boolean) ?? [],
        );
        const what = wanted.length > 0 ? [...new Set(wanted)].join(', ') : 'its dependencies';
        return { component, explanation: `NiFi could not install ${what}. ${this.#howToBring(wanted)}` };
      }
      const { traceback = [cause.message.split('\n', 2).join(' ')] } = pythonErrorIn(cause.message) ?? {};
      const hint = traceback.at(-1)!.startsWith('ModuleNotFoundError')
        ? [`Name its package in ProcessorDetails.dependencies or in requirements.txt. ${this.#howToBring([])}`]
        : [];
      return { component, explanation: ['its Python code did not load.', ...traceback, ...hint].join('\n    ') };
    });
    return invalidFlow(await Promise.all(problems));
  }

  #howToBring(requirements: readonly string[]): string {
    const { version, machine } = this.#inspection!;
    const platforms = ['manylinux2014', 'manylinux_2_28'].map((name) => `--platform ${name}_${machine}`).join(' ');
    const wanted = [...new Set(requirements)].map((each) => `"${each}"`).join(' ') || 'PACKAGE';
    return (
      `The cluster's network is closed, so dependencies come as wheels. Run: pip download --dest wheels ` +
      `--only-binary=:all: --python-version ${version} ${platforms} ${wanted}\n    Then ${advice('addPythonFolder', 'wheels')}.`
    );
  }
}
