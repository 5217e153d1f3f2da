import { TestkitError } from '../../common/errors';
import { bucketOf, hashCode, nameUuid } from '../../common/java';

/** What the adapter relies on in NiFi, although no API promises it. Check this file against each new release. */

export const MAIN_CLASS = 'org.apache.nifi.NiFi';

/** The flags that NiFi's own bootstrap would give the JVM, in NiFi's home. */
export function bootFlags(propertiesFile: string): string[] {
  return [
    '-cp',
    'lib/*',
    `-Dnifi.properties.file.path=${propertiesFile}`,
    '-Dorg.apache.nifi.bootstrap.config.log.dir=logs',
    '-Dsun.net.http.allowRestrictedHeaders=true',
    '-Djava.protocol.handler.pkgs=sun.net.www.protocol',
    '-Djava.awt.headless=true',
  ];
}

export const BOOT_LOGGERS = ['org.apache.nifi.web.server.JettyServer', 'org.apache.nifi.runtime'];

/** These loggers are opened to INFO only for the phrases below. */
export const PHRASE_LOGGERS = [
  'org.apache.nifi.controller.scheduling',
  'org.apache.nifi.groups.StandardProcessGroup',
  'org.apache.nifi.web.api.config.ResourceNotFoundExceptionMapper',
];
export const PHRASE_LOGGER_NAMES =
  /SchedulingAgent$|Scheduler$|^StandardProcessGroup$|^ResourceNotFoundExceptionMapper$/;

/** This logger warns, with a stack trace, of every site-to-site pull over HTTP that finds nothing. */
export const EMPTY_PULL_LOGGER = 'org.apache.nifi.web.api.config.WebApplicationExceptionMapper';

/** Log messages that steer the adapter. */
export const PHRASES = {
  booted: /^Started Application/,
  bootFailed: /^Start(ing NiFi| Server) failed/,
  processorStarted: /^Scheduled /,
  processorFailed: /Failed to properly initialize/,
  groupRemoved: /^StandardProcessGroup\[identifier=.*removed from flow$/s,
  unknownId: /Unable to (find|locate)/,
};

/** NiFi writes a component as `PutFile[id=...]`. */
export function componentIn(message: string): string | undefined {
  return /\[id=([0-9a-f-]{36})/.exec(message)?.[1];
}

export function withoutComponent(message: string): string {
  return message.replace(/^\w+\[id=.*?\] /, '');
}

export function causeIn(message: string): string {
  return /Failure is due to (.*)/.exec(message)?.[1] ?? message;
}

export function isAboutServiceState(validationError: string): boolean {
  return /Controller Service with ID \S+ is disabled|Controller Service .* is (in the process of )?enabling/i.test(
    validationError,
  );
}

/** A Python processor is invalid, with one of these errors, until its process has loaded it. */
export function isStillLoading(validationError: string): boolean {
  return /Initializing runtime environment for the Processor|In the process of (downloading third-party|loading Processor)/.test(
    validationError,
  );
}

/** With a UUID in this header, the ids that an import gives follow from that seed. */
export const ID_SEED_HEADER = 'cluster-id-generation-seed';
/** The length of a UUID's upper 64 bits as text. */
const UPPER_HALF = 19;

/** The id of the imported group, from `ApplicationResource.generateUuid`. */
export function importedGroupId(seed: string): string {
  const lower = BigInt.asUintN(64, BigInt(hashCode(seed)))
    .toString(16)
    .padStart(16, '0');
  return `${seed.slice(0, UPPER_HALF)}${lower.slice(0, 4)}-${lower.slice(4)}`;
}

/** From `StandardProcessGroup.generateUuid`. The owner is a component's group, and a connection's destination. */
export function importedId(identifier: string, ownerId: string, seed: string): string {
  const name = identifier + ownerId;
  return nameUuid(name).slice(0, UPPER_HALF) + nameUuid(name + seed).slice(UPPER_HALF);
}

/** Whether a connection is in the first half of a new `HashSet`, by `StandardConnection.hashCode`. */
export function isEarlyInSet(connectionId: string): boolean {
  return bucketOf((7 * 67 + hashCode(connectionId)) | 0, 16) < 8;
}

/** The error for a NiFi that does not do what this file says. */
export function mismatch(name: string, seen: string): TestkitError {
  return new TestkitError(
    'ENGINE_FAILED',
    `This NiFi differs from the releases that nifi-testkit knows, in ${name}: ${seen}. Choose another \`version\` or \`image\`.`,
  );
}
