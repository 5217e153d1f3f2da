import type { EngineName } from './engine';

/** How the engines differ, for the code outside this folder, which never tests an engine's name. */
export interface Capabilities {
  /** It needs no container, so a `LocalTestCluster` can run it. */
  readonly runsInProcess: boolean;
  /** What the option `version` names: the release of NiFi that runs, the one that is imitated, or the engine's own. */
  readonly versionOf: 'nifi' | 'imitated-nifi' | 'itself';
  /** The form in which a flow brings components of its own. */
  readonly customComponents: 'nar' | 'module' | 'none';
  /** A `slow` query takes so long that it is made only when the test has a use for the answer. */
  readonly provenance: 'quick' | 'slow' | 'none';
  /** Its ListFile passes over a file that was written a moment ago. */
  readonly holdsBackNewFiles: boolean;
  /** It keeps a client's request to a port that has stopped, and logs an error for it 30 s later. */
  readonly keepsOpenPulls: boolean;
  /** It finds the shared place of any path by itself, so its container needs no links. */
  readonly mapsPaths: boolean;
  /** It follows the cluster's clock, and is a `TimedEngine`. */
  readonly hasClock: boolean;
  /** It has the processor that stands for a mocked one. */
  readonly hasMocks: boolean;
}

export const CAPABILITIES: Readonly<Record<EngineName, Capabilities>> = {
  nifi: {
    runsInProcess: false,
    versionOf: 'nifi',
    customComponents: 'nar',
    provenance: 'slow',
    holdsBackNewFiles: true,
    keepsOpenPulls: true,
    mapsPaths: false,
    hasClock: true,
    hasMocks: true,
  },
  'minifi-cpp': {
    runsInProcess: false,
    versionOf: 'itself',
    customComponents: 'none',
    provenance: 'none',
    holdsBackNewFiles: false,
    keepsOpenPulls: false,
    mapsPaths: false,
    hasClock: false,
    hasMocks: false,
  },
  embedded: {
    runsInProcess: true,
    versionOf: 'imitated-nifi',
    customComponents: 'module',
    provenance: 'quick',
    holdsBackNewFiles: false,
    keepsOpenPulls: false,
    mapsPaths: true,
    hasClock: true,
    hasMocks: true,
  },
};
