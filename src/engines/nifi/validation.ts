import type { Catalog } from '../../catalog/catalog';
import { nameProblems } from '../../catalog/validate-properties';
import { poll } from '../../common/poll';
import { extensionsOf } from '../../flow/extensions';
import type { FlowProblem } from '../../flow/problems';
import type { Entity, ProcessorEntity, ServiceEntity, Validated } from './entities';
import { STEP_TIMEOUT_MS, type ImportedFlow } from './imported-flow';
import { isAboutServiceState, withoutComponent } from './internals';

/**
 * Enables the services, each after those that it needs: enabled together, they wait a second for each other.
 * Stops at the first layer that has problems.
 */
export async function enableServices(flow: ImportedFlow): Promise<FlowProblem[]> {
  const waiting = new Map(
    flow.graph.services.filter((service) => !service.disabled).map((service) => [service.id, service]),
  );
  const settle = (
    layer: ReadonlySet<string>,
    isSettled: (service: ServiceEntity) => boolean,
  ): Promise<ServiceEntity[]> => {
    const read = async (): Promise<ServiceEntity[] | false> => {
      const services = (await flow.services()).filter(({ id }) => layer.has(flow.graphId(id) ?? ''));
      return services.every(isSettled) && services;
    };
    return poll(
      read,
      STEP_TIMEOUT_MS,
      () => `NiFi did not finish enabling: ${[...layer].map((id) => waiting.get(id)!.name).join(', ')}.`,
    );
  };

  while (waiting.size > 0) {
    const ready = [...waiting.values()].filter(
      ({ properties }) => !Object.values(properties).some((value) => waiting.has(value ?? '')),
    );
    // Services that need each other in a ring are invalid, and NiFi says so.
    const layer = new Set(ready.length > 0 ? ready.map(({ id }) => id) : waiting.keys());
    const services = await settle(
      layer,
      ({ component }) => component.validationStatus !== 'VALIDATING' && !isStale(component),
    );
    const invalid = services.flatMap(validationProblems);
    if (invalid.length > 0) return invalid;

    const components = Object.fromEntries(services.map(({ id, revision }) => [id, revision]));
    await flow.rest.call('PUT', `/flow/process-groups/${flow.id}/controller-services`, {
      id: flow.id,
      state: 'ENABLED',
      components,
    });
    const enabled = await settle(
      layer,
      (service) => service.component.state === 'ENABLED' || bulletinProblems(service).length > 0,
    );
    const failed = enabled.filter(({ component }) => component.state !== 'ENABLED').flatMap(bulletinProblems);
    if (failed.length > 0) return failed;
    for (const id of layer) waiting.delete(id);
  }
  return [];
}

/** NiFi validates again in the background when a service has been enabled, so this verdict is about to change. */
export function isStale({ validationErrors = [] }: Validated): boolean {
  return validationErrors.some(isAboutServiceState);
}

export function validationProblems({ component }: Pick<Entity<Validated>, 'component'>): FlowProblem[] {
  if (component.state === 'DISABLED' && 'relationships' in component) return [];
  return (component.validationErrors ?? []).map((error) => {
    const [, subject, input, explanation = error] =
      /^'(.*?)' (?:validated against '(.*)' )?is invalid because (.*)$/s.exec(error) ?? [];
    return { component: component.name, subject, input, explanation };
  });
}

export function bulletinProblems({ component, bulletins = [] }: Entity): FlowProblem[] {
  const error = bulletins.find(({ bulletin }) => bulletin?.level === 'ERROR')?.bulletin;
  return error
    ? [{ component: component.name, explanation: `failed to start: ${withoutComponent(error.message)}` }]
    : [];
}

/** Misspelled names. NiFi renames an older version's properties on import, so a suspect is judged by what NiFi now holds. */
export async function misnamedProperties(flow: ImportedFlow, catalog: Catalog): Promise<FlowProblem[]> {
  const suspects = extensionsOf(flow.graph).filter(
    (node) => !node.disabled && nameProblems(node, catalog.typeOf(node)!).length > 0,
  );
  const problems = suspects.map(async (node) => {
    const id = flow.nifiId(node.id);
    const properties =
      node.kind === 'processor'
        ? (await flow.rest.get<ProcessorEntity>(`/processors/${id}`)).component.config.properties
        : (await flow.rest.get<ServiceEntity>(`/controller-services/${id}`)).component.properties;
    return nameProblems({ name: node.name, properties }, catalog.typeOf(node)!);
  });
  return (await Promise.all(problems)).flat();
}
