import { TestkitError } from '../common/errors';
import { defined } from '../common/options';
import type { Bundle } from '../flow/graph';
import type { ExtensionType, Manifest, ProcessorType, PropertyType, ServiceType } from './types';

/** NiFi and MiNiFi C++ both describe themselves in the C2 protocol's manifest. These are the fields that we read. */
export interface RawManifest {
  readonly version?: string;
  readonly buildInfo?: { readonly version?: string };
  readonly bundles: readonly (Bundle & {
    readonly componentManifest?: {
      readonly processors?: readonly RawExtension[];
      readonly controllerServices?: readonly RawExtension[];
    };
  })[];
}

export interface RawExtension {
  readonly type: string;
  readonly propertyDescriptors?: Readonly<Record<string, RawProperty>>;
  readonly supportsDynamicProperties?: boolean;
  readonly supportedRelationships?: readonly { readonly name: string }[];
  readonly supportsDynamicRelationships?: boolean;
  readonly inputRequirement?: string;
  readonly defaultSchedulingPeriodBySchedulingStrategy?: { readonly TIMER_DRIVEN?: string };
  readonly defaultPenaltyDuration?: string;
  readonly defaultYieldDuration?: string;
  readonly providedApiImplementations?: readonly { readonly type: string }[];
}

export interface RawProperty {
  readonly name: string;
  readonly displayName?: string;
  readonly required?: boolean;
  readonly defaultValue?: string;
  readonly allowableValues?: readonly { readonly value: string; readonly displayName?: string }[];
  readonly sensitive?: boolean;
  readonly expressionLanguageScope?: string;
  readonly typeProvidedByValue?: { readonly type: string };
  readonly dependencies?: readonly { readonly propertyName: string; readonly dependentValues?: readonly string[] }[];
}

const INPUTS: Partial<Record<string, ProcessorType['input']>> = {
  INPUT_REQUIRED: 'required',
  INPUT_FORBIDDEN: 'forbidden',
};

const SCOPES: Partial<Record<string, PropertyType['expressions']>> = {
  FLOWFILE_ATTRIBUTES: 'attributes',
  ENVIRONMENT: 'environment',
  VARIABLE_REGISTRY: 'environment',
};

/** The facts in the parsed answer to `GET /flow/runtime-manifest`, from NiFi 1.28 or 2.x. */
export function fromNifiManifest(json: unknown): Manifest {
  return readManifest(unwrap(json, 'runtimeManifest'));
}

/** The facts in the parsed answer to a MiNiFi C++ agent's `manifest` command. */
export function fromMinifiCppManifest(json: unknown): Manifest {
  return readManifest(unwrap(json, 'agentManifest'));
}

function unwrap(json: unknown, key: string): RawManifest {
  const raw = (json as Partial<Record<string, RawManifest>> | undefined)?.[key];
  if (raw && Array.isArray(raw.bundles)) return raw;
  throw new TestkitError('BAD_ARGUMENT', `This is not the expected manifest: it has no "${key}" with "bundles".`);
}

/** Engines list types, relationships, interfaces and some values in hash order. Sorted, the facts are stable. */
function readManifest(raw: RawManifest): Manifest {
  const read = <Type extends ExtensionType>(
    kind: 'processors' | 'controllerServices',
    convert: (extension: RawExtension, bundle: Bundle) => Type,
  ): Type[] =>
    raw.bundles
      .flatMap(({ group, artifact, version, componentManifest }) =>
        (componentManifest?.[kind] ?? []).map((extension) => convert(extension, { group, artifact, version })),
      )
      .sort((a, b) => compare(a.type, b.type) || compare(a.bundle.version, b.bundle.version));
  return {
    version: raw.version ?? raw.buildInfo?.version ?? 'unknown',
    processors: read('processors', readProcessor),
    services: read('controllerServices', readService),
  };
}

function compare(a: string, b: string): number {
  return a.localeCompare(b, 'en', { numeric: true });
}

function readExtension(raw: RawExtension, bundle: Bundle): ExtensionType {
  return {
    type: raw.type,
    bundle,
    properties: Object.values(raw.propertyDescriptors ?? {}).map(readProperty),
    dynamicProperties: raw.supportsDynamicProperties ?? false,
  };
}

function readProcessor(raw: RawExtension, bundle: Bundle): ProcessorType {
  return defined({
    ...readExtension(raw, bundle),
    relationships: (raw.supportedRelationships ?? []).map(({ name }) => name).sort(),
    dynamicRelationships: raw.supportsDynamicRelationships ?? false,
    input: INPUTS[raw.inputRequirement ?? ''] ?? 'allowed',
    defaultPeriod: unless('0 sec', raw.defaultSchedulingPeriodBySchedulingStrategy?.TIMER_DRIVEN),
    defaultPenalty: unless('30 sec', raw.defaultPenaltyDuration),
    defaultYield: unless('1 sec', raw.defaultYieldDuration),
  });
}

function readService(raw: RawExtension, bundle: Bundle): ServiceType {
  const provides = new Set(raw.providedApiImplementations?.map(({ type }) => type));
  return { ...readExtension(raw, bundle), provides: [...provides].sort() };
}

function readProperty(raw: RawProperty): PropertyType {
  const service = raw.typeProvidedByValue?.type;
  // For a service, the allowable values are the ids of whichever instances the engine had at that moment.
  const allowed = service === undefined ? raw.allowableValues?.map(({ value }) => value).sort(compare) : undefined;
  const displayNames = new Map(raw.allowableValues?.map(({ value, displayName }) => [value, displayName]));
  const shown = (allowed ?? []).flatMap((value) => {
    const name = unless(value, displayNames.get(value));
    return name === undefined ? [] : [[value, name] as const];
  });
  const dependsOn = raw.dependencies
    ?.map(({ propertyName, dependentValues }) =>
      defined({ name: propertyName, values: some(dependentValues?.toSorted()) }),
    )
    .sort((a, b) => compare(a.name, b.name));
  return defined({
    name: raw.name,
    displayName: unless(raw.name, raw.displayName),
    required: raw.required || undefined,
    default: raw.defaultValue ?? undefined,
    allowed: some(allowed),
    shownValues: shown.length > 0 ? Object.fromEntries(shown) : undefined,
    sensitive: raw.sensitive || undefined,
    expressions: SCOPES[raw.expressionLanguageScope ?? ''],
    service,
    dependsOn: some(dependsOn),
  });
}

function unless(usual: string, value: string | undefined): string | undefined {
  return value && value !== usual ? value : undefined;
}

function some<Item>(items: readonly Item[] | undefined): readonly Item[] | undefined {
  return items?.length ? items : undefined;
}
