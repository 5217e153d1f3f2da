import { messageOf } from '../../common/errors';
import type { ComponentContext } from '../api/definition';
import { rethrowRefusal } from '../api/refusal';
import type { FlowFile, ProcessSession } from '../api/session';

/** Sends the FlowFile to the first relationship and a clone to each other, with the route named in an attribute. */
export function routeToEach(
  session: ProcessSession,
  flowFile: FlowFile,
  attribute: string,
  routes: readonly string[],
): void {
  const copies = routes.map((route, index) => ({ route, copy: index === 0 ? flowFile : session.clone(flowFile) }));
  for (const { route, copy } of copies) {
    session.putAttribute(copy, attribute, route);
    session.provenance.route(copy, route);
    session.transfer(copy, route);
  }
}

/** `reason` is a message or an error. A refusal is thrown on. */
export function routeToFailure(
  { log }: Pick<ComponentContext, 'log'>,
  session: ProcessSession,
  flowFile: FlowFile,
  reason: unknown,
): void {
  rethrowRefusal(reason);
  log.error(`Routing ${String(flowFile)} to failure: ${messageOf(reason)}`);
  session.transfer(flowFile, 'failure');
}
