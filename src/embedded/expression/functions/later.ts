import type { NifiRelease } from '../../../catalog/releases';
import { JavaException, refusal } from '../../java/errors';
import { isSince, type Versioned } from '../../java/versions';

/** The functions that NiFi gained after 2.3.0, which the engine does not have. */
const ADDED_IN: ReadonlyMap<string, NifiRelease> = new Map([
  ['replaceByPattern', '2.4.0'],
  ['unique', '2.9.0'],
  ['compactDelimitedList', '2.9.0'],
  ['trimDelimitedList', '2.9.0'],
  ['plusDuration', '2.9.0'],
  ['minusDuration', '2.9.0'],
  ['plusInstantDuration', '2.9.0'],
  ['minusInstantDuration', '2.9.0'],
  ['isValidDate', '2.9.0'],
  ['isValidInstant', '2.9.0'],
]);

export function isLaterFunction(name: string, version: Versioned): boolean {
  const release = ADDED_IN.get(name);
  return release !== undefined && isSince(version, release);
}

/** A call of a later function is refused where the flow's NiFi has it, and is invalid where it does not. */
export function rejectLaterFunction(name: string, version: Versioned): void {
  const release = ADDED_IN.get(name);
  if (release === undefined) return;
  if (isSince(version, release)) throw refusal(`${name}(), which came with NiFi ${release}`);
  throw new JavaException(`NiFi ${version.nifiVersion} has no function ${name}(); it came with ${release}`);
}
