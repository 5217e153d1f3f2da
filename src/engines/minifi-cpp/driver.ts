import { TestkitError } from '../../common/errors';
import type { ContainerFile } from '../../docker/types';
import type { EngineDriver } from '../driver';
import type { EngineSpec } from '../engine';
import { IDLE_CONFIG } from './client';
import { CONTROLLER_PORT } from './controller';
import { MinifiCppEngine } from './engine';
import { SESSION_LOGGERS } from './session-log';
import { isChatter, logPattern } from './log';

const DEFAULT_VERSION = '0.99.2';
const CONFIG_FOLDER = '/opt/nifi-testkit';
/** The agent saves each new flow here. It is not the image's flow file, so a flow that the image ships never runs. */
const FLOW_FILE = './conf/nifi-testkit.json';

/** Of two entries for one property the later wins. A restart finds the flow that was running. */
const BOOT = `set -e
if [ ! -e ${FLOW_FILE} ]; then
  cat ${CONFIG_FOLDER}/minifi.properties >> conf/minifi.properties
  cat ${CONFIG_FOLDER}/minifi-log.properties > conf/minifi-log.properties
  cat ${CONFIG_FOLDER}/idle.json > ${FLOW_FILE}
fi
exec ./bin/minifi.sh run`;

/** Without the extension, the agent would abort and not say why. */
const NEEDS_ROCKSDB = `if ! ls extensions/*rocksdb* > /dev/null 2>&1; then
  echo 'This image lacks the RocksDB extension, which the option "durable" needs.' >&2
  exit 1
fi
`;

/** What the engine cannot be driven without. The cluster's network is internal, so only its containers reach the socket. */
const FIXED_PROPERTIES: Readonly<Record<string, string>> = {
  'controller.socket.enable': 'true',
  'controller.socket.port': String(CONTROLLER_PORT),
  'controller.socket.local.any.interface': 'true',
  'nifi.flow.configuration.file': FLOW_FILE,
  // Secure input would put the controller socket behind TLS too.
  'nifi.remote.input.secure': 'false',
};

const VOLATILE_PROPERTIES = {
  'nifi.flowfile.repository.class.name': 'NoOpRepository',
  'nifi.content.repository.class.name': 'VolatileContentRepository',
  // State must outlast the swap that a first `send` takes. With `always.persist`, this storage deadlocks.
  'nifi.state.storage.local.class.name': 'PersistentMapStateStorage',
};

const DURABLE_PROPERTIES = { 'nifi.state.storage.local.always.persist': 'true' };

export const minifiCppDriver: EngineDriver = {
  memoryMb: 100,
  isChatter,

  async plan(spec, hostname, images) {
    const files = configFiles(spec, hostname);
    const image = spec.image ?? `apache/nifi-minifi-cpp:${spec.version ?? DEFAULT_VERSION}`;
    await images.ensure(image);
    return {
      image,
      entrypoint: ['sh', '-c', (spec.durable ? NEEDS_ROCKSDB : '') + BOOT],
      command: [],
      env: spec.env,
      files,
      volumes: spec.volumes,
    };
  },

  attach: (container, spec) => MinifiCppEngine.attach(container, spec),
};

function configFiles(spec: EngineSpec, hostname: string): ContainerFile[] {
  const loggers = Object.entries({ root: 'INFO,stderr', ...SESSION_LOGGERS }).map(([name, level]) => [
    `logger.${name}`,
    level,
  ]);
  const log = {
    'spdlog.pattern': logPattern(hostname),
    'appender.stderr': 'stderr',
    'max.log.entry.length': 'unlimited',
  };
  const files = {
    [`${CONFIG_FOLDER}/minifi.properties`]: propertiesText(agentProperties(spec)),
    [`${CONFIG_FOLDER}/minifi-log.properties`]: propertiesText({ ...log, ...Object.fromEntries(loggers) }),
    [`${CONFIG_FOLDER}/idle.json`]: IDLE_CONFIG,
  };
  return Object.entries(files).map(([path, content]) => ({ path, content }));
}

function agentProperties({ durable, properties = {} }: EngineSpec): Record<string, string> {
  for (const [name, value] of Object.entries(properties)) {
    const refuse = (reason: string): never => {
      throw new TestkitError('BAD_ARGUMENT', `The MiNiFi C++ property ${JSON.stringify(name)} ${reason}.`);
    };
    if (/[\r\n]/.test(name + value) || name.includes('=')) refuse('must be one line of the form name=value');
    if (value !== (FIXED_PROPERTIES[name] ?? value)) {
      refuse(
        `must stay "${FIXED_PROPERTIES[name]}", which the cluster relies on. To secure site-to-site, use the option \`tls\``,
      );
    }
  }
  return {
    ...(durable ? DURABLE_PROPERTIES : VOLATILE_PROPERTIES),
    // How soon a processor with an empty queue looks again.
    'nifi.bored.yield.duration': '2 millis',
    ...properties,
    ...FIXED_PROPERTIES,
  };
}

function propertiesText(properties: Readonly<Record<string, string>>): string {
  return `\n${Object.entries(properties)
    .map(([name, value]) => `${name}=${value}\n`)
    .join('')}`;
}
