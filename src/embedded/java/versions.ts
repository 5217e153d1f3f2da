import { compareVersions, type NifiRelease } from '../../catalog/releases';

export interface Versioned {
  /** The version of NiFi whose behaviour the flow gets. */
  readonly nifiVersion: string;
}

/** Whether a change that NiFi made in `release` applies. */
export function isSince({ nifiVersion }: Versioned, release: NifiRelease): boolean {
  return compareVersions(nifiVersion, release) >= 0;
}
