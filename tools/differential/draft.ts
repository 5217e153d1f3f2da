/** A flow in the making, and its flow definition. The kit's own writer is not used, since it is under test. */

export interface Group {
  readonly id: string;
  readonly parent?: Group;
  readonly concurrency?: string;
  readonly outboundPolicy?: string;
}

/** The id is also the name. */
export interface Node {
  readonly id: string;
  readonly group: Group;
  /** A processor's simple name, or `FUNNEL`, `INPUT_PORT` or `OUTPUT_PORT`. */
  readonly type: string;
  readonly properties: Record<string, string>;
  /** Fields of the definition, such as `autoTerminatedRelationships`. */
  readonly fields: Record<string, unknown>;
}

/** Where FlowFiles leave a node. */
export interface End {
  readonly node: Node;
  readonly relationship: string;
}

export interface Link {
  readonly id: string;
  readonly from: End;
  to: Node;
  readonly fields: Record<string, unknown>;
}

const CONNECTABLES = ['FUNNEL', 'INPUT_PORT', 'OUTPUT_PORT'];
const POSITION = { x: 0, y: 0 };

export class Draft {
  readonly root: Group;
  readonly groups: Group[] = [];
  readonly nodes: Node[] = [];
  readonly links: Link[] = [];
  /** The files that the flow reads, by their paths. */
  readonly files: Record<string, string> = {};
  /** The nodes before which FlowFiles may stay. Where the order of arrival decides which ones do, they are only counted. */
  readonly resting = new Map<string, 'compared' | 'counted'>();
  /** The links whose FlowFiles are all lost. */
  readonly losing: string[] = [];
  /** What the flow has in it, for the totals of a run. */
  readonly features = new Set<string>();

  constructor(name: string) {
    this.root = { id: name };
  }

  group(parent: Group, concurrency: string, outboundPolicy: string): Group {
    this.groups.push({ id: `${this.root.id}-group-${this.groups.length}`, parent, concurrency, outboundPolicy });
    return this.groups.at(-1)!;
  }

  add(group: Group, type: string, properties: Node['properties'] = {}, fields: Node['fields'] = {}): Node {
    this.nodes.push({ id: `${this.root.id}-${type}-${this.nodes.length}`, group, type, properties, fields });
    return this.nodes.at(-1)!;
  }

  link(from: End, to: Node, fields: Link['fields'] = {}): Link {
    this.links.push({ id: `${this.root.id}-link-${this.links.length}`, from, to, fields });
    return this.links.at(-1)!;
  }

  /** The process group, as NiFi exports one. */
  contents(group = this.root): object {
    const own = this.nodes.filter((node) => node.group === group);
    const ofType = (type: string): object[] =>
      own.filter((node) => node.type === type).map((node) => ({ ...identity(node.id), ...portFields(type) }));
    return {
      ...identity(group.id),
      flowFileConcurrency: group.concurrency ?? 'UNBOUNDED',
      flowFileOutboundPolicy: group.outboundPolicy ?? 'STREAM_WHEN_AVAILABLE',
      processGroups: this.groups.filter(({ parent }) => parent === group).map((child) => this.contents(child)),
      processors: own.filter(({ type }) => !CONNECTABLES.includes(type)).map(processorOf),
      funnels: ofType('FUNNEL'),
      inputPorts: ofType('INPUT_PORT'),
      outputPorts: ofType('OUTPUT_PORT'),
      connections: this.links.filter(({ from }) => groupAfter(from) === group).map(connectionOf),
    };
  }
}

/** The group in which a link from this end lies. */
export function groupAfter({ node }: End): Group {
  return node.type === 'OUTPUT_PORT' ? node.group.parent! : node.group;
}

export function definitionOf(flowContents: object): string {
  return JSON.stringify({ flowEncodingVersion: '1.0', flowContents, parameterContexts: {} });
}

export function identity(id: string): object {
  return { identifier: id, name: id, position: POSITION };
}

function portFields(type: string): object {
  return type === 'FUNNEL' ? {} : { type, concurrentlySchedulableTaskCount: 1, scheduledState: 'ENABLED' };
}

function processorOf({ id, type, properties, fields }: Node): object {
  const [folder, nar] = type === 'UpdateAttribute' ? ['attributes', 'update-attribute'] : ['standard', 'standard'];
  return {
    ...identity(id),
    type: `org.apache.nifi.processors.${folder}.${type}`,
    bundle: { group: 'org.apache.nifi', artifact: `nifi-${nar}-nar`, version: '2.3.0' },
    properties,
    propertyDescriptors: {},
    style: {},
    schedulingStrategy: 'TIMER_DRIVEN',
    schedulingPeriod: '0 sec',
    executionNode: 'ALL',
    penaltyDuration: '200 millis',
    yieldDuration: '100 millis',
    bulletinLevel: 'WARN',
    runDurationMillis: 0,
    concurrentlySchedulableTaskCount: 1,
    autoTerminatedRelationships: [],
    scheduledState: 'ENABLED',
    retryCount: 10,
    retriedRelationships: [],
    backoffMechanism: 'PENALIZE_FLOWFILE',
    maxBackoffPeriod: '400 millis',
    ...fields,
  };
}

function connectionOf({ id, from, to, fields }: Link): object {
  const connectable = ({ id, type, group }: Node): object => ({
    id,
    type: CONNECTABLES.includes(type) ? type : 'PROCESSOR',
    groupId: group.id,
  });
  return {
    identifier: id,
    name: id,
    source: connectable(from.node),
    destination: connectable(to),
    selectedRelationships: [from.relationship],
    backPressureObjectThreshold: 10_000,
    backPressureDataSizeThreshold: '1 GB',
    flowFileExpiration: '0 sec',
    prioritizers: [],
    bends: [],
    labelIndex: 0,
    zIndex: 0,
    ...fields,
  };
}
