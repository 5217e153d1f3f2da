import { isFailure } from '../../catalog/failures';
import { isListener } from '../../catalog/sources';
import { groupBy } from '../../common/collections';
import { isProcessor, simpleName, type ComponentNode, type ProcessorNode } from '../../flow/graph';
import type { ErrorStatus, LogLine, Outlet } from '../../flow/runtime';
import type { DeployedFlow } from '../state/deployed-flow';
import { hasText, type ErrorFilter } from '../state/expected';
import type { History } from '../state/history';
import type { Observation } from '../state/observation';
import { destinationOf } from '../time/waiting';

/** What an engine logs when the other end is down, frozen or cut off, or when it is itself stopped at its work. */
const OUTAGE =
  /connect|refused|timed? ?out|unreachable|unknown ?host|resolve|no route|reset|closed|broken pipe|\bEOF|socket|communicat|transaction|peer|site.?(to|2).?site|curl_easy_perform|interrupt|unavailable/i;
/** What NiFi logs below the level of an error: a program's bad exit, a forbidden client, and a message that is dropped. */
const HIDDEN = [
  /Process finished with exit code (?!0\b|-9999\b)/,
  /Access (is )?forbidden/i,
  /^Communication Failed with Remote Address.*(TooLongFrame|SSL|EventDropped)/s,
];
const SETTLE_MS = 100;

/** Errors of one component that no failed FlowFile accounts for, and that the test has not excused. */
export interface StrayError {
  /** The name of the deployment that logged them. */
  readonly deployment: string;
  /** The id of the component, if the engine names one. */
  readonly componentId?: string;
  /** The name of that component. */
  readonly component?: string;
  /** The text of the first error. */
  readonly message: string;
}

export interface ErrorFindings {
  /** No FlowFile can account for these any more. */
  readonly certain: readonly StrayError[];
  /** Their components are at work, and may yet send a FlowFile to a failure relationship. */
  readonly open: readonly StrayError[];
}

export function errorKey({ deployment, componentId }: StrayError): string {
  return `error ${deployment} ${componentId}`;
}

/** Judges the engines' errors, round after round of one check. */
export class ErrorWatch {
  readonly #history: History;
  /** How often a source had run when its error was first seen. */
  readonly #firstSeen = new Map<string, number>();

  constructor(history: History) {
    this.#history = history;
  }

  /** Errors that only a log has cost a query, so they are looked for only if `mayEnd` says that a verdict is near. */
  async find(observations: readonly Observation[], mayEnd: boolean): Promise<ErrorFindings> {
    const [certain, open]: [StrayError[], StrayError[]] = [[], []];
    for (const observation of observations) {
      const { deployed, snapshot } = observation;
      for (const { componentId, message, flowFile } of await this.#strayIn(observation, mayEnd)) {
        const component = componentId === undefined ? undefined : deployed.index.label(componentId);
        const error = { deployment: deployed.name, componentId, component, message };
        const source = snapshot.sources.find((each) => each.componentId === componentId);
        const runsThen = this.#firstSeen.get(errorKey(error));
        if (runsThen === undefined) this.#firstSeen.set(errorKey(error), source?.runs ?? 0);
        const isAtWork = source
          ? source.active && source.runs === runsThen
          : snapshot.queues.some(
              (queue) => queue.state !== 'penalized' && destinationOf(deployed, queue.connectionId) === componentId,
            );
        // A snapshot is not atomic, so the FlowFile may be missing from the first one that has the error.
        const mayFail =
          flowFile !== 'passed' && (componentId === undefined || processorOf(deployed, componentId) !== undefined);
        const seemsFinal = runsThen !== undefined && !isAtWork;
        const isFinal =
          !mayFail || (seemsFinal && (source !== undefined || (await staysAtRest(observation, componentId))));
        (isFinal ? certain : open).push(error);
      }
    }
    return { certain, open };
  }

  async #strayIn(observation: Observation, mayEnd: boolean): Promise<ErrorStatus[]> {
    const { deployed, snapshot } = observation;
    let logs: Promise<LogLine[]> | undefined;
    const lines = (): Promise<LogLine[]> => (logs ??= deployed.engine.logs());
    const isExpected = (error: Pick<LogLine, 'componentId' | 'message'>): boolean =>
      [...deployed.allowedErrors, ...(this.#history.hasFault ? [{ message: OUTAGE }] : [])].some((filter) =>
        fits(error, filter),
      );
    const needsLog = mayEnd && deployed.index.graph.components.some(hidesErrors);
    const logged = needsLog ? errorsIn(await lines(), observation) : [];

    const stray: ErrorStatus[] = [];
    for (const [componentId, groups] of groupBy(snapshot.errors ?? [], (each) => each.componentId)) {
      const suspects = groups.filter((group) => !isAccounted(group, observation));
      const unexpected = suspects.find((group) => !isExpected(group));
      if (unexpected) stray.push(unexpected);
      if (unexpected || suspects.length === 0 || !mayEnd) continue;
      // A group has only its first message, and an expected one must not hide the others.
      const total = (some: readonly ErrorStatus[]): number => some.reduce((sum, { count }) => sum + count, 0);
      const others = (await lines())
        .filter((line) => line.level === 'error' && line.componentId === componentId)
        .slice(0, total(groups))
        .filter((line) => !isExpected(line));
      if (others.length > total(groups) - total(suspects))
        stray.push({ ...suspects[0]!, message: others.at(-1)!.message });
    }
    return [...stray, ...logged.filter((error) => !isAccounted(error, observation) && !isExpected(error))];
  }
}

/**
 * Whether a component still has a stray error while its engine does nothing. A snapshot cannot tell: a queue counts as
 * penalized while its processor is at work on another FlowFile of it, whose error is logged before the FlowFile fails.
 */
async function staysAtRest({ deployed }: Observation, componentId: string | undefined): Promise<boolean> {
  const { engine, capabilities } = deployed;
  if (!capabilities.hasClock) return true;
  const before = await engine.settle!(SETTLE_MS);
  if (!before) return false;
  const { errors = [] } = await engine.snapshot();
  const isStray = errors.some((each) => each.componentId === componentId && each.flowFile !== 'failed');
  return isStray && (await engine.settle!(SETTLE_MS))?.progress === before.progress;
}

function fits(error: Pick<LogLine, 'componentId' | 'message'>, { componentId, message }: ErrorFilter): boolean {
  return (componentId ?? error.componentId) === error.componentId && hasText(error.message, message ?? '');
}

/** The errors of a log that the snapshot does not have. */
function errorsIn(logs: readonly LogLine[], { deployed }: Observation): ErrorStatus[] {
  return logs.flatMap(({ level, message, componentId }): ErrorStatus | [] => {
    const node = deployed.index.components.get(componentId ?? '');
    const isHidden = level !== 'error' && node && hidesErrors(node) && HIDDEN.some((pattern) => pattern.test(message));
    return isHidden ? { componentId, message, count: 1, flowFile: 'passed' } : [];
  });
}

/** Only a listener that has TLS can refuse a client for its certificate. */
function hidesErrors(node: ComponentNode): boolean {
  if (!isProcessor(node)) return false;
  const hasTls = (): boolean =>
    Object.entries(node.properties).some(([name, value]) => value && /^ssl.context/i.test(name));
  return /^(ExecuteProcess|ListenTCP|ListenSyslog)$/.test(simpleName(node.type)) || (isListener(node) && hasTls());
}

function isAccounted({ componentId, flowFile }: ErrorStatus, observation: Observation): boolean {
  if (flowFile === 'failed') return true;
  const node = processorOf(observation.deployed, componentId);
  if (!node) return false;
  const isSource = observation.snapshot.sources.some((each) => each.componentId === componentId && !each.isFed);
  if (isSource) return (node.excused?.length ?? 0) > 0;
  // A flow often logs its own failures as errors.
  if (!/^Log(Message|Attribute)$/.test(simpleName(node.type))) return false;
  const { deployed, snapshot } = observation;
  return deployed.index.reachedFrom(snapshot.outlets.filter((outlet) => isFailureAt(deployed, outlet))).has(node.id);
}

function isFailureAt(deployed: DeployedFlow, { componentId, relationship }: Outlet): boolean {
  const node = processorOf(deployed, componentId);
  return !!node && isFailure(node, relationship);
}

function processorOf({ index }: DeployedFlow, componentId = ''): ProcessorNode | undefined {
  const node = index.components.get(componentId);
  return node && isProcessor(node) ? node : undefined;
}
