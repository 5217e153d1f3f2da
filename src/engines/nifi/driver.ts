import { OLDEST_RELEASE } from '../../catalog/releases';
import type { ContainerFile } from '../../docker/types';
import { SITE_TO_SITE_PORTS } from '../../flow/site-to-site';
import type { EngineDriver, ImageSource } from '../driver';
import type { EngineSpec } from '../engine';
import { agentFiles } from './agent/boot';
import { NifiEngine } from './engine';
import { CALL_LOGGERS } from './foreign-errors';
import { BOOT_LOGGERS, bootFlags, EMPTY_PULL_LOGGER, PHRASE_LOGGERS } from './internals';
import {
  CONFIG,
  DATA,
  entrypointFor,
  EXTENSION_PROPERTIES,
  PROPERTIES_FILE,
  RUN_NIFI_WITH_AGENT,
  WITH_PYTHON,
} from './launch';
import { LOG_PATTERN } from './log';
import { prime, PRIMING_SCRIPT, USE_PRIMED_CLASSES } from './primer';
import { OUTPUT_LOGGER } from './python/internals';
import { quickBootFlags, withFullBoot } from './quick-boot';
import { FLOW_FILE } from './restart';
import { securedPlan } from './tls';

/** Starts NiFi's main class directly. The official start script forces HTTPS and a login, and costs a second JVM. */
export const nifiDriver: EngineDriver = {
  memoryMb: 500,

  async plan(spec, hostname, images) {
    const secured = spec.tls && securedPlan(spec.tls, DATA);
    return {
      image: await imageFor(spec, images),
      entrypoint: entrypointFor(`${USE_PRIMED_CLASSES}; ${RUN_NIFI_WITH_AGENT}`),
      command: [...JVM_FLAGS, ...quickBootFlags(spec), ...(secured?.jvmFlags ?? [])],
      env: { LANG: 'C.UTF-8', ...(spec.python && WITH_PYTHON), ...spec.env },
      files: [
        ...configFiles({ ...spec, properties: { ...secured?.properties, ...spec.properties } }, hostname),
        ...agentFiles(hostname),
        ...(secured?.files ?? []),
      ],
      volumes: spec.volumes,
    };
  },

  attach: (container, spec) => NifiEngine.attach(container, spec),

  fallback: withFullBoot,

  primer: {
    // A volume or such a property could bring other NARs than the primed image has unpacked.
    suits: ({ volumes = {}, properties = {} }) =>
      Object.keys(volumes).length === 0 && !Object.keys(properties).some((name) => /^nifi\.(nar|python)\./.test(name)),
    plan: (image) => ({
      image,
      entrypoint: entrypointFor(PRIMING_SCRIPT),
      command: JVM_FLAGS,
      files: configFiles({ engine: 'nifi' }, 'localhost'),
    }),
    async run(container) {
      const engine = await NifiEngine.attach(container, { engine: 'nifi' }, { hasAgent: false });
      await prime(container, engine.rest, engine.manifest);
    },
  },
};

/** An image that `npm run images` assembled stands in for the official one of its version. */
async function imageFor({ image, version = OLDEST_RELEASE }: EngineSpec, images: ImageSource): Promise<string> {
  const assembled = `nifi-testkit/nifi:${version}`;
  if (image === undefined && (await images.has(assembled))) return assembled;
  const name = image ?? `apache/nifi:${version}`;
  await images.ensure(name);
  return name;
}

const JVM_FLAGS = [
  ...bootFlags(PROPERTIES_FILE),
  '-XX:TieredStopAtLevel=1',
  '-XX:+UseSerialGC',
  // With the default sizes, the JVM stops for several full collections as classes and compiled code grow.
  '-XX:MetaspaceSize=256m',
  '-XX:ReservedCodeCacheSize=240m',
  // Without these two flags the JVM writes to /tmp, which the cluster shares and empties.
  '-XX:-UsePerfData',
  `-Djava.io.tmpdir=${DATA}/tmp`,
  `-Djava.security.properties=${CONFIG}/java.security`,
  `-Dlogback.configurationFile=${CONFIG}/logback.xml`,
  `-Dnifitestkit.journal=${DATA}/journal`,
  '-Djava.net.preferIPv4Stack=true',
];

function configFiles(spec: EngineSpec, hostname: string): ContainerFile[] {
  const open = [
    ...BOOT_LOGGERS,
    ...PHRASE_LOGGERS,
    OUTPUT_LOGGER,
    'org.apache.nifi.processors.standard.LogAttribute',
    'org.apache.nifi.processors.standard.LogMessage',
    // It tells a program's exit code at this level only.
    'org.apache.nifi.processors.standard.ExecuteProcess',
  ];
  // The agent listens to the root logger, so what stops short of it is printed and fails no check.
  const printed = CALL_LOGGERS.map(
    (name) => `<logger name="${name}" additivity="false"><appender-ref ref="console"/></logger>`,
  );
  const files = {
    'nifi.properties': propertiesText({ ...nifiProperties(spec, hostname), ...spec.properties }),
    // Java must not cache addresses: the next test may give the same host name to another container.
    'java.security': propertiesText({ 'networkaddress.cache.ttl': '0', 'networkaddress.cache.negative.ttl': '0' }),
    'state-management.xml': `<stateManagement><local-provider><id>local-provider</id>
      <class>org.apache.nifi.controller.state.providers.local.WriteAheadLocalStateProvider</class>
      <property name="Directory">${DATA}/state</property></local-provider></stateManagement>`,
    'logback.xml': `<configuration>
      <appender name="console" class="ch.qos.logback.core.ConsoleAppender"><encoder><pattern>${LOG_PATTERN}</pattern></encoder></appender>
      ${open.map((name) => `<logger name="${name}" level="INFO"/>`).join('')}
      ${printed.join('')}
      <logger name="${EMPTY_PULL_LOGGER}" level="ERROR"/>
      <root level="WARN"><appender-ref ref="console"/></root></configuration>`,
  };
  return Object.entries(files).map(([name, content]) => ({ path: `${CONFIG}/${name}`, content }));
}

function nifiProperties({ durable }: EngineSpec, hostname: string): Record<string, string> {
  return {
    'nifi.web.http.port': String(SITE_TO_SITE_PORTS.http),
    'nifi.remote.input.host': hostname,
    'nifi.remote.input.secure': 'false',
    'nifi.remote.input.http.enabled': 'true',
    'nifi.remote.input.socket.port': String(SITE_TO_SITE_PORTS.raw),
    // NiFi caches another site's ports by its URL, for longer than a flow lives.
    'nifi.remote.contents.cache.expiration': '0 secs',
    'nifi.sensitive.props.key': hostname.padEnd(12, '-'),
    'nifi.sensitive.props.algorithm': 'NIFI_PBKDF2_AES_GCM_256',
    'nifi.nar.library.directory': './lib',
    ...EXTENSION_PROPERTIES,
    'nifi.nar.persistence.provider.properties.directory': `${DATA}/nars`,
    'nifi.flow.configuration.file': FLOW_FILE,
    'nifi.flow.configuration.archive.enabled': 'false',
    'nifi.flowservice.writedelay.interval': '500 ms',
    'nifi.flowcontroller.graceful.shutdown.period': '10 sec',
    'nifi.database.directory': `${DATA}/database`,
    'nifi.flowfile.repository.directory': `${DATA}/flowfiles`,
    ...(!durable && {
      'nifi.flowfile.repository.implementation': 'org.apache.nifi.controller.repository.VolatileFlowFileRepository',
    }),
    'nifi.content.repository.directory.default': `${DATA}/content`,
    // A FlowFile's content must stay readable after it has left the flow.
    'nifi.content.claim.truncation.enabled': 'false',
    'nifi.state.management.configuration.file': `${CONFIG}/state-management.xml`,
    'nifi.state.management.provider.local': 'local-provider',
    // How soon an idle processor looks again. The agent wakes it sooner when a FlowFile comes.
    'nifi.bored.yield.duration': '10 millis',
  };
}

/** Java's properties format, in which all but plain ASCII is escaped. */
function propertiesText(properties: Readonly<Record<string, string>>): string {
  const escape = (text: string): string =>
    text.replace(/[^\w./-]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return Object.entries(properties)
    .map(([name, value]) => `${escape(name)}=${escape(value)}\n`)
    .join('');
}
