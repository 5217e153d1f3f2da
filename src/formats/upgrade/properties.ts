import { givenValue, namesOf } from '../../catalog/property-history';
import type { ExtensionType, PropertyType } from '../../catalog/types';
import { simpleName, type Extension } from '../../flow/graph';

/** What NiFi 2 does to an older flow's values on import, so that validation and the other engines agree with it. */

/** Values that keep a component doing what it did before it had the property, or before a value changed. */
function impliedValues(node: Extension): Readonly<Record<string, string>> {
  const has = (name: string): boolean => namesOf(node.type, name).some((each) => each in node.properties);
  switch (simpleName(node.type)) {
    case 'JsonRecordSetWriter':
      return has('Allow Scientific Notation') ? {} : { 'Allow Scientific Notation': 'true' };
    case 'IdentifyMimeType': {
      const hasOwnTypes = ['config-file', 'config-body', 'Custom MIME Configuration'].some((n) => node.properties[n]);
      return hasOwnTypes && !has('config-strategy') ? { 'config-strategy': 'Replace' } : {};
    }
    case 'ListenSyslog':
      return has('Protocol') ? {} : { Protocol: 'UDP' };
    case 'ValidateRecord':
      return givenValue(node, 'schema-access-strategy') === 'schema-name-property'
        ? { 'schema-access-strategy': 'schema-name' }
        : {};
    default:
      return {};
  }
}

function impliedProperties(node: Extension, type: ExtensionType): [PropertyType, string][] {
  return Object.entries(impliedValues(node)).flatMap(([implied, value]): [PropertyType, string][] => {
    const property = type.properties.find(({ name }) => namesOf(type.type, implied).includes(name));
    return property ? [[property, value]] : [];
  });
}

/** For a component from a file. It loses the unset properties that its type no longer has. */
export function upgradeValues<Node extends Extension>(node: Node, type: ExtensionType): Node {
  const declared = new Set(type.properties.map(({ name }) => name));
  const kept = Object.entries(node.properties).filter(([name, value]) => value !== null || declared.has(name));
  const implied = impliedProperties(node, type).map(([{ name }, value]) => [name, value]);
  return { ...node, properties: Object.fromEntries([...kept, ...implied]) };
}

/** For a component from the DSL, where a property that is left out means its default. An import would imply another value. */
export function pinDefaults<Node extends Extension>(node: Node, type: ExtensionType): Node {
  const defaults = impliedProperties(node, type).map(([property]) => [property.name, property.default ?? null]);
  return { ...node, properties: { ...Object.fromEntries(defaults), ...node.properties } };
}
