import { nifiManifest } from '../../catalog/manifests';
import type { PropertyType } from '../../catalog/types';
import { simpleName } from '../../flow/graph';
import { BUILT_IN_PROCESSORS } from '.';

/** How much of one of NiFi's processors the embedded engine has. */
export interface ProcessorSupport {
  readonly name: string;
  readonly hasDynamicProperties: boolean;
  /** `choices` are those of the allowed values that run. */
  readonly supported: readonly (PropertyType & { readonly choices?: readonly string[] })[];
  /** Whole properties, or only their `values`. */
  readonly refused: readonly (PropertyType & { readonly values?: readonly string[] })[];
}

export function processorSupport(): ProcessorSupport[] {
  const all = BUILT_IN_PROCESSORS.map(({ name, properties = {}, dynamicProperties }): ProcessorSupport => {
    const facts = nifiManifest().processors.find(({ type }) => type === name)!.properties;
    return {
      name: simpleName(name),
      hasDynamicProperties: dynamicProperties !== undefined,
      supported: facts
        .filter((fact) => properties[fact.name])
        .map((fact) => ({ ...fact, choices: properties[fact.name]!.only ?? fact.allowed })),
      refused: facts.flatMap((fact) => {
        if (!properties[fact.name]) return fact;
        const { only } = properties[fact.name]!;
        return only ? { ...fact, values: fact.allowed?.filter((value) => !only.includes(value)) } : [];
      }),
    };
  });
  return all.sort((first, second) => first.name.localeCompare(second.name, 'en'));
}
