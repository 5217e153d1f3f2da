import type { Entity } from './entities';
import { refusal, type Rest } from './rest';

/** Gives the one user of a secured NiFi what its first administrator lacks. Groups inherit it from the root. */
export async function grantAll(rest: Rest): Promise<void> {
  const { processGroupFlow } = await rest.get<{ processGroupFlow: { id: string } }>('/flow/process-groups/root');
  const root = `/process-groups/${processGroupFlow.id}`;
  const writable = [root, `/data${root}`, '/parameter-contexts'];
  await grant(rest, 'read', [...writable, '/site-to-site']);
  await grant(rest, 'write', writable);
}

/** A public port inherits no policy. NiFi deletes the port's own policy together with the port. */
export function grantPort(rest: Rest, kind: 'input' | 'output', portId: string): Promise<void> {
  return grant(rest, 'write', [`/data-transfer/${kind}-ports/${portId}`]);
}

async function grant(rest: Rest, action: 'read' | 'write', resources: readonly string[]): Promise<void> {
  const users = (await rest.get<{ users: Entity[] }>('/tenants/users')).users.map(({ id }) => ({ id }));
  for (const resource of resources) {
    await rest
      .call('POST', '/policies', { revision: { version: 0 }, component: { action, resource, users } })
      .catch((error: unknown) => {
        // A NiFi that has restarted has the policy already.
        if (refusal(error, 409) === undefined) throw error;
      });
  }
}
