import { TestkitError } from '../common/errors';
import { checkObject, checkOptions, defined } from '../common/options';
import { nearest } from '../common/suggest';
import { processorFlow, serviceOf } from '../flow/components';
import type { Flow } from '../flow/flow';
import { simpleName } from '../flow/graph';
import type { ExtensionSpec, FlowService, PropertyValue } from '../flow/parts';
import type { Dynamic, Factory, OpenFactory, RoutingFactory } from './factory-types';

/** All that generated modules are made of. */

export type { Flow, FlowService };
export type * from './factory-types';

/** Each option's property name. `dynamicProperties: true` marks a type that takes dynamic properties. */
type PropertyNames<Options> = { readonly [Option in keyof Options]-?: Option extends keyof Dynamic ? true : string };
type Names = Readonly<Record<string, string | true>>;

const OPTIONS = new WeakMap<object, Names>();

/** The options of a factory that `processor` made, for a shorter signature on top of it. */
export function optionsOf(factory: object): string[] {
  return Object.keys(OPTIONS.get(factory) ?? {});
}

/** Makes the factory of a processor, given the name of the property that each option sets. */
export function processor<Options extends object, Relationship extends string>(
  type: string,
  names: PropertyNames<Options>,
): Factory<Options, Flow<Relationship>> {
  const factory = (options?: Options): Flow<Relationship> => processorFlow(specOf(type, names, options, false));
  OPTIONS.set(factory, names);
  return factory;
}

/** Makes the factory of a processor whose dynamic properties are written among its options. */
export function openProcessor<Options extends object, Relationship extends string>(
  type: string,
  names: PropertyNames<Options>,
): OpenFactory<Options, Relationship> {
  return (...[options]) => processorFlow(specOf(type, names, options, true));
}

/** Makes the factory of a processor whose dynamic properties are also relationships. */
export function routingProcessor<Options extends object, Relationship extends string>(
  type: string,
  names: PropertyNames<Options>,
): RoutingFactory<Options, Relationship> {
  return (options) => processorFlow(specOf(type, names, options, true));
}

/** Makes the factory of a controller service, given the name of the property that each option sets. */
export function service<Options extends object, Api extends string>(
  type: string,
  names: PropertyNames<Options>,
): Factory<Options, FlowService<Api>> {
  return (options?: Options) => serviceOf(specOf(type, names, options, false));
}

/** Turns a factory's options into properties. In an open factory, other keys are dynamic properties. */
export function specOf(type: string, names: Names, options: unknown = {}, isOpen: boolean): ExtensionSpec {
  const owner = `${simpleName(type)}()`;
  checkObject(owner, 'options', options);
  if (isOpen) refuseNearMisses(owner, options, names);
  else checkOptions(owner, options, Object.keys(names));

  const { dynamicProperties = {}, ...rest } = defined(options as Dynamic);
  checkObject(owner, 'dynamicProperties', dynamicProperties);
  const properties = Object.entries<PropertyValue>(rest).map(([option, value]) => [
    Object.hasOwn(names, option) ? names[option] : option,
    value,
  ]);
  return { type, properties: { ...dynamicProperties, ...Object.fromEntries(properties) } };
}

function refuseNearMisses(owner: string, options: object, names: Names): void {
  for (const key of Object.keys(options).filter((key) => !Object.hasOwn(names, key))) {
    const meant = nearest(key, Object.keys(names));
    if (meant === undefined) continue;
    throw new TestkitError(
      'BAD_ARGUMENT',
      `${owner} has no option "${key}". Did you mean "${meant}"? ` +
        `For a dynamic property of that name, write { dynamicProperties: { ${JSON.stringify(key)}: ... } }.`,
    );
  }
}
