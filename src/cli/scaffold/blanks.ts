import { win32 } from 'node:path';
import { fileProcessorOf } from '../../catalog/file-processors';
import { knownTypes } from '../../catalog/known-types';
import { isListener } from '../../catalog/sources';
import { enabledExtensions } from '../../catalog/validate';
import { activeProperties } from '../../catalog/validate-properties';
import { RESOURCES } from '../../common/shared-paths';
import { parameterUses } from '../../flow/edit/usage';
import { simpleName, type FlowGraph } from '../../flow/graph';
import { parameterReferences, parametersOf, propertyText } from '../../flow/parameters';
import { SITE_TO_SITE_PORTS } from '../../flow/site-to-site';
import { missingValuesOf } from '../../formats/missing-values';

/** A value that only the user knows. */
export interface Blank {
  readonly name: string;
  readonly note: string;
  readonly isSecret?: boolean;
  /** Set where the test needs a value that the user need not choose. */
  readonly value?: string;
}

export interface Blanks {
  readonly parameters: readonly Blank[];
  /** By the name of a processor or service. */
  readonly properties: ReadonlyMap<string, readonly Blank[]>;
  readonly services: readonly Blank[];
  /** Each name is a path at which the flow looks for a file. */
  readonly files: readonly Blank[];
}

/** Manifests do not say which properties name a file. */
const FILE_PROPERTY = /\bfile( ?name)?$|\blocation$/i;
const FILE_VALUE = /^$|^(\.{0,2}\/|[A-Z]:\\)[^$\n]+$|^[^$\n:]+\.\w+$/i;
const ENGINE_PORTS = Object.values(SITE_TO_SITE_PORTS).map(String);

export function blanksOf(graph: FlowGraph, nameOf: (id: string) => string): Blanks {
  const catalog = knownTypes();
  const isAgent = graph.origin?.dialect === 'minifi-cpp';
  const [parameters, services, files] = [new Map<string, Blank>(), new Map<string, Blank>(), new Map<string, Blank>()];
  const properties = new Map<string, Blank[]>();
  for (const node of enabledExtensions(graph)) {
    const owner = nameOf(node.id);
    const type = catalog.typeOf(node);
    const declared = (subject: string): NonNullable<typeof type>['properties'][number] | undefined =>
      type?.properties.find(({ name }) => name === subject);
    const label = (subject: string): string => declared(subject)?.displayName ?? subject;
    const place = (subject: string): string => `For ${label(subject)} of ${owner}.`;
    const own = new Map<string, Blank>();

    for (const { name, subject } of parameterUses(node)) {
      const isSecret = declared(subject)?.sensitive ?? node.sensitiveProperties?.includes(subject);
      if (!parametersOf(graph, node.groupId).has(name)) parameters.set(name, { name, note: place(subject), isSecret });
    }
    for (const { kind, name, subject, isSecret } of missingValuesOf(node, graph, catalog)) {
      const api = simpleName(declared(subject)?.service ?? 'controller service');
      if (kind === 'parameter') parameters.set(name, { name, note: place(subject), isSecret });
      else if (kind === 'service')
        services.set(name, { name, note: `The type of a parent group's ${api}. ${place(subject)}` });
      else own.set(subject, { name: label(subject), note: 'The export left it out.', isSecret });
    }
    for (const property of type && !isAgent ? activeProperties(node, graph, type) : []) {
      const { name, required, service, sensitive } = property;
      const value = propertyText(node, graph, name);
      const isUnset = (node.properties[name] ?? property.default) === undefined;
      if (required && isUnset && !service && !own.has(name))
        own.set(name, { name: label(name), note: 'It is required, and not set.', isSecret: sensitive });
      const isFile = FILE_PROPERTY.test(label(name)) && !sensitive && !fileProcessorOf(node);
      const text = node.properties[name];
      const isComputed = property.expressions === 'environment' && /^.*\$\{.*$/.test(value);
      if (
        isFile &&
        typeof text === 'string' &&
        (isComputed || FILE_VALUE.test(value)) &&
        !hasSecret(text, node.groupId, graph)
      ) {
        // Only an absolute path is the same place for the test and for the engine.
        const fileName = (!isComputed && win32.basename(value)) || 'file';
        const path = value.startsWith('/') && !isComputed ? value : `${RESOURCES}/${files.size + 1}/${fileName}`;
        if (path !== value) own.set(name, { name: label(name), note: 'The file is given below.', value: path });
        files.set(path, { name: path, note: `A file of yours. ${place(name)}` });
      }
      if (node.kind === 'processor' && isListener(node) && /\bport$/i.test(label(name)) && ENGINE_PORTS.includes(value))
        own.set(name, {
          name: label(name),
          note: `NiFi itself has the port ${value} here.`,
          value: `${Number(value) + 10_000}`,
        });
      // NiFi cannot open a store without its password, although it does not call that required.
      const password = name.replace(/^(Key|Trust)store Filename$/, '$1store Password');
      if (password !== name && value !== '' && !node.properties[password] && declared(password))
        own.set(password, { name: label(password), note: 'The export left it out.', isSecret: true });
    }
    if (own.size > 0) properties.set(owner, [...own.values()]);
  }
  return {
    parameters: [...parameters.values()],
    properties,
    services: [...services.values()],
    files: [...files.values()],
  };
}

function hasSecret(text: string, groupId: string, graph: FlowGraph): boolean {
  return parameterReferences(text).some((name) => parametersOf(graph, groupId).get(name)?.sensitive);
}
