import { checkOptions, FLAG, oneOf, RECORD, TEXT, TEXTS, type Kind } from '../../common/options';
import type { ComponentDefinition, ProcessorDefinition, ServiceDefinition } from './definition';
import type { PropertyDescriptor } from './properties';

const FUNCTION: Kind = { noun: 'a function', fits: (value) => typeof value === 'function' };

const COMPONENT: Record<keyof ComponentDefinition, Kind> = {
  name: TEXT,
  description: TEXT,
  tags: TEXTS,
  seeAlso: TEXTS,
  properties: RECORD,
  dynamicProperties: RECORD,
  validate: FUNCTION,
};

export const PROCESSOR: Record<keyof ProcessorDefinition, Kind> = {
  ...COMPONENT,
  readsAttributes: RECORD,
  writesAttributes: RECORD,
  relationships: RECORD,
  dynamicRelationships: FUNCTION,
  input: oneOf('required', 'allowed', 'forbidden'),
  triggerWhenEmpty: FLAG,
  triggerSerially: FLAG,
  onScheduled: FUNCTION,
  onTrigger: FUNCTION,
  onStopped: FUNCTION,
};

export const SERVICE: Record<keyof ServiceDefinition, Kind> = {
  ...COMPONENT,
  provides: TEXTS,
  onEnabled: FUNCTION,
  onDisabled: FUNCTION,
};

const PROPERTY: Record<keyof PropertyDescriptor, Kind> = {
  name: TEXT,
  displayName: TEXT,
  description: TEXT,
  required: FLAG,
  default: TEXT,
  allowed: TEXTS,
  sensitive: FLAG,
  expressions: oneOf('attributes', 'environment'),
  dependsOn: { noun: 'an array', fits: Array.isArray },
  service: { noun: 'the factory of a service, or a name', fits: (value) => TEXT.fits(value) || FUNCTION.fits(value) },
  validators: {
    noun: 'an array with only functions in it',
    fits: (value) => Array.isArray(value) && value.every(FUNCTION.fits),
  },
};

/** A misspelled `sensitive` or `required` would otherwise do nothing, in silence. */
export function checkDefinition(
  definition: Partial<ComponentDefinition>,
  fields: Readonly<Record<string, Kind>>,
): void {
  const owner = definition.name ?? 'a component';
  checkOptions(`The definition of ${owner}`, definition, fields);
  const { properties, dynamicProperties = {} } = definition;
  for (const [key, descriptor] of Object.entries({ dynamicProperties, ...properties }))
    checkOptions(`"${key}" of ${owner}`, descriptor, PROPERTY);
}
