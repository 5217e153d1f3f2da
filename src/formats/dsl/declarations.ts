import type { Catalog } from '../../catalog/catalog';
import { historyOf } from '../../catalog/property-history';
import { markProperties } from '../../catalog/resolve';
import { byId } from '../../common/collections';
import { serviceReferences } from '../../flow/edit/usage';
import type { ComponentNode, FlowGraph, ProcessorNode, RemoteGroupNode, ServiceNode } from '../../flow/graph';
import { simpleName } from '../../flow/graph';
import { NIFI_DEFAULTS } from '../flow-definition';
import { call, Code, Identifiers, optionalCall } from './syntax';

export function unless<Value>(value: Value, usual: unknown): Value | undefined {
  return value === usual ? undefined : value;
}

/** Writes one `const` for each node when it is first asked for, so that each comes after those that it uses. */
export class Declarations {
  readonly lines: string[] = [];
  readonly imports = new Set<string>();
  readonly #graph: FlowGraph;
  readonly #catalog: Catalog;
  readonly #services: Map<string, ServiceNode>;
  readonly #remoteGroups: Map<string, RemoteGroupNode>;
  readonly #identifiers = new Identifiers();
  readonly #variables = new Map<string, string>();

  constructor(graph: FlowGraph, catalog: Catalog) {
    this.#graph = graph;
    this.#catalog = catalog;
    this.#services = byId(graph.services);
    this.#remoteGroups = byId(graph.remoteGroups);
  }

  /** A call of one of the package's exports. */
  use(factory: string, ...values: readonly unknown[]): string {
    this.imports.add(factory);
    return call(factory, ...values);
  }

  variableOf(node: ComponentNode | ServiceNode): string {
    return this.#declare(node.id, node.name, () => this.#expression(node));
  }

  #declare(id: string, name: string, expression: () => string): string {
    const known = this.#variables.get(id);
    if (known !== undefined) return known;
    const variable = this.#identifiers.claim(name);
    this.#variables.set(id, variable);
    this.lines.push(`const ${variable} = ${expression()};`);
    return variable;
  }

  #expression(node: ComponentNode | ServiceNode): string {
    const factory = node.kind.endsWith('input-port') ? 'InputPort' : 'OutputPort';
    switch (node.kind) {
      case 'service':
        return this.#extension('ControllerService', node);
      case 'processor':
        return this.#extension('Processor', node) + this.#settings(node);
      case 'funnel':
        return this.use('Funnel') + call('.named', node.name);
      case 'input-port':
      case 'output-port': {
        const isOuter = node.groupId === this.#graph.groups[0]!.id;
        return this.use(factory, node.name, undefined, {
          public: unless(node.public ?? false, isOuter),
          failure: node.failure,
        });
      }
      case 'remote-input-port':
      case 'remote-output-port': {
        const options = {
          compressed: unless(node.compressed, false),
          batch: node.batch,
          concurrentTasks: unless(node.concurrentTasks, 1),
        };
        return this.use(
          factory,
          node.name,
          new Code(this.#remoteGroup(this.#remoteGroups.get(node.remoteGroupId)!)),
          options,
        );
      }
    }
  }

  #remoteGroup({ id, url, transport, timeout, yieldDuration, settings }: RemoteGroupNode): string {
    return this.#declare(id, 'remote', () =>
      this.use('RemoteProcessGroup', url, {
        transport: unless(transport, 'RAW'),
        timeout: unless(timeout, NIFI_DEFAULTS.remoteTimeout),
        yieldDuration: unless(yieldDuration, NIFI_DEFAULTS.remoteYieldDuration),
        settings,
      }),
    );
  }

  #extension(factory: string, node: ProcessorNode | ServiceNode): string {
    const type = this.#catalog.typeOf(node);
    const declared = new Map(type?.properties.map((property) => [property.name, property]));
    const secrets = markProperties(node, type, 'sensitive');
    const references = new Set(serviceReferences(node));
    const entries = Object.entries(node.properties).flatMap(([name, value]): [string, unknown][] => {
      const property = declared.get(name);
      // A default that depends on the release is spelled out, so that the module means the same on all.
      if (value === null || (value === property?.default && !historyOf(node.type, name)?.formerDefault)) return [];
      if (property?.sensitive ?? secrets.includes(name)) {
        // Source code is no place for a secret. A parameter takes its place, and a deployment asks for it.
        const parameter = `#{${`${node.name} ${name}`.replace(/[^\w .-]/g, '_')}}`;
        return [[name, new Code(this.use('Secret', /^#\{[^{}]*\}$/.test(value) ? value : parameter))]];
      }
      const service = references.has(value) ? this.#services.get(value) : undefined;
      return [[name, service ? new Code(this.variableOf(service)) : value]];
    });
    const isPlain = type && this.#catalog.typeOf({ ...node, type: simpleName(node.type) }) === type;
    return (
      this.use(factory, isPlain ? simpleName(node.type) : node.type, Object.fromEntries(entries)) +
      call('.named', node.name)
    );
  }

  #settings(node: ProcessorNode): string {
    const { schedule, excused = [] } = node;
    const type = this.#catalog.processor(node);
    const period =
      schedule?.strategy === 'timer'
        ? unless(schedule.period, type && (type.defaultPeriod ?? NIFI_DEFAULTS.period))
        : undefined;
    return (
      optionalCall('schedule', { period, cron: schedule?.strategy === 'cron' ? schedule.expression : undefined }) +
      optionalCall('configure', {
        concurrentTasks: unless(node.concurrentTasks, 1),
        runDurationMs: unless(node.runDurationMs, 0),
        penaltyDuration: unless(node.penaltyDuration, type?.defaultPenalty ?? NIFI_DEFAULTS.penaltyDuration),
        yieldDuration: unless(node.yieldDuration, type?.defaultYield ?? NIFI_DEFAULTS.yieldDuration),
        bulletinLevel: unless(node.bulletinLevel, NIFI_DEFAULTS.bulletinLevel),
        annotationData: node.annotationData,
        primaryNodeOnly: node.primaryNodeOnly,
        disabled: node.disabled,
        retry: node.retry,
      }) +
      (excused.length > 0 ? call('.terminate', ...excused) : '')
    );
  }
}
