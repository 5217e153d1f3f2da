import { advice } from '../../common/advice';
import { TestkitError } from '../../common/errors';
import type { Bundle } from '../../flow/graph';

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

export const NIFI_GROUP = 'org.apache.nifi';

/** Whether a bundle is a NAR that is no part of this release. NiFi gives the classes of its class path the group `default`. */
export function isCustom({ group, version }: Bundle, release: string): boolean {
  return group !== 'default' && (group !== NIFI_GROUP || version !== release);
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
  processorFailed: /Failed to properly initialize|Failed to start StandardStatelessGroupNode/,
  groupRemoved: /^StandardProcessGroup\[identifier=.*removed from flow$/s,
  /** The agent's own. */
  shelved: /^Shelved /,
  unknownId: /Unable to (find|locate)/,
};

/** NiFi writes a component as `PutFile[id=...]`, and one in Python as `PythonProcessor[type=..., id=...]`. A stateless group counts as one. */
export function componentIn(message: string): string | undefined {
  return /(?:\[(?:type=[^,\]]*, )?id|StatelessGroupNode\[group=\w+\[identifier)=([0-9a-f-]{36})/.exec(message)?.[1];
}

export function withoutComponent(message: string): string {
  return message.replace(/^\w+\[(?:type=[^,\]]*, )?id=.*?\] /, '');
}

export function causeIn(message: string): string {
  const cause = /(?:Failure is due to |will try again in \d+ seconds\n)(.*)/.exec(message)?.[1];
  if (cause === undefined) return message;
  const root = message.match(/(?<=^Caused by: ).*/gm)?.at(-1);
  return root === undefined || cause.includes(root) ? cause : `${cause}, caused by ${root}`;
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

/** NiFi names the relationship of an auto-termination only in the details of its DROP. */
export function terminatedOn(eventType: string, details = ''): string | undefined {
  return eventType === 'DROP' ? /^Auto-Terminated by (.*) Relationship$/s.exec(details)?.[1] : undefined;
}

/** What the agent's hooks read, beyond NiFi's public API. The calls that they replace are listed in HookWeaver.java. */
export const WATCHED_MEMBERS = Object.entries({
  'repository.StandardProcessSession': ['context', 'records', 'checkpoint'],
  'repository.StandardProcessSession$Checkpoint': ['records'],
  'repository.RepositoryContext': ['getConnectable()', 'getContentRepository()'],
  'repository.StandardRepositoryRecord': [
    'getCurrent()',
    'getType()',
    'getTransferRelationship()',
    'getOriginalQueue()',
    'getDestination()',
  ],
  'repository.StandardFlowFileRecord': ['getContentClaim()', 'getContentClaimOffset()', 'getQueueDateIndex()'],
  'repository.FileSystemRepository': ['getPath()'],
  'scheduling.LifecycleState': ['componentId', 'getActiveThreadCount()'],
  'scheduling.RepositoryContextFactory': ['newProcessContext()'],
  'queue.FlowFileQueue': ['size()', 'getFlowFileAvailability()'],
}).flatMap(([type, members]) => members.map((member) => `org.apache.nifi.controller.${type}#${member}`));

const JETTY_CONNECTIONS = 'server/getConnectors()/*/getConnectedEndPoints()/*/getConnection()/toString()';

/** Where a processor keeps input between its runs. One that puts it straight into a session needs no entry. */
export const HELD_INPUT: Readonly<Record<string, readonly string[]>> = {
  ConsumeMQTT: ['mqttQueue'],
  HandleHttpRequest: ['containerQueue', JETTY_CONNECTIONS],
  ListenHTTP: [JETTY_CONNECTIONS],
  ListenOTLP: ['requestCallbackProvider/messages'],
  ListenSlack: ['eventTransferQueue'],
  ListenSyslog: ['syslogEvents'],
  ListenTCP: ['events', 'errorEvents'],
  ListenUDP: ['events', 'errorEvents'],
  ListenUDPRecord: ['events', 'errorEvents'],
};

/** How Jetty describes a connection on which a request has begun and not ended. */
export const REQUEST_BEING_READ = /HttpParser\{s=(?!START|END|CLOSE)/;

/** The error for a NiFi that does not do what this file says. */
export function mismatch(name: string, seen: string): TestkitError {
  return new TestkitError(
    'ENGINE_FAILED',
    `This NiFi differs from the releases that nifi-testkit knows, in ${name}: ${seen}. To choose another, ${advice('chooseNifi')}.`,
  );
}
