import { Catalog } from '../../catalog/catalog';
import { nifiManifest } from '../../catalog/manifests';
import type { ExtensionType, ProcessorType, PropertyType, ServiceType } from '../../catalog/types';
import { quoted } from '../../common/suggest';
import type { Bundle, Extension, Implementation } from '../../flow/graph';
import type { ProcessorDefinition, ServiceDefinition } from '../api/definition';
import type { PropertyDescriptor, PropertyValidator } from '../api/properties';
import { unsupported } from '../api/refusal';
import { DEFINITIONS, type Definition } from '../api/registry';
import { BUILT_IN_PROCESSORS, BUILT_IN_SERVICES } from '../processors';
import type { BuiltInProcessor, BuiltInService, PropertySupport } from '../processors/built-in';
import { Mock } from '../processors/mock';

const BUILT_INS = new Map([...BUILT_IN_PROCESSORS, ...BUILT_IN_SERVICES, Mock].map((each) => [each.name, each]));
const completed = new WeakMap<ExtensionType, Definition>();
let nifiCatalog: Catalog | undefined;

/** A bundle of its own tells a custom type from any other of the same name. */
export function bundleOf({ module, key }: Implementation): Bundle {
  return { group: 'typescript', artifact: module, version: key };
}

/** All of NiFi's types, so that a flow is validated as NiFi would, and the custom ones among these nodes. */
export function catalogFor(nodes: readonly Extension[]): Catalog {
  const manifest = nifiManifest();
  const processors: ProcessorType[] = [];
  const services: ServiceType[] = [];
  for (const { implementation } of nodes) {
    const definition = implementation && DEFINITIONS.find(implementation);
    if (!definition) continue;
    const facts = factsOf(definition, bundleOf(implementation));
    if ('onTrigger' in definition) {
      const { relationships, input = 'allowed' } = definition;
      processors.push({ ...facts, relationships: Object.keys(relationships), dynamicRelationships: false, input });
    } else {
      services.push({ ...facts, provides: [definition.name, ...(definition.provides ?? [])] });
    }
  }
  if (processors.length + services.length === 0) return (nifiCatalog ??= new Catalog(manifest, 'embedded'));
  return new Catalog(
    {
      version: manifest.version,
      processors: [...processors, ...manifest.processors],
      services: [...services, ...manifest.services],
    },
    'embedded',
  );
}

function factsOf({ name: type, properties = {}, dynamicProperties }: Definition, bundle: Bundle): ExtensionType {
  const facts = Object.entries(properties).map(([key, { name = key, service, ...rest }]): PropertyType => {
    return { ...rest, name, service: typeof service === 'string' ? service : service?.definition.name };
  });
  return { type, bundle, properties: facts, dynamicProperties: dynamicProperties !== undefined };
}

/** Undefined for a type that only NiFi has. */
export function definitionOf(node: Extension, type: ExtensionType): Definition | undefined {
  if (node.implementation) return DEFINITIONS.find(node.implementation);
  const builtIn = BUILT_INS.get(type.type);
  if (builtIn && !completed.has(type)) completed.set(type, complete(builtIn, type));
  return completed.get(type);
}

function complete(builtIn: BuiltInProcessor | BuiltInService, type: ExtensionType): Definition {
  const descriptors = type.properties.map((facts): [string, PropertyDescriptor] => {
    const support = builtIn.properties?.[facts.name];
    return [facts.name, { ...facts, validators: [refuser(facts, support), ...(support?.validators ?? [])] }];
  });
  const properties = Object.fromEntries(descriptors);
  if (!('onTrigger' in builtIn)) return { ...builtIn, properties } as ServiceDefinition;
  const { relationships: names, input } = type as ProcessorType;
  const relationships = Object.fromEntries(names.map((name) => [name, '']));
  return { ...builtIn, properties, relationships, input } as ProcessorDefinition;
}

function refuser(facts: PropertyType, support: PropertySupport | undefined): PropertyValidator {
  return (_, input) => {
    if (!support) return input === facts.default || unsupported('this property');
    return !support.only || support.only.includes(input) || unsupported(`other values than ${quoted(support.only)}`);
  };
}
