import { addedIn, historyOf, type PropertyHistory } from '../../catalog/property-history';
import { compareVersions } from '../../catalog/releases';
import type { ExtensionType } from '../../catalog/types';
import { defined } from '../../common/options';
import { simpleName, type Extension, type FlowGraph } from '../../flow/graph';
import { propertyText } from '../../flow/parameters';
import type { FlowProblem } from '../../flow/problems';

/** A flow may name a property as any release of NiFi does. An engine gets the name that its own manifest has. */

/** One property in some releases, and several in others. */
interface Split {
  readonly whole: string;
  readonly parts: readonly string[];
  /** The part that counts, given the component's values. */
  readonly choose: (valueOf: (name: string) => string) => string;
}

const SPLITS: Partial<Record<string, Split>> = {
  // NiFi's own import chooses TCP when Protocol is not set, although its default is UDP.
  'org.apache.nifi.processors.standard.ListenSyslog': {
    whole: 'Port',
    parts: ['TCP Port', 'UDP Port'],
    choose: (valueOf) => (valueOf('Protocol') === 'TCP' ? 'TCP Port' : 'UDP Port'),
  },
  'org.apache.nifi.processors.standard.IdentifyMimeType': {
    whole: 'Custom MIME Configuration',
    parts: ['config-file', 'config-body'],
    choose: (valueOf) =>
      /^\s*[^<\s]/.test(valueOf('config-file') || valueOf('Custom MIME Configuration')) ? 'config-file' : 'config-body',
  },
};

/** The history of a name that the type does not declare, unless the name is that of a dynamic property. */
function historyOfUndeclared(node: Extension, type: ExtensionType, name: string): PropertyHistory | undefined {
  if (node.implementation || type.properties.some((property) => property.name === name)) return undefined;
  const history = historyOf(type.type, name);
  // In a file from a release that did not have the name yet, the name is the author's own.
  const exporter = node.fromFile && !node.editedProperties?.includes(name) ? node.bundle?.version : undefined;
  const isOwn = history && exporter !== undefined && compareVersions(exporter, history.names[name]!) < 0;
  return isOwn && type.dynamicProperties ? undefined : history;
}

function isRemoved({ removedIn }: PropertyHistory, type: ExtensionType): boolean {
  return removedIn !== undefined && compareVersions(type.bundle.version, removedIn) >= 0;
}

/** Gives a component's properties the names that its type has, and drops those that the type can do without. */
export function fitNames<Node extends Extension>(node: Node, graph: FlowGraph, type: ExtensionType): Node {
  const declared = new Set(type.properties.map(({ name }) => name));
  const given = Object.keys(node.properties);
  if ([...given, ...(node.sensitiveProperties ?? [])].every((name) => declared.has(name))) return node;
  const valueOf = (name: string): string => propertyText(node, graph, name);
  const split = SPLITS[type.type];

  /** Empty for a property that is dropped. */
  const fitted = (name: string): string[] => {
    if (declared.has(name)) return [name];
    if (name === split?.whole) return [split.choose(valueOf)];
    if (split?.parts.includes(name)) return name === split.choose(valueOf) ? [split.whole] : [];
    const history = historyOfUndeclared(node, type, name);
    if (!history) return [name];
    const own = Object.keys(history.names).find((each) => declared.has(each));
    if (own !== undefined) return [own];
    const isDefault = ['', history.default].includes(valueOf(name));
    if (!isRemoved(history, type)) return isDefault && addedIn(history) !== undefined ? [] : [name];
    // With a proxy host, NiFi's import makes a service of all the old proxy properties.
    const isUnused = name === 'Proxy Type' && valueOf('Proxy Host') === '';
    return history.converted && !isDefault && !isUnused ? [name] : [];
  };

  // Of two names for one property, the test's edit wins, and else the former name, as in NiFi's import.
  const rank = (name: string): number => {
    if (node.editedProperties?.includes(name)) return 3;
    if (node.properties[name] === null) return 0;
    return Object.keys(historyOf(type.type, name)?.names ?? {})[0] === name ? 2 : 1;
  };
  const sources = new Map<string, string>();
  for (const name of given) {
    for (const own of fitted(name))
      if (!sources.has(own) || rank(name) > rank(sources.get(own)!)) sources.set(own, name);
  }
  return defined({
    ...node,
    properties: Object.fromEntries([...sources].map(([own, name]) => [own, node.properties[name]!])),
    builtInProperties: node.builtInProperties?.flatMap(fitted),
    serviceProperties: node.serviceProperties?.flatMap(fitted),
    sensitiveProperties: node.sensitiveProperties?.flatMap(fitted),
  });
}

/** What `fitNames` had to leave of the properties that only a later NiFi has. */
export function laterPropertyProblems(node: Extension, type: ExtensionType): FlowProblem[] {
  return Object.entries(node.properties).flatMap(([subject, value]) => {
    const history = historyOfUndeclared(node, type, subject);
    const added = history && !isRemoved(history, type) ? addedIn(history) : undefined;
    const release = added ?? (isUnknownBuiltIn(node, type, subject) ? node.bundle?.version : undefined);
    if (release === undefined || value === null) return [];
    const isShown = !node.sensitiveProperties?.includes(subject) && !node.serviceProperties?.includes(subject);
    const usual = history?.default === undefined ? 'unset' : `at its default, "${history.default}"`;
    const explanation =
      `${added ? 'came with' : 'is a property of'} NiFi ${release}, ` +
      `and this engine has the ${simpleName(type.type)} of NiFi ${type.bundle.version}. ` +
      `Run the flow on the engine "nifi" at version ${release} or later, or leave the property ${usual}.`;
    return { component: node.name, subject, ...(isShown && { input: value }), explanation };
  });
}

/** A property of a later release than the history covers is known only from its export. A script declares its own. */
function isUnknownBuiltIn(node: Extension, type: ExtensionType, name: string): boolean {
  return (
    node.builtInProperties?.includes(name) === true &&
    node.bundle?.group === 'org.apache.nifi' &&
    compareVersions(node.bundle.version, type.bundle.version) > 0 &&
    !type.type.includes('Script') &&
    !type.properties.some((property) => property.name === name)
  );
}
