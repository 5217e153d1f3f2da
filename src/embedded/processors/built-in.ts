import type { ProcessorDefinition, ServiceDefinition } from '../api/definition';
import type { PropertyDescriptor, PropertyValidator } from '../api/properties';

/** What the engine adds to NiFi's facts about a property that it supports. */
export interface PropertySupport {
  readonly validators?: readonly PropertyValidator[];
  /** The supported values, where they are fewer than NiFi's. */
  readonly only?: readonly string[];
  /** Says to the compiler that the property is never unset: NiFi requires it, or has a default. */
  readonly required?: true;
  /** Says to the compiler which service the property refers to. */
  readonly service?: PropertyDescriptor['service'];
}

type Supported = Readonly<Record<string, PropertySupport>>;

/**
 * A definition without what NiFi's manifest knows: defaults, allowable values, expression scopes, relationships.
 * `name` is NiFi's full class name, and `properties` are those supported, by NiFi's names.
 * Any other property is refused unless it has its default.
 */
export type BuiltInProcessor<P extends Supported = Supported, S = unknown> = Omit<
  ProcessorDefinition<P, string, string, S>,
  'relationships' | 'input'
>;

export type BuiltInService<P extends Supported = Supported, Api = unknown> = Omit<
  ServiceDefinition<P, Api>,
  'provides'
>;

export function builtIn<const P extends Supported, S = undefined>(processor: BuiltInProcessor<P, S>): BuiltInProcessor {
  return processor as unknown as BuiltInProcessor;
}

export function builtInService<const P extends Supported, Api>(
  service: BuiltInService<P, Api>,
): { readonly definition: BuiltInService<Supported, Api> } {
  return { definition: service as unknown as BuiltInService<Supported, Api> };
}
