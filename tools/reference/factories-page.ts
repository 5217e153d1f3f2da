import { factoriesOf, isNeeded } from '../../src/catalog/codegen/factories';
import { nameOptions } from '../../src/catalog/codegen/names';
import * as common from '../../src/catalog/common-factories';
import { everyReleaseManifest } from '../../src/catalog/every-release';
import { minifiCppManifest, nifiManifest } from '../../src/catalog/manifests';
import type { Manifest, ProcessorType, ServiceType } from '../../src/catalog/types';
import { simpleName } from '../../src/flow/graph';
import { table } from './markdown';

/** One row for each factory. Their thousands of options are left to the editor. */
export function factoriesPage(): string {
  return [
    '# Factories',
    'Each factory takes one object, whose options are the properties of the component in camel case. Your editor lists them, with their defaults and allowed values. For a type that is not here, use [`Processor`](dsl.md#processor) or [`ControllerService`](dsl.md#controllerservice), or run [`codegen`](cli.md#codegen).',
    ...tablesOf('NiFi', '', everyReleaseManifest(nifiManifest())),
    ...tablesOf('MiNiFi C++', 'minifiCpp.', minifiCppManifest()),
  ].join('\n\n');
}

function tablesOf(engine: string, prefix: string, manifest: Manifest): string[] {
  const factories = [...factoriesOf(manifest)].sort(([a], [b]) => a.localeCompare(b, 'en'));
  const processors = factories.flatMap(([name, type]) =>
    'relationships' in type ? [[...cellsOf(prefix + name, type), relationshipsOf(type)]] : [],
  );
  const services = factories.flatMap(([name, type]) =>
    'provides' in type ? [[...cellsOf(prefix + name, type), type.provides.map(simpleName).join(', ')]] : [],
  );
  return [
    `## ${engine} processors`,
    table(['Factory', 'Required options', 'Relationships'], processors),
    `## ${engine} controller services`,
    table(['Factory', 'Required options', 'Serves as'], services),
  ];
}

function cellsOf(name: string, { properties }: ProcessorType | ServiceType): string[] {
  if (name in common) return [`[\`${name}\`](dsl.md#${name.toLowerCase()})`, 'See its signature'];
  const needed = [...nameOptions(properties)].filter(([, property]) => isNeeded(property));
  return [`\`${name}\``, needed.map(([option]) => `\`${option}\``).join(', ')];
}

function relationshipsOf({ relationships, dynamicRelationships }: ProcessorType): string {
  return [...relationships, ...(dynamicRelationships ? ['those that you add'] : [])].join(', ');
}
