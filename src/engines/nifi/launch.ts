import { AGENT_FLAG } from './agent/boot';
import { MAIN_CLASS } from './internals';

/**
 * The shell script that starts NiFi in its home. It takes the JVM's flags as arguments, and does for extensions and
 * the heap what the official image's start script does.
 */

/** NiFi's configuration is written here, so that an image's own, and any flow that it ships, stay out of the test. */
export const CONFIG = '/opt/nifi-testkit';
/** The state of one container's NiFi. */
export const DATA = './work/testkit';
/** The properties from `CONFIG`, and those that depend on what the image has. */
export const PROPERTIES_FILE = `${DATA}/nifi.properties`;

/** The test's own Python code and wheels, NiFi's virtual environment for each type, and the one that those are copies of. */
export const PYTHON_FOLDERS = {
  sources: `${DATA}/python/sources`,
  wheels: `${DATA}/python/wheels`,
  environments: `${DATA}/python/extensions`,
  template: `${DATA}/python/template`,
};

/** In the container's environment, this turns Python on. */
export const WITH_PYTHON = { NIFI_TESTKIT_PYTHON: '1' };

export const EXTENSION_PROPERTIES = {
  'nifi.nar.library.autoload.directory': './nar_extensions',
  'nifi.python.extensions.source.directory.default': './python_extensions',
  'nifi.python.extensions.source.directory.test': PYTHON_FOLDERS.sources,
  'nifi.python.framework.source.directory': './python/framework',
  'nifi.python.working.directory': `${DATA}/python`,
  'nifi.python.max.processes': '100',
  'nifi.python.max.processes.per.extension.type': '10',
};

/**
 * Sets `$java` to the command and `$heap` to its flags.
 * - Python slows the boot, so it is on only where there are extensions. A NAR may hold Python processors too.
 * - pip and uv would try for minutes to reach an index, so they look only at wheels unless an index is named.
 * - Some JDKs crash in a virtual machine on Apple's M4 unless SVE is off (JDK-8345296).
 *   A JVM for another processor refuses that flag.
 */
const PREPARE = `mkdir -p ${DATA}/tmp && cat ${CONFIG}/nifi.properties > ${PROPERTIES_FILE} || exit
  if [ -n "$NIFI_TESTKIT_PYTHON" ] && ! { [ -d python/framework ] && command -v python3 > /dev/null; }; then
    echo "This image cannot run Python processors: it needs python3, and NiFi's folder python/framework."; exit 1
  fi
  if [ -d python/framework ] && [ -n "$NIFI_TESTKIT_PYTHON$(find python_extensions/ nar_extensions/ -mindepth 1 2> /dev/null)" ]; then
    grep -q '^nifi.python.command=' ${PROPERTIES_FILE} || echo nifi.python.command=python3 >> ${PROPERTIES_FILE}
    wheels=$(mkdir -p ${PYTHON_FOLDERS.wheels} && cd ${PYTHON_FOLDERS.wheels} && pwd)
    export PIP_FIND_LINKS="$wheels $PIP_FIND_LINKS" UV_FIND_LINKS="$wheels\${UV_FIND_LINKS:+,$UV_FIND_LINKS}"
    [ -n "$PIP_INDEX_URL$UV_DEFAULT_INDEX$UV_INDEX_URL" ] || export PIP_NO_INDEX=1 UV_OFFLINE=1
  fi
  java=java; [ "$(uname -m)" != aarch64 ] || java='java -XX:UseSVE=0'
  most=$(sed -n 's/^java\\.arg\\.[^=]*=-Xmx\\([0-9a-zA-Z]*\\).*/\\1/p' conf/bootstrap.conf 2> /dev/null | tail -n 1)
  heap="-Xms\${NIFI_JVM_HEAP_INIT:-256m} -Xmx\${NIFI_JVM_HEAP_MAX:-\${most:-1g}}"`;

export const RUN_NIFI = `$java $heap "$@" ${MAIN_CLASS}`;
/** A JVM with an agent cannot write an archive of its classes, so priming runs without. It can read one. */
export const RUN_NIFI_WITH_AGENT = `set -- ${AGENT_FLAG} "$@"; exec ${RUN_NIFI}`;

export function entrypointFor(script: string): string[] {
  return ['sh', '-c', `${PREPARE}\n${script}`, 'java'];
}
