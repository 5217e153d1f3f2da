import { messageOf } from '../../common/errors';
import type { FlowProblem } from '../../flow/problems';
import type { ValidationFailure } from '../api/properties';
import type { Configuration } from './configuration';
import type { ConfiguredProperty } from './property';

/** Runs a component's own validators on its `active` properties. The `rejected` ones have a problem already, and are skipped. */
export function validateComponent(
  configuration: Configuration,
  active: readonly string[],
  rejected: ReadonlySet<string | undefined>,
  secret: readonly string[],
): FlowProblem[] {
  const { definition, listedProperties, dynamicProperties } = configuration;
  const failures = [...listedProperties.filter(({ name }) => active.includes(name)), ...dynamicProperties]
    .filter(({ name }) => !rejected.has(name))
    .flatMap((property) => propertyFailures(property, configuration));
  if (failures.length + rejected.size === 0) {
    try {
      const own = definition.validate?.(configuration) ?? [];
      failures.push(
        ...(Array.isArray(own)
          ? (own as ValidationFailure[])
          : [{ explanation: 'its validate() must return an array, and cannot be async' }]),
      );
    } catch (error) {
      failures.push({ explanation: messageOf(error) });
    }
  }
  return failures.map(({ subject, input, explanation }) => {
    const isSecret = input !== undefined && secret.includes(subject ?? '');
    return {
      component: configuration.name,
      ...(subject !== undefined && { subject }),
      ...(input !== undefined && !isSecret && { input }),
      explanation: isSecret && input !== '' ? explanation.replaceAll(input, '********') : explanation,
    };
  });
}

function propertyFailures(property: ConfiguredProperty, configuration: Configuration): ValidationFailure[] {
  const { name: subject, value: input, descriptor } = property;
  if (input === undefined) return [];
  const shown = descriptor.service ? { subject } : { subject, input };
  try {
    for (const validator of descriptor.validators ?? []) {
      const verdict = validator(subject, input, configuration);
      if (verdict === true) continue;
      const explanation =
        typeof verdict === 'object'
          ? 'its validator must return true or an explanation, and cannot be async'
          : verdict || 'is not valid';
      return [{ ...shown, explanation }];
    }
    const { problem } = property;
    return problem ? [{ ...shown, explanation: `${problem} (NiFi fails on it only when a FlowFile arrives)` }] : [];
  } catch (error) {
    return [{ ...shown, explanation: messageOf(error) }];
  }
}
