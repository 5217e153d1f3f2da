import type { EngineDriver } from './driver';
import type { EngineName } from './engine';

/** A run loads only the drivers that it uses. */
export const DRIVERS: Readonly<Record<EngineName, () => EngineDriver>> = {
  nifi: () => (require('./nifi/driver') as typeof import('./nifi/driver')).nifiDriver,
  'minifi-cpp': () => (require('./minifi-cpp/driver') as typeof import('./minifi-cpp/driver')).minifiCppDriver,
  embedded: () =>
    (require('./embedded/in-keeper/driver') as typeof import('./embedded/in-keeper/driver')).embeddedDriver,
};
