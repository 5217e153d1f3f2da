import { posix } from 'node:path';
import { simpleName, type FlowGraph, type ProcessorNode, type ServiceNode } from '../../../flow/graph';
import { parametersOf, replaceParameterReferences } from '../../../flow/parameters';
import type { FlowProblem } from '../../../flow/problems';
import { nativeProblems } from './native';
import { TRANSLATIONS } from './table';
import { Translator, type DerivedFile, type Step } from './translator';
import { counterpartOf, type Vocabulary } from './vocabulary';

type Node = ProcessorNode | ServiceNode;

export interface TranslatedExtension extends Step {
  readonly before?: Step;
  readonly after?: Step;
  /** The agent's names for relationships, where they are not the flow's. */
  readonly relationships?: Readonly<Record<string, string>>;
}

/** Gives the processors and services of one valid flow in the agent's spelling, with their parameters filled in. */
export class ExtensionTranslator {
  readonly problems: FlowProblem[] = [];
  readonly files: DerivedFile[] = [];
  readonly #graph: FlowGraph;
  readonly #vocabulary: Vocabulary;
  readonly #folder: string;

  /** `folder` is where the agent will find `files`. */
  constructor(graph: FlowGraph, vocabulary: Vocabulary, folder: string) {
    this.#graph = graph;
    this.#vocabulary = vocabulary;
    this.#folder = folder;
  }

  translate(node: Node): TranslatedExtension {
    if (this.#vocabulary.isNative(node)) return this.#native(node);
    const name = simpleName(node.type);
    const translation = TRANSLATIONS.get(name);
    if (!translation) {
      const explanation = `the ${name} of MiNiFi C++ is not NiFi's. Write minifiCpp.${name}(), with the agent's own properties`;
      this.problems.push({ component: node.name, subject: 'type', input: node.type, explanation });
      return { type: name, properties: {} };
    }
    const translator = this.#translatorOf(node);
    translation.translate(translator);
    this.problems.push(...translator.problems());
    const { properties, before, after } = translator;
    return { ...counterpartOf(node), properties, before, after, relationships: translation.relationships };
  }

  #native(node: Node): Step {
    const parameters = parametersOf(this.#graph, node.groupId);
    const filled = (text: string): string =>
      replaceParameterReferences(text, (name) => parameters.get(name)?.value ?? '');
    const properties = Object.fromEntries(
      Object.entries(node.properties).flatMap(([name, value]) => (value === null ? [] : [[name, filled(value)]])),
    );
    this.problems.push(...nativeProblems(node, properties, this.#vocabulary.agent.typeOf(node)!));
    return { type: node.type, properties };
  }

  #translatorOf(node: Node): Translator {
    const { catalog, agent } = this.#vocabulary;
    const parameters = parametersOf(this.#graph, node.groupId);
    return new Translator(node, catalog.typeOf(node)!, agent[node.kind](counterpartOf(node))!, {
      lookup: (name) => parameters.get(name),
      service: (id) => {
        const service = this.#graph.services.find((each) => each.id === id);
        return service && !this.#vocabulary.isNative(service) ? this.#translatorOf(service) : undefined;
      },
      derive: (parts) => {
        const path = posix.join(this.#folder, `${this.files.length + 1}.pem`);
        this.files.push({ path, component: node.name, parts });
        return path;
      },
    });
  }
}
