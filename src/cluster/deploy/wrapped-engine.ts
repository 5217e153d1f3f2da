import { printerOf, timed, type Trace } from '../../common/trace';
import type { Engine } from '../../engines/engine';

type Call = (...args: unknown[]) => Promise<unknown>;

/** An engine whose calls are those that `wrap` gives. One in another process has no methods that could be listed. */
export function wrapEngine(engine: Engine, wrap: (method: keyof Engine, call: Call) => unknown): Engine {
  return new Proxy(engine, {
    get: (_, method: keyof Engine) => engine[method] && wrap(method, (engine[method] as Call).bind(engine)),
  });
}

/** Traces the name and the duration of each call to an engine. Arguments are left out, since they are users' data. */
export function withTrace(engine: Engine, name: string, trace: Trace): Engine {
  if (!printerOf('engine').enabled) return engine;
  return wrapEngine(engine, (method, call): Call => {
    return (...args) => timed(call(...args), (outcome) => trace('engine', `"${name}" ${method} ${outcome}`));
  });
}
