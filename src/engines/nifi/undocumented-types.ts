import { fromNifiManifest, type RawExtension, type RawProperty } from '../../catalog/read-manifest';
import type { Manifest } from '../../catalog/types';
import { simpleName, type Bundle, type ProcessorNode, type ServiceNode } from '../../flow/graph';
import type { Rest } from './rest';

/** How the REST API names each kind of type, and each kind of component. */
const KINDS = {
  processor: { types: 'processor-types', field: 'processorTypes', path: 'processors', manifest: 'processors' },
  service: {
    types: 'controller-service-types',
    field: 'controllerServiceTypes',
    path: 'controller-services',
    manifest: 'controllerServices',
  },
} as const;

interface ListedType {
  readonly type: string;
  readonly bundle: Bundle;
  readonly controllerServiceApis?: RawExtension['providedApiImplementations'];
}

interface Descriptor extends Omit<RawProperty, 'allowableValues'> {
  readonly allowableValues?: readonly { readonly allowableValue: { readonly value: string } }[];
  readonly identifiesControllerService?: string;
}

interface Settings {
  readonly descriptors: Readonly<Record<string, Descriptor>>;
}

interface Instance {
  readonly id: string;
  readonly revision: { readonly version: number };
  readonly component: Partial<Settings> & {
    readonly config?: Settings;
    readonly relationships?: RawExtension['supportedRelationships'];
    readonly inputRequirement?: string;
  };
}

/**
 * Those types of these nodes that NiFi can run, though its manifest lacks them. The manifest has only what a NAR
 * documents, and a NAR's build may skip that, or fail at it with a mere warning.
 */
export async function undocumentedTypes(
  rest: Rest,
  nodes: readonly (ProcessorNode | ServiceNode)[],
): Promise<Manifest> {
  const bundles = [];
  for (const [kind, names] of Object.entries(KINDS)) {
    const wanted = new Set(nodes.flatMap((node) => (node.kind === kind ? node.type : [])));
    if (wanted.size === 0) continue;
    const listed = (await rest.get<Record<string, ListedType[]>>(`/flow/${names.types}`))[names.field]!;
    for (const each of listed.filter(({ type }) => wanted.has(type) || wanted.has(simpleName(type))))
      bundles.push({
        ...each.bundle,
        componentManifest: { [names.manifest]: [await describe(rest, names.path, each)] },
      });
  }
  return fromNifiManifest({ runtimeManifest: { bundles } });
}

/** Only an instance tells of its properties, so one is made and removed. */
async function describe(
  rest: Rest,
  path: string,
  { type, bundle, controllerServiceApis }: ListedType,
): Promise<RawExtension> {
  const request = { revision: { version: 0 }, component: { type, bundle } };
  const { id, revision, component } = await rest.call<Instance>('POST', `/process-groups/root/${path}`, request);
  await rest.call('DELETE', `/${path}/${id}?version=${revision.version}`);
  const descriptors = Object.entries(component.config?.descriptors ?? component.descriptors ?? {});
  return {
    type,
    propertyDescriptors: Object.fromEntries(descriptors.map(([name, descriptor]) => [name, propertyOf(descriptor)])),
    // An instance does not say, and NiFi's validation refuses a property that the type does not take.
    supportsDynamicProperties: true,
    supportedRelationships: component.relationships,
    inputRequirement: component.inputRequirement,
    providedApiImplementations: controllerServiceApis,
  };
}

function propertyOf({ allowableValues, identifiesControllerService, ...rest }: Descriptor): RawProperty {
  const scope = rest.expressionLanguageScope ?? '';
  return {
    ...rest,
    allowableValues: allowableValues?.map(({ allowableValue }) => allowableValue),
    typeProvidedByValue: identifiesControllerService ? { type: identifiesControllerService } : undefined,
    expressionLanguageScope: /FlowFile/.test(scope)
      ? 'FLOWFILE_ATTRIBUTES'
      : /Environment/.test(scope)
        ? 'ENVIRONMENT'
        : undefined,
  };
}
