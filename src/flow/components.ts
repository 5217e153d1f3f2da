import { TestkitError } from '../common/errors';
import { checkKind, checkOptions, defined, oneOf, RECORD, TEXT } from '../common/options';
import type { GroupNode } from './graph';
import { chainOf, Flow, type Branch } from './flow';
import type { ExtensionSpec, FlowService, Part, PortPart, RemoteGroup, PortOptions, ServicePart } from './parts';

function flowOf<Relationship extends string>(part: Part): Flow<Relationship> {
  const step = { after: [], facts: [{ kind: 'part', part } as const] };
  return new Flow({ step, heads: [part], tails: [{ part, settings: {} }] });
}

/** What every processor factory is made of. */
export function processorFlow<Relationship extends string = string>(spec: ExtensionSpec): Flow<Relationship> {
  return flowOf({ kind: 'processor', ...spec, properties: { ...spec.properties } });
}

/** What every controller service factory is made of. */
export function serviceOf<Api extends string = string>(spec: ServicePart): FlowService<Api> {
  const part = { ...spec, properties: { ...spec.properties } };
  return Object.freeze({ part, named: (name: string) => serviceOf<Api>({ ...part, name }) });
}

/** Joins several connections into one. */
export function Funnel(): Flow<never> {
  return flowOf({ kind: 'funnel' });
}

/** Several flows as one, side by side: `.to()` then connects the last component of each. */
export function merge<Relationship extends string>(...flows: readonly Flow<Relationship>[]): Flow<Relationship> {
  return new Flow(chainOf(flows, 'merge()'));
}

/**
 * Puts a flow's components in a process group. Connections across its border get ports by themselves.
 * `settings` are NiFi's fields of a group, such as `flowFileConcurrency`.
 */
export function ProcessGroup<Relationship extends string>(
  name: string,
  contents: Flow<Relationship> | readonly Flow<Relationship>[],
  settings?: GroupNode['settings'],
): Flow<Relationship> {
  checkKind('The name of a ProcessGroup, which comes first,', name, TEXT);
  const chain = chainOf(contents as Branch, 'ProcessGroup()');
  return new Flow({
    ...chain,
    step: {
      after: [chain.step],
      facts: [{ kind: 'group', name, inner: chain.step, settings: settings && { ...settings } }],
    },
  });
}

/**
 * Another deployment, by its URL, for site-to-site. The transport is raw sockets unless it says `HTTP`.
 *
 * @example
 * const centre = RemoteProcessGroup('http://centre:8080/nifi', { transport: 'HTTP' });
 * await cluster.deployFlow(GetFile('/tmp/input').to(InputPort('from-edge', centre)));
 * @see node_modules/nifi-testkit/docs/site-to-site.md
 */
export function RemoteProcessGroup(url: string, options: Partial<Omit<RemoteGroup, 'url'>> = {}): RemoteGroup {
  checkKind('The URL of a RemoteProcessGroup', url, TEXT);
  checkOptions('RemoteProcessGroup()', options, {
    transport: oneOf('RAW', 'HTTP'),
    timeout: TEXT,
    yieldDuration: TEXT,
    settings: RECORD,
  });
  return Object.freeze({ url, transport: 'RAW', ...defined(options) });
}

/**
 * With a remote group, a flow that ends in this port sends to it, and a flow that starts from it receives.
 * Without one it is a public port, or a process group's own.
 */
export function InputPort(name: string, remote?: RemoteGroup, options: PortOptions = {}): Flow<never> {
  return port({ kind: 'input-port', name, remote, options });
}

/**
 * With a remote group, a flow that starts from this port pulls from it, and a flow that ends in it offers FlowFiles.
 * Without one it is a public port, or a process group's own.
 */
export function OutputPort(name: string, remote?: RemoteGroup, options: PortOptions = {}): Flow<never> {
  return port({ kind: 'output-port', name, remote, options });
}

function port(part: PortPart): Flow<never> {
  checkKind('The name of a port', part.name, TEXT);
  if (part.remote !== undefined && !TEXT.fits(part.remote?.url))
    throw new TestkitError('BAD_ARGUMENT', `The port "${part.name}" takes a RemoteProcessGroup(url) after its name.`);
  checkOptions(`The port "${part.name}"`, part.options, [
    'compressed',
    'batch',
    'concurrentTasks',
    'public',
    'failure',
  ]);
  return flowOf({ ...part, options: defined(part.options) });
}
