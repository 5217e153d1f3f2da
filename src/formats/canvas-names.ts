import type { Catalog } from '../catalog/catalog';
import { knownTypes } from '../catalog/known-types';
import { namesOf } from '../catalog/property-history';
import { markProperties } from '../catalog/resolve';
import type { ExtensionType, PropertyType } from '../catalog/types';
import { defined } from '../common/options';
import { dropUnused } from '../flow/edit/remove';
import { enableUsedServices } from '../flow/edit/usage';
import { extensionsOf, mapExtensions } from '../flow/extensions';
import type { FlowGraph, ProcessorNode, ServiceNode } from '../flow/graph';

/** A test's edit may call a property, a choice among its values, and a service by the names that the canvas shows. */
export function withoutCanvasNames(graph: FlowGraph, catalog: Catalog): FlowGraph {
  if (!extensionsOf(graph).some(({ editedProperties }) => editedProperties?.length)) return graph;
  const marked = mapExtensions(graph, (node) => {
    const serviceProperties = markProperties(node, catalog.typeOf(node), 'service');
    return node.editedProperties ? { ...node, serviceProperties } : node;
  });
  const translated = mapExtensions(marked, (node) => {
    const type = catalog.typeOf(node);
    return type && node.editedProperties ? translate(node, type, graph) : node;
  });
  return dropUnused(marked, enableUsedServices(translated));
}

function translate<Node extends ProcessorNode | ServiceNode>(node: Node, type: ExtensionType, graph: FlowGraph): Node {
  const properties = new Map(Object.entries(node.properties));
  const renamed = new Map<string, string>();
  const services = new Set(node.serviceProperties);
  for (const given of new Set(node.editedProperties)) {
    const property = propertyShownAs(given, node, type);
    const value = properties.get(given);
    if (!property || value === undefined) continue;
    properties.delete(given);
    for (const former of namesOf(type.type, property.name)) properties.delete(former);
    properties.set(property.name, value === null ? null : valueShownAs(value, property, graph));
    renamed.set(given, property.name);
    if (property.service) services.add(property.name);
  }
  const rename = (names: Iterable<string> = []): string[] => [...new Set([...names].map((n) => renamed.get(n) ?? n))];
  return defined({
    ...node,
    properties: Object.fromEntries(properties),
    editedProperties: rename(node.editedProperties),
    serviceProperties: rename(services),
    sensitiveProperties: rename(node.sensitiveProperties),
  });
}

/** The user's canvas may be that of another release than the engine's. */
function propertyShownAs(
  given: string,
  node: ProcessorNode | ServiceNode,
  type: ExtensionType,
): PropertyType | undefined {
  const named = (name: string): PropertyType | undefined =>
    type.properties.find((each) => each.name === name) ??
    type.properties.find((each) => namesOf(type.type, name).includes(each.name));
  const shownIn = (each: ExtensionType | undefined): PropertyType | undefined => {
    const shown = each?.properties.find(({ displayName }) => displayName === given);
    return shown && named(shown.name);
  };
  return named(given) ?? shownIn(type) ?? (node.implementation ? undefined : shownIn(knownTypes().typeOf(node)));
}

function valueShownAs(value: string, { allowed, shownValues = {}, service }: PropertyType, graph: FlowGraph): string {
  if (service) {
    const [only, second] = graph.services.filter(({ name }) => name === value);
    return only && !second ? only.id : value;
  }
  return allowed?.includes(value)
    ? value
    : (Object.keys(shownValues).find((each) => shownValues[each] === value) ?? value);
}
