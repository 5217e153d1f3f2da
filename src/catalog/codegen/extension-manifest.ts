import { fromNifiManifest, type RawExtension, type RawProperty } from '../read-manifest';
import type { Manifest } from '../types';

/** An XML element: its text, or its children by name, where a repeated name holds an array. */
type Element = unknown;

/** The facts in a NAR's `META-INF/docs/extension-manifest.xml`, given its parsed root element. */
export function fromExtensionManifest(root: Element): Manifest {
  const extensions = (kind: string): RawExtension[] =>
    all(root, 'extensions', 'extension')
      .filter((extension) => text(extension, 'type') === kind)
      .map(readExtension);
  // Older versions of the NAR plugin leave the coordinates out.
  const [group, artifact, version] = ['groupId', 'artifactId', 'version'].map((name) => text(root, name) ?? 'unknown');
  const componentManifest = {
    processors: extensions('PROCESSOR'),
    controllerServices: extensions('CONTROLLER_SERVICE'),
  };
  return fromNifiManifest({ runtimeManifest: { version, bundles: [{ group, artifact, version, componentManifest }] } });
}

function readExtension(element: Element): RawExtension {
  const properties = all(element, 'properties', 'property').map(readProperty);
  const isTimed = text(element, 'defaultSchedule', 'strategy') === 'TIMER_DRIVEN';
  return {
    type: text(element, 'name') ?? '',
    propertyDescriptors: Object.fromEntries(properties.map((property) => [property.name, property])),
    supportsDynamicProperties: all(element, 'dynamicProperties', 'dynamicProperty').length > 0,
    supportedRelationships: texts(element, 'relationships', 'relationship', 'name').map((name) => ({ name })),
    supportsDynamicRelationships: all(element, 'dynamicRelationship').length > 0,
    inputRequirement: text(element, 'inputRequirement'),
    defaultSchedulingPeriodBySchedulingStrategy: isTimed
      ? { TIMER_DRIVEN: text(element, 'defaultSchedule', 'period') }
      : {},
    defaultPenaltyDuration: text(element, 'defaultSettings', 'penaltyDuration'),
    defaultYieldDuration: text(element, 'defaultSettings', 'yieldDuration'),
    providedApiImplementations: texts(element, 'providedServiceAPIs', 'providedServiceAPI', 'className').map(
      (type) => ({ type }),
    ),
  };
}

function readProperty(element: Element): RawProperty {
  const service = text(element, 'controllerServiceDefinition', 'className');
  return {
    name: text(element, 'name') ?? '',
    displayName: text(element, 'displayName'),
    required: text(element, 'required') === 'true',
    defaultValue: text(element, 'defaultValue'),
    allowableValues: texts(element, 'allowableValues', 'allowableValue', 'value').map((value) => ({ value })),
    sensitive: text(element, 'sensitive') === 'true',
    expressionLanguageScope: text(element, 'expressionLanguageScope'),
    typeProvidedByValue: service === undefined ? undefined : { type: service },
    dependencies: all(element, 'dependencies', 'dependency').map((dependency) => ({
      propertyName: text(dependency, 'propertyName') ?? '',
      dependentValues: texts(dependency, 'dependentValues', 'dependentValue'),
    })),
  };
}

function all(element: Element, ...path: string[]): Element[] {
  const children = (parents: Element[], name: string): Element[] =>
    parents.flatMap((parent) => (parent as Partial<Record<string, Element>>)[name] ?? []);
  return path.reduce(children, [element]);
}

function texts(element: Element, ...path: string[]): string[] {
  return all(element, ...path).filter((each) => typeof each === 'string');
}

function text(element: Element, ...path: string[]): string | undefined {
  return texts(element, ...path)[0];
}
