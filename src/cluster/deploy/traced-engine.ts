import { printerOf, timed, type Trace } from '../../common/trace';
import type { Engine } from '../../engines/engine';

/** Traces the name and the duration of each call to an engine. Arguments are left out, since they are users' data. */
export function withTrace(engine: Engine, name: string, trace: Trace): Engine {
  if (!printerOf('engine').enabled) return engine;
  const get = (_: Engine, method: keyof Engine): unknown => {
    const call = engine[method] as ((...args: unknown[]) => Promise<unknown>) | undefined;
    const report = (outcome: string): void => trace('engine', `"${name}" ${method} ${outcome}`);
    return call && ((...args: unknown[]) => timed(call.apply(engine, args), report));
  };
  return new Proxy(engine, { get });
}
