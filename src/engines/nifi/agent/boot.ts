import { createHmac, randomBytes } from 'node:crypto';
import { MOCK } from '../../../catalog/mock';
import type { ContainerFile } from '../../../docker/types';
import { MOVED_CLASSES, REAL_TIME_CLASSES } from './clock-reach';
import { BOOT_CLASSES } from './generated/boot-classes';
import { COMPILED } from './generated/classes';

/** Above the ports that Linux gives out by itself. */
export const AGENT_PORT = 64_999;

const JAR = '/opt/nifi-testkit/agent.jar';
const SETTINGS = '/opt/nifi-testkit/agent.properties';
const KEEPER_SECRET = randomBytes(32);

/** Shell words that give the JVM the agent. A JVM without the library for agents would refuse to start with the flag. */
export const AGENT_FLAG = `$([ -e "$(dirname "$(readlink -f "$(command -v java)")")/../lib/libinstrument.so" ] && echo -javaagent:${JAR}=${SETTINGS})`;

/** What opens the channel of one container's agent. Other containers can reach its port. */
export function tokenOf(hostname: string): string {
  return createHmac('sha256', KEEPER_SECRET).update(hostname).digest('hex');
}

export function agentFiles(hostname: string): ContainerFile[] {
  const settings = [
    `port=${AGENT_PORT}`,
    `token=${tokenOf(hostname)}`,
    `moved=${MOVED_CLASSES.join(' ')}`,
    `real=${REAL_TIME_CLASSES.join(' ')}`,
  ];
  return [
    { path: JAR, content: jar() },
    { path: SETTINGS, content: settings.join('\n') },
  ];
}

function jar(): Uint8Array {
  const { zipSync } = require('fflate') as typeof import('fflate');
  const classes = Object.values(COMPILED).flatMap((source) => Object.entries(source.classes));
  return zipSync(
    {
      'META-INF/MANIFEST.MF': Buffer.from('Premain-Class: nifitestkit.Agent\nCan-Retransform-Classes: true\n'),
      'META-INF/services/org.apache.nifi.processor.Processor': Buffer.from(`${MOCK.type}\n`),
      'META-INF/groovy/org.codehaus.groovy.runtime.ExtensionModule': Buffer.from(
        'moduleName=nifi-testkit\nmoduleVersion=1\nstaticExtensionClasses=nifitestkit.GroovyClock\n',
      ),
      'nifitestkit/boot/classes.gz': Buffer.from(BOOT_CLASSES, 'base64'),
      ...Object.fromEntries(classes.map(([path, base64]) => [path, Buffer.from(base64, 'base64')])),
    },
    { level: 0 },
  );
}
