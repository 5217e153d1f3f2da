import { groupBy } from '../common/collections';
import { simpleName, type Extension, type ProcessorNode, type ServiceNode } from '../flow/graph';
import { isMock, MOCK } from './mock';
import type { ExtensionType, Manifest, ProcessorType, ServiceType } from './types';

/** A manifest, indexed. A type is found by its full name, or by its simple name where a flow gives only that. */
export class Catalog {
  readonly manifest: Manifest;
  /** The engine whose types these are. */
  readonly kind: 'nifi' | 'minifi-cpp' | 'embedded';
  readonly #processors: Map<string, ProcessorType[]>;
  readonly #services: Map<string, ServiceType[]>;

  constructor(manifest: Manifest, kind?: 'embedded') {
    this.kind =
      kind ??
      (manifest.processors.some(({ bundle }) => /^minifi-.*(?<!-nar)$/.test(bundle.artifact)) ? 'minifi-cpp' : 'nifi');
    this.manifest = manifest;
    this.#processors = groupBy(manifest.processors, ({ type }) => simpleName(type));
    this.#services = groupBy(manifest.services, ({ type }) => simpleName(type));
  }

  processor(wanted: Pick<Extension, 'type' | 'bundle'>): ProcessorType | undefined {
    return isMock(wanted) ? MOCK : pick(this.#processors, wanted);
  }

  service(wanted: Pick<Extension, 'type' | 'bundle'>): ServiceType | undefined {
    return pick(this.#services, wanted);
  }

  typeOf(node: ProcessorNode | ServiceNode): ExtensionType | undefined {
    return node.kind === 'processor' ? this.processor(node) : this.service(node);
  }
}

/** Of several versions of a type, the one that the flow names wins, and else the last in the manifest. */
function pick<Type extends ExtensionType>(
  index: ReadonlyMap<string, readonly Type[]>,
  { type, bundle }: Pick<Extension, 'type' | 'bundle'>,
): Type | undefined {
  const candidates = (index.get(simpleName(type)) ?? []).filter((each) => !type.includes('.') || each.type === type);
  const isNamed = (each: Type): boolean =>
    each.bundle.artifact === bundle?.artifact && each.bundle.version === bundle.version;
  return candidates.find(isNamed) ?? candidates.at(-1);
}
