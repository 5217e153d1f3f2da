import { fileURLToPath } from 'node:url';
import { specOf } from '../../catalog/factory';
import type { Dynamic, Factory, OneOf, Value } from '../../catalog/factory-types';
import { TestkitError } from '../../common/errors';
import { processorFlow, serviceOf } from '../../flow/components';
import type { Flow } from '../../flow/flow';
import type { ExtensionSpec, FlowService } from '../../flow/parts';
import { checkDefinition, PROCESSOR, SERVICE } from './check-definition';
import type { ProcessorDefinition, ServiceDefinition } from './definition';
import type { PropertyDescriptors } from './properties';
import { DEFINITIONS, type Definition } from './registry';

type None = Record<never, never>;
type Mandatory<P> = {
  [K in keyof P]: P[K] extends { readonly default: string } | { readonly dependsOn: unknown }
    ? never
    : P[K] extends { readonly required: true }
      ? K
      : never;
}[keyof P];
type OptionOf<D> = D extends { readonly service: unknown }
  ? FlowService
  : D extends { readonly allowed: readonly (infer Allowed)[] }
    ? OneOf<Allowed>
    : Value;
type Options<P> = Dynamic & { readonly [K in Mandatory<P>]: OptionOf<P[K]> } & {
  readonly [K in Exclude<keyof P, Mandatory<P>>]?: OptionOf<P[K]> | null;
};

/** Makes a component of a flow, as `GetFile` does. */
export type ProcessorFactory<P extends PropertyDescriptors, R extends string, D extends string, S> = Factory<
  Options<P>,
  Flow<R | D>
> & { readonly definition: ProcessorDefinition<P, R, D, S> };

/** Makes a controller service for a flow. */
export type ServiceFactory<P extends PropertyDescriptors, Api> = Factory<Options<P>, FlowService<string>> & {
  readonly definition: ServiceDefinition<P, Api>;
};

type Merged<Base, Own> = Omit<Base, keyof Own> & Own;
type Inheritable<T extends { onTrigger: unknown }> = Omit<T, 'properties' | 'relationships' | 'onTrigger'> &
  Partial<Pick<T, 'onTrigger'>>;

/**
 * Defines a processor for the embedded engine. With `extends`, it adds to another one's properties and relationships,
 * and has whatever else it does not replace.
 *
 * @example
 * const Shout = defineProcessor({
 *   name: 'Shout',
 *   relationships: { success: 'The text in capitals' },
 *   async onTrigger(context, session) {
 *     const flowFile = session.get();
 *     if (!flowFile) return;
 *     await session.write(flowFile, (await session.readText(flowFile)).toUpperCase());
 *     session.transfer(flowFile, 'success');
 *   },
 * });
 */
export function defineProcessor<
  const P extends PropertyDescriptors = None,
  R extends string = never,
  BaseP extends PropertyDescriptors = None,
  BaseR extends string = never,
  BaseD extends string = never,
  BaseS = undefined,
  D extends string = BaseD,
  S = BaseS,
>(
  definition: {
    /** Another factory. Properties and relationships are merged, and any other field replaces that of the base. */
    readonly extends?: { readonly definition: ProcessorDefinition<BaseP, BaseR, BaseD, BaseS> };
    /** Its properties. Each key is an option of the factory. */
    readonly properties?: P;
    /** The description of each relationship, by its name. */
    readonly relationships?: Readonly<Record<R, string>>;
  } & Inheritable<ProcessorDefinition<NoInfer<Merged<BaseP, P>>, NoInfer<BaseR | R>, D, S>>,
): ProcessorFactory<Merged<BaseP, P>, BaseR | R, D, S> {
  return processorIn(callerOf(defineProcessor), definition as Extending) as never;
}

/**
 * Defines a controller service for the embedded engine.
 *
 * @example
 * const Rates = defineService({ name: 'Rates', onEnabled: () => new Map([['EUR', 1.1]]) });
 * @see node_modules/nifi-testkit/docs/custom-processors.md
 */
export function defineService<const P extends PropertyDescriptors = None, Api = unknown>(
  definition: ServiceDefinition<P, Api>,
): ServiceFactory<P, Api> {
  return serviceIn(callerOf(defineService), definition as ServiceDefinition) as never;
}

/** `defineProcessor` and `defineService` for a module in a bundle, where the call stack does not show the module's name. */
export function definersIn(module: string): object {
  return {
    defineProcessor: (definition: Extending) => processorIn(module, definition),
    defineService: (definition: ServiceDefinition) => serviceIn(module, definition),
  };
}

type Extending = Partial<ProcessorDefinition> & { readonly extends?: { readonly definition: ProcessorDefinition } };

function processorIn(module: string, { extends: parent, ...own }: Extending): unknown {
  checkDefinition(own, PROCESSOR);
  const base = parent?.definition;
  const properties = { ...base?.properties, ...own.properties };
  const definition = { ...base, ...own, properties, relationships: { ...base?.relationships, ...own.relationships } };
  return factoryIn(module, definition as ProcessorDefinition, processorFlow);
}

function serviceIn(module: string, definition: ServiceDefinition): unknown {
  checkDefinition(definition, SERVICE);
  return factoryIn(module, definition, serviceOf);
}

function factoryIn(module: string, definition: Definition, make: (spec: ExtensionSpec) => unknown): unknown {
  const { name: type, properties: descriptors = {} } = definition;
  const hook = make === serviceOf ? 'onEnabled' : 'onTrigger';
  if (!type || !(hook in definition)) {
    throw new TestkitError('BAD_ARGUMENT', `The definition of ${type || 'a component'} needs a name and ${hook}().`);
  }
  const implementation = DEFINITIONS.add(module, definition);
  const names = Object.fromEntries(Object.entries(descriptors).map(([key, { name = key }]) => [key, name]));
  const known = { ...names, ...(definition.dynamicProperties && { dynamicProperties: true as const }) };
  const factory = (options?: unknown): unknown => make({ ...specOf(type, known, options, false), implementation });
  return Object.assign(factory, { definition });
}

function callerOf(callee: (...values: never[]) => unknown): string {
  const original = Object.getOwnPropertyDescriptor(Error, 'prepareStackTrace');
  const trace: { stack?: string } = {};
  Error.prepareStackTrace = (_, [caller]) => caller?.getFileName() ?? '';
  Error.captureStackTrace(trace, callee);
  const file = trace.stack!;
  Error.prepareStackTrace = original?.value as typeof Error.prepareStackTrace;
  return file.startsWith('file:') ? fileURLToPath(file) : file;
}
