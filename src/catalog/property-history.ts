import { groupBy } from '../common/collections';
import { simpleName, type Extension, type FlowGraph } from '../flow/graph';
import { withParameterValues } from '../flow/parameters';
import { compareVersions } from './releases';

/** How one property of a processor or service changed between NiFi's releases. */
export interface PropertyHistory {
  /** Each name, oldest first, with the first release that has it. That is empty if no known release came before it. */
  readonly names: Readonly<Record<string, string>>;
  /** The first release without the property, empty in the same way. */
  readonly removedIn?: string;
  /** Whether NiFi makes other settings of the removed property's value when it imports a flow. */
  readonly converted?: boolean;
  /** The latest default of a property that was added or removed, or whose default changed. */
  readonly default?: string;
  /** The default before the release `until`. */
  readonly formerDefault?: { readonly value?: string; readonly until: string };
  readonly sensitive?: boolean;
}

type Table = Readonly<Record<string, readonly PropertyHistory[]>>;

let types: Map<string, [type: string, properties: readonly PropertyHistory[]][]> | undefined;

/** Undefined for a property that never changed, and for a name that is no property. `type` may be a simple name. */
export function historyOf(type: string, name: string): PropertyHistory | undefined {
  types ??= groupBy(Object.entries((require('./generated/property-history') as { history: Table }).history), ([each]) =>
    simpleName(each),
  );
  const [, properties] = types.get(simpleName(type))?.find(([each]) => each === type || !type.includes('.')) ?? [];
  return properties?.find(({ names }) => Object.hasOwn(names, name));
}

/** Every name that a property has had, oldest first. */
export function namesOf(type: string, name: string): string[] {
  return Object.keys(historyOf(type, name)?.names ?? { [name]: '' });
}

/** The release that added a property. Undefined for one that its type has had in every known release. */
export function addedIn({ names }: PropertyHistory): string | undefined {
  return Object.values(names)[0] || undefined;
}

/** What a component sets a property to, under any name that the property has had. */
export function givenValue(
  { type, properties }: Pick<Extension, 'type' | 'properties'>,
  name: string,
): string | undefined {
  return properties[name] ?? namesOf(type, name).flatMap((each) => properties[each] ?? [])[0];
}

/**
 * A property under any of its names, with its parameters filled in. If it is not set, this is empty, unless its default
 * depends on the release: then it is the default in the release of the component's bundle.
 */
export function propertyValue(node: Extension, graph: FlowGraph, name: string): string {
  const given = givenValue(node, name);
  if (given !== undefined) return withParameterValues(given, graph, node.groupId);
  return defaultIn(node.bundle?.version ?? '', node.type, name) ?? '';
}

/** A property's default in one release. Undefined unless that default has changed between releases. */
export function defaultIn(release: string, type: string, name: string): string | undefined {
  const { formerDefault, default: latest } = historyOf(type, name) ?? {};
  if (!formerDefault) return undefined;
  return compareVersions(release, formerDefault.until) < 0 ? formerDefault.value : latest;
}
