import type { Extension } from '../../flow/graph';
import type { LogLine } from '../../flow/runtime';
import type { ComponentContext, ComponentLog, ProcessContext } from '../api/definition';
import type { Configuration } from './configuration';
import { Session } from './session';
import type { ComponentSlot, FlowResources } from './component-slot';

const LEVELS = ['trace', 'debug', 'info', 'warn', 'error'] as const;

/** Keeps `info` and above, and more where the component's bulletin level asks for it. */
export function logOf(
  node: Pick<Extension, 'id' | 'name' | 'bulletinLevel'>,
  { logs, ledger, runs, echo }: FlowResources,
): ComponentLog {
  const isVerbose = /^(debug|trace)$/i.test(node.bulletinLevel ?? '');
  const writer = (level: LogLine['level']) => (message: string) => {
    if (!isVerbose && (level === 'trace' || level === 'debug')) return;
    const line = { level, message: String(message), componentId: node.id };
    logs.push(line);
    if (level === 'error') ledger.erred(line.message, node.id, runs.of(node.id));
    echo?.(line, node.name);
  };
  return Object.fromEntries(LEVELS.map((level) => [level, writer(level)])) as ComponentLog;
}

/** `services` has what each enabled service offers, by id. */
export function componentContext(
  configuration: Configuration,
  log: ComponentLog,
  { host, signal, clock }: FlowResources,
  services: ReadonlyMap<string, unknown>,
): ComponentContext {
  let state: Readonly<Record<string, string>> = {};
  configuration.logError = (message) => log.error(message);
  return {
    name: configuration.name,
    annotationData: configuration.annotationData,
    nifiVersion: configuration.nifiVersion,
    dynamicProperties: configuration.dynamicProperties,
    property: (key) => configuration.property(key),
    expression: (text) => configuration.expression(text),
    service: (key) => services.get(configuration.property(key).value ?? ''),
    state: { get: () => state, set: (next) => void (state = Object.freeze({ ...next })) },
    log,
    host,
    now: () => clock.now(),
    timeZone: clock.timeZone,
    signal,
  };
}

export function processContext(base: ComponentContext, slot: ComponentSlot, hasInput: boolean): ProcessContext {
  return {
    ...base,
    hasInput,
    get isRunOnce() {
      return slot.isRunOnce;
    },
    yield: () => slot.yield(),
    waitsUntil: (atMs, reason) => void slot.awaited.set(reason, Math.min(atMs, slot.awaited.get(reason) ?? Infinity)),
    isAvailable: (relationship) => slot.isAvailable(relationship),
    newSession: () => new Session(slot),
  };
}
