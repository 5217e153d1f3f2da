import { MAX_MS } from '../../common/deadline';
import type { ClockOptions, Duration } from '../../flow/moments';
import { TestkitError } from '../../common/errors';
import { didYouMean, quoted } from '../../common/suggest';
import type { DockerClient } from '../../docker/daemon';
import { ENGINE_NAMES, type EngineName, type EngineSpec } from '../../engines/engine';
import type { FlowEdits } from '../../flow/edit/edits';
import type { Selector } from '../../flow/edit/find';
import type { ParameterValue } from '../../flow/parts';
import type { OutputValidator } from '../../validators/validator';
import type { MockHandler } from './mock';
import type { AllowedError } from './expected';

/** The options of `new DockerTestCluster()`. */
export interface DockerClusterOptions extends ClockOptions, Pick<EngineSpec, 'image' | 'version'> {
  /** The engine for deployments that name none. Default: `NIFI_TESTKIT_ENGINE`, else `nifi`. */
  readonly engine?: EngineName;
  /** `fresh` gives each deployment a new container. By default a running engine is emptied and used again. */
  readonly isolation?: 'reuse' | 'fresh';
  /** Keeps engines running after the run, until none has been used for this long. Default: `NIFI_TESTKIT_KEEP_WARM_MS`. */
  readonly keepWarmMs?: number;
  /** A dockerode client for the daemon. By default it is found as the `docker` command finds it. */
  readonly docker?: DockerClient;
  /** Deploys flows as services of the Swarm that the daemon manages. Default: whether `NIFI_TESTKIT_SWARM` is 1. */
  readonly swarm?: boolean;
}

/** The options of `new LocalTestCluster()`. */
export interface LocalClusterOptions extends ClockOptions {
  /** It can only be `embedded`, the one engine that runs without Docker. */
  readonly engine?: 'embedded';
  /** The release of NiFi to imitate. Default: the project's, else the one that exported the flow, else 2.3.0. */
  readonly version?: string;
}

/** The options of `deployFlow`: how to run the flow, and what to change in it for this test. */
export interface DeployOptions extends FlowEdits, Partial<Omit<EngineSpec, 'tls' | 'properties' | 'env' | 'python'>> {
  /** The engine's environment variables. A value may be a `Secret`. */
  readonly env?: Readonly<Record<string, ParameterValue>>;
  /** Entries of `nifi.properties` or `minifi.properties`. A value may be a `Secret`. */
  readonly engineProperties?: Readonly<Record<string, ParameterValue>>;
  /** The deployment's host name on the cluster's network. It may have dots. Random by default. */
  readonly name?: string;
  /**
   * Secures site-to-site, as server and as client, with a certificate from the cluster's authority or with this one.
   * By default it is on if the flow names an `https:` site.
   */
  readonly tls?: boolean | EngineSpec['tls'];
  /** Swarm's placement constraints, such as `node.labels.site==edge`. It needs the cluster's option `swarm`. */
  readonly placement?: string | readonly string[];
  /** Errors that fail no check: those of these components, and those whose message has this text. */
  readonly allowErrors?: readonly AllowedError[];
  /** Stand-ins for processors. Each function runs in the test's process, and says what becomes of a FlowFile. */
  readonly mock?: Readonly<Record<string, MockHandler>>;
  /** Paths of NAR files to load into NiFi. */
  readonly nars?: readonly string[];
  /** Paths of Python processors to load into NiFi: files, packages, or folders of them. Wheels among them serve as dependencies. */
  readonly python?: readonly string[];
  /** `as-written` runs the flow in real time: no check skips any, and no wait is shortened. */
  readonly timings?: 'short' | 'as-written';
}

/** What every check and matcher takes. */
export interface CheckLimits {
  /** How long the check may wait, in real time. Default 5000, counted from when the flows are running. */
  readonly timeoutMs?: number;
  /** The components at which FlowFiles or unread input may stay, or the paths of such input. No time is skipped for them. */
  readonly waiting?: readonly Selector[];
  /** The most time that the check skips for data that waits. Default: an hour. */
  readonly maxSkip?: Duration;
}

export const CHECK_LIMITS = ['timeoutMs', 'waiting', 'maxSkip'] as const;

/** The options of `checkOutput` and `assertOutput`. */
export interface CheckOptions extends CheckLimits {
  /** The validator to use in place of the cluster's own. */
  readonly validator?: OutputValidator;
}

export interface ClusterDefaults
  extends ClockOptions, Pick<DockerClusterOptions, 'image' | 'version' | 'isolation' | 'swarm'> {
  readonly engine: EngineName;
  readonly hasDocker: boolean;
}

/** `source` says where the name came from. */
export function engineNamed(name: string, source: string): EngineName {
  const engine = ENGINE_NAMES.find((each) => each === String(name).trim().toLowerCase());
  if (engine) return engine;
  const hint = didYouMean(String(name), ENGINE_NAMES) || ` The engines are ${quoted(ENGINE_NAMES)}.`;
  throw new TestkitError('BAD_ARGUMENT', `${source} is ${JSON.stringify(name)}, which is no engine.${hint}`);
}

export function milliseconds(value: number, source: string): number {
  if (typeof value === 'number' && value >= 0 && value <= MAX_MS) return value;
  throw new TestkitError(
    'BAD_ARGUMENT',
    `${source} must be a number of milliseconds from 0 to ${MAX_MS}, not ${String(value)}.`,
  );
}

export function portNumber(port: number): number {
  if (Number.isInteger(port) && port > 0 && port < 65_536) return port;
  throw new TestkitError('BAD_ARGUMENT', `A port is a whole number from 1 to 65535, not ${JSON.stringify(port)}.`);
}

export function engineFromEnvironment(): EngineName {
  return engineNamed(process.env['NIFI_TESTKIT_ENGINE'] || 'nifi', 'NIFI_TESTKIT_ENGINE');
}

export function imageFromEnvironment(engine: EngineName): string | undefined {
  return process.env[`NIFI_TESTKIT_${engine.toUpperCase().replace('-', '_')}_IMAGE`] || undefined;
}
