import type { Catalog } from '../../../catalog/catalog';
import { sourcesOf } from '../../../catalog/sources';
import { byId } from '../../../common/collections';
import { defined } from '../../../common/options';
import { extensionsOf } from '../../../flow/extensions';
import { destinationsOf } from '../../../flow/flow-index';
import { isProcessor, isRemotePort, simpleName } from '../../../flow/graph';
import type { ComponentNode, FlowGraph, ProcessorNode, RemotePortNode } from '../../../flow/graph';
import type { FlowProblem } from '../../../flow/problems';
import { onlyOnNifi } from '../../../flow/stateless';
import { isAgentCron } from './cron';
import { adviceFirst } from '../../../common/advice';

/** What a flow may ask for besides properties, and the agent would ignore or get wrong without a word. */

type Refusal = readonly [applies: unknown, subject: string | undefined, explanation: string, input?: string];

export const UNCLONED_ATTRIBUTES = ['uuid', 'alternate.identifier', 'discard.reason'];
const ARRIVAL_ORDER = 'FirstInFirstOutPrioritizer';

/** What an agent's manifest does not tell, and only a trial shows. */
export interface Abilities {
  /** Whether it reads the batch settings of a remote port. */
  readonly readsBatch?: boolean;
}

export function settingRefusals(graph: FlowGraph, catalog: Catalog, abilities: Abilities): FlowProblem[] {
  const isNative = graph.origin?.dialect === 'minifi-cpp';
  const nodes = byId(graph.components);
  const fed = destinationsOf(graph.connections);
  const of = (component: string, refusals: readonly Refusal[]): FlowProblem[] =>
    refusals.flatMap(([applies, subject, explanation, input]) =>
      applies ? defined({ component, subject, input, explanation }) : [],
    );
  return [
    ...graph.components.flatMap((node) => of(node.name, componentRefusals(node, fed.has(node.id), abilities))),
    ...sourcesOf(graph, catalog).flatMap(({ id, name }) =>
      of(name, [[fed.has(id), undefined, 'is a source that is connected to itself, so MiNiFi C++ would never run it']]),
    ),
    ...extensionsOf(graph).flatMap(({ name, implementation, annotationData, properties }) =>
      of(name, [
        [implementation, undefined, "is written in TypeScript, which only engine: 'embedded' runs"],
        [annotationData?.includes('<rules'), 'annotationData', 'MiNiFi C++ has no advanced rules'],
        ...UNCLONED_ATTRIBUTES.map((key): Refusal => [
          key in properties,
          key,
          'MiNiFi C++ drops this attribute from a clone, and a watched FlowFile may be one',
        ]),
      ]),
    ),
    ...graph.groups.flatMap(({ name, variables = {}, settings = {} }) =>
      of(name, [
        [Object.keys(variables).length, 'variables', 'MiNiFi C++ has no variable registry. Use parameters'],
        ...['flowFileConcurrency', 'flowFileOutboundPolicy', 'executionEngine'].map((key): Refusal => [
          settings[key],
          key,
          key === 'executionEngine' ? onlyOnNifi(name) : 'MiNiFi C++ ignores it',
        ]),
      ]),
    ),
    ...graph.connections.flatMap(({ sourceId, destinationId, prioritizers = [] }) =>
      of(`${nodes.get(sourceId)?.name} -> ${nodes.get(destinationId)?.name}`, [
        [
          !isNative && prioritizers.some((type) => simpleName(type) !== ARRIVAL_ORDER),
          'prioritizers',
          'MiNiFi C++ ignores them, and keeps the order of arrival',
        ],
      ]),
    ),
  ];
}

function componentRefusals(node: ComponentNode, hasInput: boolean, abilities: Abilities): Refusal[] {
  return [
    [
      'disabled' in node && node.disabled,
      undefined,
      'is disabled, but MiNiFi C++ would run it. Deploy the flow `without` it',
    ],
    [
      'public' in node && node.public,
      undefined,
      `is a public port, but MiNiFi C++ is only a site-to-site client. ${adviceFirst('useNifi')}`,
    ],
    ...(isProcessor(node) ? processorRefusals(node, hasInput) : []),
    ...(isRemotePort(node) ? clientRefusals(node, abilities) : []),
  ];
}

function processorRefusals({ schedule, retry, concurrentTasks = 1 }: ProcessorNode, hasInput: boolean): Refusal[] {
  const cron = schedule?.strategy === 'cron' ? schedule.expression : undefined;
  return [
    [retry?.relationships.length, 'retry', 'MiNiFi C++ does not retry relationships. Use RetryFlowFile'],
    [concurrentTasks > 255, 'concurrentTasks', 'MiNiFi C++ ignores a number above 255'],
    [schedule?.strategy === 'event' && !hasInput, 'schedule', 'a processor without input cannot be event-driven'],
    [
      cron !== undefined && !isAgentCron(cron),
      'schedule',
      'is no cron expression for MiNiFi C++, such as "0 */5 * * * ?"',
      cron,
    ],
  ];
}

/** Pulling and compressing fail only with certain data, so no trial shows it. Both were seen on 0.99.2 and 1.0.0-RC1. */
function clientRefusals({ kind, compressed, batch }: RemotePortNode, { readsBatch }: Abilities): Refusal[] {
  return [
    [
      kind === 'remote-output-port',
      undefined,
      'MiNiFi C++ cannot pull over site-to-site: it hangs, or loses FlowFiles',
    ],
    [compressed, 'compressed', 'MiNiFi C++ ignores it, or fails when it compresses several FlowFiles at once'],
    [!readsBatch && Object.keys(batch ?? {}).length, 'batch', 'this MiNiFi C++ ignores it'],
  ];
}
