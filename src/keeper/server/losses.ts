import { isDeepStrictEqual } from 'node:util';
import type { EngineSpec } from '../../engines/engine';

const REMEMBERED = 100;

/** The options in which two specs differ. A certificate can be swapped, so only whether there is one counts. */
export function differences(first: EngineSpec, second: EngineSpec): string[] {
  const fixed = (spec: EngineSpec): Record<string, unknown> => ({ ...spec, tls: spec.tls !== undefined });
  const [one, other] = [fixed(first), fixed(second)];
  return Object.keys({ ...one, ...other })
    .filter((key) => !isDeepStrictEqual(one[key], other[key]))
    .map((key) => (key === 'properties' ? 'engineProperties' : key));
}

/** Why engines were removed, kept to explain the boots that take their place. */
export class Losses {
  readonly #losses: { readonly spec: EngineSpec; readonly reason: string }[] = [];

  add(spec: EngineSpec, reason: string): void {
    if (this.#losses.push({ spec, reason }) > REMEMBERED) this.#losses.shift();
  }

  /** Each loss explains one boot. */
  take(spec: EngineSpec): string | undefined {
    const index = this.#losses.findLastIndex((loss) => differences(loss.spec, spec).length === 0);
    return index < 0 ? undefined : this.#losses.splice(index, 1)[0]!.reason;
  }
}
