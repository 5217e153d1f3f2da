import { mainRelationship } from '../catalog/traits';
import { TestkitError } from '../common/errors';
import { checkKind, checkKinds, checkOptions, COUNT, RECORD, SCALAR, TEXT } from '../common/options';
import { didYouMean, quoted } from '../common/suggest';
import type { ExecResult } from '../docker/types';
import type { EngineName } from '../engines/engine';
import { findComponent, type Selector } from '../flow/edit/find';
import { isProcessor, type ComponentNode } from '../flow/graph';
import { outletKey, type LogLine, type Outlet, type ProvenanceEvent } from '../flow/runtime';
import { checkReach } from '../flow/stateless';
import { counted } from '../common/text';
import type { Goal } from './check/goal';
import { bytesOf } from './state/cluster-files';
import { FaultControls, type StopOptions } from './deploy/faults';
import { setInternals } from './state/internals';
import type { DeployedFlow } from './state/deployed-flow';
import { describeOutlet } from './state/observation';
import { CHECK_LIMITS, type CheckLimits } from './state/options';
import type { ClusterState } from './state/cluster-state';
import { awaitedBy } from './links/site-to-site';
import { queuedAt, runOnce } from './time/controls';
import { assertGoal } from './assert/assert-goal';
import { historyOf } from './state/history';
import { withRecords, type HasRecords } from '../records/read';
import { allFlowFilesGoal } from './assert/all-flow-files';
import { GoldenCheck, type FlowFileGoldenOptions } from './assert/golden';

/** A FlowFile for `send`. */
export interface FlowFileInput {
  /** Text, which is written as UTF-8, or bytes. Default: empty. */
  readonly content?: string | Uint8Array;
  /** Attributes to set, such as `filename`. */
  readonly attributes?: Readonly<Record<string, string>>;
}

/** A copy of a FlowFile, as `receive` and `queued` give it. */
export interface ReceivedFlowFile extends HasRecords {
  /** All its attributes, by name. */
  readonly attributes: Readonly<Record<string, string>>;
  /** The content as bytes. */
  readonly content: Buffer;
  /** The content as UTF-8. */
  readonly text: string;
}

/** Which FlowFiles `receive` waits for. */
export interface ReceiveOptions extends CheckLimits {
  /** The relationship by which they left. Default: the main one, such as `success`. */
  readonly relationship?: string;
  /** Exactly this many. With neither this nor `atLeast`: all that there are once the cluster is quiet. */
  readonly count?: number;
  /** This many or more. It does not wait for quiet, so it suits a flow that never goes quiet. */
  readonly atLeast?: number;
}

/**
 * A flow on its engine. Components are found by name, or by a path such as `Orders/Validate`.
 * Each fault, from `stop` to `reconnect`, resolves once it has taken effect, and is safe to repeat.
 */
export class Deployment {
  /** Its host name on the cluster's network. */
  readonly name: string;
  /** The engine that runs it. */
  readonly engine: EngineName;
  readonly #state: ClusterState;
  readonly #deployed: DeployedFlow;
  readonly #faults: FaultControls;

  constructor(state: ClusterState, deployed: DeployedFlow) {
    this.#faults = new FaultControls(state, deployed);
    this.name = deployed.name;
    this.engine = deployed.engineName;
    this.#state = state;
    this.#deployed = deployed;
    const outletOf = (component: Selector, relationship: string | undefined): Outlet =>
      this.#outletOf(findComponent(deployed.flow.graph, component), relationship);
    setInternals(this, { kind: 'deployment', state, deployed, outletOf });
  }

  /**
   * Queues FlowFiles for a processor, funnel or port.
   *
   * @example
   * await flow.send('Validate', { content: '{"id":1}', attributes: { region: 'eu' } });
   */
  send(component: Selector, input: FlowFileInput | readonly FlowFileInput[]): Promise<void> {
    return this.#state.run('send', () => {
      const node = findComponent(this.#deployed.flow.graph, component);
      checkReach(this.#deployed.flow.graph, node, 'input-port');
      if (node.kind === 'remote-output-port' || (isProcessor(node) && node.input === 'forbidden')) {
        throw new TestkitError('BAD_ARGUMENT', `"${node.name}" takes no input. Send to the component after it.`);
      }
      const flowFiles = [input].flat().map((each) => {
        if (!RECORD.fits(each))
          throw new TestkitError('BAD_ARGUMENT', 'send takes { content, attributes }, or an array of them.');
        checkOptions('A FlowFile', each, ['content', 'attributes']);
        checkKinds('A FlowFile', each, { attributes: RECORD });
        const attributes = Object.entries(each.attributes ?? {}).map(([name, value]) => {
          if (name.trim() === '') throw new TestkitError('BAD_ARGUMENT', 'The name of an attribute cannot be blank.');
          checkKind(`The attribute "${name}"`, value, SCALAR);
          return [name, `${value}`];
        });
        return {
          content: bytesOf(each.content ?? ''),
          attributes: Object.fromEntries(attributes) as Record<string, string>,
        };
      });
      for (const { content, attributes } of flowFiles)
        for (const piece of [content, ...Object.values(attributes)]) historyOf(this.#state).given.note(piece);
      if (!this.#deployed.isRunning)
        throw new TestkitError(
          'BAD_ARGUMENT',
          `Nothing can be sent yet: ${awaitedBy(this.#deployed, this.#state.deployments)}.`,
        );
      return this.#state.input(() => this.#deployed.engine.send(node.id, flowFiles));
    });
  }

  /**
   * Copies of the FlowFiles that have left a component since the last call for the same place. They still go where the
   * flow sends them. It is a check: it fails on a wrong count, a loss elsewhere or a dead container.
   *
   * @example
   * const [order] = await flow.receive('Validate', { relationship: 'valid', count: 1 });
   * expect(await order.records()).toEqual([{ id: 1 }]);
   */
  receive(component: Selector, options: ReceiveOptions = {}): Promise<ReceivedFlowFile[]> {
    return this.#state.run('receive', async (open) => {
      checkOptions('receive', options, ['relationship', 'count', 'atLeast', ...CHECK_LIMITS]);
      checkKinds('receive', options, { relationship: TEXT, count: COUNT, atLeast: COUNT });
      const { count, atLeast } = options;
      const node = findComponent(this.#deployed.flow.graph, component);
      const outlet = this.#outletOf(node, options.relationship);
      const key = outletKey(outlet);
      const offset = this.#deployed.received.get(key) ?? 0;
      const place = describeOutlet(this.#deployed.index.label(node.id), outlet.relationship);
      let arrived = 0;
      const goal: Goal = {
        atLeast: atLeast !== undefined && count === undefined,
        receives: { deployed: this.#deployed, outlet },
        judge: async () => {
          arrived = this.#deployed.countAt(outlet) - offset;
          if (arrived === (count ?? arrived) && arrived >= (atLeast ?? 0)) return { isEmpty: arrived === 0 };
          const expected = `${count === undefined ? 'at least' : 'exactly'} ${counted(count ?? atLeast!, 'FlowFile')} from ${place}`;
          const earlier = offset > 0 ? `, after the ${offset} that earlier calls received` : '';
          return { mismatch: { expected, received: counted(arrived, 'FlowFile') + earlier } };
        },
      };
      await assertGoal(this.#state, open, 'receive', goal, options);

      const flowFiles = arrived === 0 ? [] : (await this.#deployed.engine.flowFiles(outlet, offset)).slice(0, arrived);
      if (flowFiles.length < arrived) {
        throw new TestkitError(
          'ENGINE_FAILED',
          `${counted(arrived, 'FlowFile')} left by ${place}, but the engine gave out only ${flowFiles.length}. The rest may be penalized, or have left before a fault: receive them before it.`,
        );
      }
      this.#deployed.received.set(key, offset + arrived);
      return flowFiles.map(({ attributes, content }) => received({ ...attributes }, Buffer.from(content)));
    });
  }

  /** As `toMatchGolden`, for any runner: the FlowFiles that have left the component are those in the folder. */
  assertGolden(component: Selector, folder: string, options: FlowFileGoldenOptions = {}): Promise<void> {
    return this.#state.run('assertGolden', async (open) => {
      const golden = new GoldenCheck(this.#state, folder, options, ['relationship']);
      const outlet = this.#outletOf(findComponent(this.#deployed.flow.graph, component), options.relationship);
      await assertGoal(
        this.#state,
        open,
        'assertGolden',
        allFlowFilesGoal(this.#deployed, outlet, golden.judge),
        options,
      );
      golden.save();
    });
  }

  /**
   * Copies of the FlowFiles in the queues before a component, and in its bins, once the flows have nothing to do.
   *
   * @example
   * expect(await flow.queued('Merge')).toHaveLength(2);
   */
  queued(component: Selector): Promise<ReceivedFlowFile[]> {
    return this.#state.run('queued', async () => {
      const flowFiles = await queuedAt(this.#state, this.#deployed, component);
      return flowFiles.map(({ attributes, content }) => received({ ...attributes }, Buffer.from(content)));
    });
  }

  /** Has a source run now, whatever its schedule, and resolves when that run has ended. The clock does not move. */
  runOnce(source: Selector): Promise<void> {
    return this.#state.run('runOnce', ({ files }) => runOnce(this.#state, files, this.#deployed, source));
  }

  /** What the engine has logged for this flow, with the component's name where it says one. */
  logs(): Promise<(LogLine & { readonly component?: string })[]> {
    return this.#state.run('logs', async () => this.#named(await this.#deployed.engine.logs()));
  }

  /** The flow's provenance events, oldest first. */
  provenance(): Promise<(ProvenanceEvent & { readonly component?: string })[]> {
    return this.#state.run('provenance', async () => this.#named(await this.#deployed.engine.provenance()));
  }

  /** The flow in the engine's own format, with secrets masked. */
  config(): Promise<string> {
    return this.#state.run('config', async () => this.#state.secrets.mask(await this.#deployed.engine.config()));
  }

  /** Runs a command in the engine's container, which no later test then gets. */
  exec(command: readonly string[]): Promise<ExecResult> {
    historyOf(this.#state).hasSideDoor = true;
    return this.#state.run('exec', () => this.#state.input(() => this.#deployed.container.exec(command)));
  }

  /** The id of the engine's Docker container. It is undefined on a `LocalTestCluster`. */
  containerId(): Promise<string | undefined> {
    return this.#state.run('containerId', () => this.#deployed.container.containerId());
  }

  /**
   * Shuts the engine down in good order. Checks go on without it.
   *
   * @see node_modules/nifi-testkit/docs/faults.md
   */
  stop(options: StopOptions = {}): Promise<void> {
    return this.#faults.stop(options);
  }

  /** Ends the engine at once, as a crash would. Checks fail until it is started, or stopped. */
  kill(options: StopOptions = {}): Promise<void> {
    return this.#faults.kill(options);
  }

  /** Starts it again with the same name, address and flow. Resolves once the flow runs. */
  start(): Promise<void> {
    return this.#faults.start();
  }

  /** Stops the engine in good order, and starts it again. Resolves once the flow runs. */
  restart(options: StopOptions = {}): Promise<void> {
    return this.#faults.restart(options);
  }

  /** Freezes its processes. Connections to it stay open and get no answer. */
  pause(): Promise<void> {
    return this.#faults.pause();
  }

  /** Lets its processes go on after `pause`. */
  unpause(): Promise<void> {
    return this.#faults.unpause();
  }

  /** Cuts it off from the cluster's network. It runs on, and the test still sees its files, FlowFiles and logs. */
  disconnect(): Promise<void> {
    return this.#faults.disconnect();
  }

  /** Puts it back on the cluster's network after `disconnect`. */
  reconnect(): Promise<void> {
    return this.#faults.reconnect();
  }

  #named<Item extends { readonly componentId?: string }>(
    items: readonly Item[],
  ): (Item & { readonly component?: string })[] {
    return this.#state.secrets.mask(
      items.map((item) => ({ ...item, component: this.#deployed.index.components.get(item.componentId ?? '')?.name })),
    );
  }

  #outletOf(node: ComponentNode, wanted: string | undefined): Outlet {
    checkReach(this.#deployed.flow.graph, node);
    const outlets = this.#deployed.flow.outlets.filter(({ componentId }) => componentId === node.id);
    const names = outlets.map(({ relationship }) => relationship);
    const name = wanted ?? (isProcessor(node) ? mainRelationship(node, names) : '');
    const outlet = outlets.find(({ relationship }) => relationship === name);
    this.#deployed.named(node.id);
    if (outlet) return outlet;
    if (!isProcessor(node))
      throw new TestkitError('BAD_ARGUMENT', `"${node.name}" has no relationships, so leave that option out.`);
    const problem =
      wanted === undefined
        ? 'has no main relationship, so name one.'
        : `has no relationship "${wanted}".${didYouMean(wanted, names)}`;
    throw new TestkitError('BAD_ARGUMENT', `"${node.name}" ${problem} It has ${quoted(names)}.`);
  }
}

function received(attributes: Record<string, string>, content: Buffer): ReceivedFlowFile {
  const flowFile = {
    attributes,
    content,
    get text() {
      return content.toString();
    },
  };
  return withRecords(flowFile, 'the FlowFile', () => content);
}
