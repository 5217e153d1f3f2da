import {
  compareVersions,
  nearestRelease,
  NEWEST_RELEASE,
  OLDEST_RELEASE,
  type NifiRelease,
} from '../../catalog/releases';
import { codeOf, messageOf, TestkitError } from '../../common/errors';
import { CAPABILITIES } from '../../engines/capabilities';
import type { EngineName, EngineSpec } from '../../engines/engine';
import type { FlowGraph } from '../../flow/graph';
import { imageFromEnvironment, type ClusterDefaults, type DeployOptions } from '../state/options';
import { projectNifiVersion, SETTINGS_KEY } from '../state/project';
import { advice } from '../../common/advice';
import { NO_FILE } from '../../flow/problems';

export interface VersionChoice extends Pick<EngineSpec, 'image' | 'version'> {
  readonly nifiVersion: NifiRelease;
  /** The version of NiFi whose behaviour the flow gets, where that is known before the engine has booted. */
  readonly running?: string;
  /** Why this image is needed, if the test did not ask for it. */
  readonly reason?: string;
}

/** The first choice counts, of the deployment's, the cluster's, the environment's, the project's and the export's. */
export function chooseVersion(
  engine: EngineName,
  { origin }: Pick<FlowGraph, 'origin'>,
  options: DeployOptions,
  defaults: ClusterDefaults,
): VersionChoice {
  const { versionOf } = CAPABILITIES[engine];
  // The cluster's choice is for its own engine, and the deployment's own choice replaces it whole.
  const isOwn = options.image !== undefined || options.version !== undefined;
  const { image: given, version }: DeployOptions = isOwn ? options : engine === defaults.engine ? defaults : {};
  const image = given ?? (version === undefined && defaults.hasDocker ? imageFromEnvironment(engine) : undefined);
  const project = projectNifiVersion();
  const unchosen = project ?? (origin?.dialect === 'nifi' ? origin.version : undefined);
  const nifiVersion = nearestRelease(versionOf === 'itself' ? unchosen : (version ?? unchosen));
  if (versionOf === 'imitated-nifi') return { image, version, nifiVersion, running: nifiVersion };
  if (versionOf === 'itself' || image !== undefined) return { image, version, nifiVersion };

  const tag = version ?? laterRelease(unchosen) ?? nifiVersion;
  const running = /^\d/.test(tag) ? tag : undefined;
  // Equal specs share a warm engine, so the default is spelled in one way.
  if (tag === OLDEST_RELEASE) return { nifiVersion, running };
  const reason = project
    ? `The project's package.json sets NiFi ${project}`
    : `${describeOrigin(origin)} was exported by NiFi ${unchosen}`;
  return {
    version: tag,
    nifiVersion,
    running,
    reason: version === undefined ? `${reason}, so it runs on ${tag}` : undefined,
  };
}

/** A release of Apache's that came after those that the kit knows. Some vendors number their builds by the year. */
function laterRelease(version = ''): string | undefined {
  return /^\d\.\d+\.\d+$/.test(version) && compareVersions(version, NEWEST_RELEASE) > 0 ? version : undefined;
}

/** Adds to an error about a missing image why that image was wanted, and how to choose another. */
export function withReason(error: unknown, { reason }: VersionChoice): unknown {
  if (reason === undefined || codeOf(error) !== 'NO_IMAGE') return error;
  const setting = `"${SETTINGS_KEY}": { "nifiVersion": "${OLDEST_RELEASE}" }`;
  return new TestkitError(
    'NO_IMAGE',
    `${reason}. ${messageOf(error)}\nTo run it on another NiFi, ${advice('chooseNifi')}, or put ${setting} in package.json.`,
    { cause: error },
  );
}

/** The sentence for a failure and the report, if an export runs on an older NiFi than the one that exported it. */
export function olderEngineNote({ origin }: FlowGraph, running: string | undefined): string | undefined {
  if (origin?.dialect !== 'nifi' || origin.version === undefined || running === undefined) return undefined;
  if (compareVersions(running, origin.version) >= 0) return undefined;
  return `${describeOrigin(origin)} was exported by NiFi ${origin.version}, but ran on the older NiFi ${running}, which may behave differently.`;
}

/** Begins a sentence about a loaded flow. One that was parsed from text has no file. */
export function describeOrigin(origin: FlowGraph['origin']): string {
  return origin === undefined || origin.file === NO_FILE ? 'The flow' : `The flow from ${origin.file}`;
}
