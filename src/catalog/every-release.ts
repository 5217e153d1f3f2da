import { Catalog } from './catalog';
import { nifiManifest } from './manifests';
import { namesOf } from './property-history';
import { SERVICES_FROM_SOURCE } from './source-facts';
import type { ExtensionType, Manifest, PropertyType } from './types';

/** What the newest known NiFi has in its core bundles, and in those that flows use most. */
export function newestManifest(): Manifest {
  return (require('./generated/nifi-newest-manifest') as { manifest: Manifest }).manifest;
}

/**
 * What the typed factories offer: the types of the oldest release, in its names and with what they gained later, and
 * then the types that only the newest manifest or NiFi's source has.
 */
export function everyReleaseManifest(oldest = nifiManifest(), newest = newestManifest()): Manifest {
  const catalog = new Catalog(newest);
  const joined = <Type extends ExtensionType>(
    kind: 'processor' | 'service',
    old: readonly Type[],
    all: readonly Type[],
  ): Type[] => [
    ...old.map((type) => withLater(type, catalog[kind]({ type: type.type })?.properties ?? [])),
    ...all.filter(({ type }) => !old.some((each) => each.type === type)),
  ];
  const services = joined('service', oldest.services, newest.services);
  return {
    version: oldest.version,
    processors: joined('processor', oldest.processors, newest.processors),
    services: [...services, ...SERVICES_FROM_SOURCE.filter(({ type }) => !services.some((each) => each.type === type))],
  };
}

function withLater<Type extends ExtensionType>(type: Type, later: readonly PropertyType[]): Type {
  const added = new Set(later);
  const properties = type.properties.map((property): PropertyType => {
    const names = namesOf(type.type, property.name);
    const same = later.find(({ name }) => names.includes(name));
    if (!same) return { ...property, required: undefined };
    added.delete(same);
    const allowed = property.allowed && same.allowed && [...new Set([...property.allowed, ...same.allowed])];
    return { ...property, allowed, required: property.required && same.required };
  });
  return { ...type, properties: [...properties, ...[...added].map((each) => ({ ...each, required: undefined }))] };
}
