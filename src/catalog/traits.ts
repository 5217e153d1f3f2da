import { simpleName, type ProcessorNode } from '../flow/graph';
import { isFailure } from './failures';
import { decodeRelationships, isMock } from './mock';
import type { ExtensionType, ProcessorType } from './types';

/** What manifests do not say about processors, and the harness must know. */

/** For processors that have no `success`, in order of preference. */
const MAIN = [
  'success',
  'response',
  'matched',
  'splits',
  'split',
  'segments',
  'merged',
  'valid',
  'output stream',
  'found',
  'non-duplicate',
];

/** The relationship that `.to()` follows. InvokeHTTP's is its response, unless that goes into an attribute. */
export function mainRelationship(processor: ProcessorNode, relationships: readonly string[]): string | undefined {
  if (isMock(processor)) return processor.main;
  const preferred = processor.properties['Response Body Attribute Name'] ? ['original'] : MAIN;
  const named = preferred.map((name) => relationships.find((each) => each.toLowerCase() === name)).find(Boolean);
  const rest = relationships.filter(
    (each) => !isFailure(processor, each) && each !== 'unmatched' && each !== 'original',
  );
  return named ?? (rest.length === 1 ? rest[0] : undefined);
}

export function dynamicPropertiesOf(properties: ProcessorNode['properties'], type: ExtensionType): string[] {
  const declared = new Set(type.properties.map(({ name }) => name));
  return Object.keys(properties).filter((name) => !declared.has(name) && properties[name] !== null);
}

/** The relationships that a processor should have with these properties. A running engine has the last word. */
export function predictRelationships(processor: ProcessorNode, type: ProcessorType): string[] {
  const { properties } = processor;
  if (isMock(type)) return decodeRelationships(properties['Relationships']!);
  const named = dynamicPropertiesOf(properties, type);
  const extra = (): readonly string[] => {
    switch (simpleName(type.type)) {
      case 'RouteOnAttribute':
      case 'RouteText': {
        // A manifest of MiNiFi C++ has no strategy for RouteOnAttribute, and other words for RouteText's.
        const strategy = properties['Routing Strategy'] ?? '';
        return /'match(ed)?'|Route On (All|Any)/.test(strategy) ? ['matched'] : named;
      }
      case 'DistributeLoad':
        return Array.from(
          { length: Number(properties['Number of Relationships'] ?? 1) || 0 },
          (_, index) => `${index + 1}`,
        );
      default:
        return type.dynamicRelationships ? named : [];
    }
  };
  return [...new Set([...type.relationships, ...extra()])];
}
