import { Catalog } from '../../../catalog/catalog';
import { nifiManifest } from '../../../catalog/manifests';
import type { ExtensionType, Manifest, ProcessorType } from '../../../catalog/types';
import { isProcessor, simpleName, type Extension, type FlowGraph } from '../../../flow/graph';
import { prepareFlow } from '../../../formats/prepare';
import { TRANSLATIONS } from './table';

const NATIVE_PREFIX = 'org.apache.nifi.minifi.';

/** The types that a flow for one agent may name: the agent's own, and those of NiFi for which it has a counterpart. */
export class Vocabulary {
  readonly agent: Catalog;
  /** Both kinds. A simple name that both have is NiFi's, as everywhere in the DSL. */
  readonly catalog: Catalog;
  readonly #withAddedFailure = new Set<string>();

  constructor(manifest: Manifest) {
    const agent = (this.agent = new Catalog(manifest));
    const nifi = nifiManifest();
    const processors = nifi.processors.flatMap((type) => {
      const own = agent.processor(counterpartOf(type));
      // Where NiFi rolls back, as on a failed expression, the agent has a relationship.
      const extra =
        own?.relationships.includes('failure') && !type.relationships.some((name) => /^failure$/i.test(name));
      if (extra) this.#withAddedFailure.add(type.type);
      return own ? { ...type, relationships: extra ? [...type.relationships, 'failure'] : type.relationships } : [];
    });
    const services = nifi.services.flatMap((type) => {
      const own = agent.service(counterpartOf(type));
      return own ? { ...type, provides: [...type.provides, ...own.provides] } : [];
    });
    this.catalog = new Catalog({
      version: manifest.version,
      processors: [...manifest.processors.map(withDefaultPeriod), ...processors],
      services: [...manifest.services, ...services],
    });
  }

  /** A loaded flow as it would be after an upgrade, with every type's name full. */
  prepare(graph: FlowGraph): FlowGraph {
    return graph.origin?.dialect === 'minifi-cpp'
      ? prepareFlow(this.#qualify(graph), this.agent)
      : prepareFlow(this.#terminateAdded(graph), this.catalog);
  }

  /** A NiFi export cannot have terminated a `failure` that only the agent's processor has. */
  #terminateAdded(graph: FlowGraph): FlowGraph {
    const components = graph.components.map((node) =>
      isProcessor(node) && this.#withAddedFailure.has(this.catalog.processor(node)?.type ?? '')
        ? { ...node, autoTerminated: [...(node.autoTerminated ?? []), 'failure'] }
        : node,
    );
    return { ...graph, components };
  }

  /** In the agent's own files only the last part of a class name counts. This gives them the agent's full names. */
  #qualify(graph: FlowGraph): FlowGraph {
    const qualified = <Node extends Extension>(node: Node, kind: 'processor' | 'service'): Node => {
      const name = simpleName(node.type);
      return { ...node, type: this.agent[kind]({ type: name })?.type ?? NATIVE_PREFIX + name };
    };
    return {
      ...graph,
      components: graph.components.map((node) => (isProcessor(node) ? qualified(node, 'processor') : node)),
      services: graph.services.map((node) => qualified(node, 'service')),
    };
  }

  /** Whether the type of a resolved component is the agent's own. */
  isNative(node: Pick<Extension, 'type'>): boolean {
    return (this.agent.processor(node) ?? this.agent.service(node)) !== undefined;
  }
}

/** A source that makes its own FlowFiles keeps the agent's period. For the rest, a shorter one only shortens waiting. */
function withDefaultPeriod(type: ProcessorType): ProcessorType {
  const isPaced = type.input === 'forbidden' && !/^(Get|List|Tail|Consume)/.test(simpleName(type.type));
  return isPaced ? { ...type, defaultPeriod: '1 sec' } : type;
}

export function counterpartOf({ type }: Pick<ExtensionType, 'type'>): { readonly type: string } {
  return { type: TRANSLATIONS.get(simpleName(type))?.type ?? simpleName(type) };
}
