import { systemUsesOf, type SystemKind } from '../../catalog/systems';
import { isHostName } from '../../cluster/state/names';
import { groupBy } from '../../common/collections';
import type { FlowGraph } from '../../flow/graph';

/** A ready-made server that a flow could run against, with the options that it would need. */
export interface SuggestedSystem {
  readonly kind: SystemKind;
  readonly options: { readonly aliases?: readonly string[]; readonly components?: readonly string[] };
  readonly usedBy: readonly string[];
}

/** One for each host of each kind. A component that gets its host from a FlowFile joins the first of its kind. */
export function suggestedSystems(graph: FlowGraph, nameOf: (id: string) => string): SuggestedSystem[] {
  const all = systemUsesOf(graph);
  const byHost = groupBy(all, ({ kind, hosts }) => {
    const host = hosts[0] ?? all.find((other) => other.kind === kind && other.hosts.length > 0)?.hosts[0];
    return `${kind} ${host}`;
  });
  return [...byHost.values()].map((uses) => {
    const aliases = [...new Set(uses.flatMap(({ hosts }) => hosts).filter(isHostName))];
    const components = uses
      .filter(({ hosts, isComputed, obstacle }) => obstacle !== undefined || !(isComputed || hosts.some(isHostName)))
      .map(({ node }) => nameOf(node.id));
    return {
      kind: uses[0]!.kind,
      options: { ...(aliases.length > 0 && { aliases }), ...(components.length > 0 && { components }) },
      usedBy: uses.map(({ node }) => nameOf(node.id)),
    };
  });
}

/** The options in a form that both YAML and TypeScript read. */
export function optionsText({ options }: SuggestedSystem, quote: (text: string) => string): string {
  const entries = Object.entries(options).map(([key, names]) => `${key}: [${names.map(quote).join(', ')}]`);
  return entries.length > 0 ? `{ ${entries.join(', ')} }` : '{}';
}
