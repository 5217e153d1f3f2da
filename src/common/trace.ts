import createDebug from 'debug';
import { monotonicMs } from './real-time';

/** `DEBUG=nifi-testkit*` shows every topic, and `DEBUG=nifi-testkit:check` shows one. */
export type Topic = 'lease' | 'boot' | 'engine' | 'check' | 'reuse';

export type Trace = (topic: Topic, line: string) => void;

const printers = new Map<Topic, createDebug.Debugger>();

/** @internal Users do not have the types of `debug`. */
export function printerOf(topic: Topic): createDebug.Debugger {
  if (!printers.has(topic)) printers.set(topic, createDebug(`nifi-testkit:${topic}`));
  return printers.get(topic)!;
}

/** Reports how long `work` took, or that it failed. */
export async function timed<T>(work: Promise<T>, report: (outcome: string) => void): Promise<T> {
  const startedAt = monotonicMs();
  let outcome = 'failed after';
  try {
    const result = await work;
    outcome = 'took';
    return result;
  } finally {
    report(`${outcome} ${(monotonicMs() - startedAt).toFixed(1)} ms`);
  }
}
