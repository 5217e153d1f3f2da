import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { TestkitError } from '../src/common/errors';
import { CACHE, hasTool, installFromCondaForge, requireTool, run } from './shell';

const SYSTEM_JDKS = '/usr/lib/jvm';
const SYSTEM_TRUST = '/etc/ssl/certs/java/cacerts';

let jdk: Promise<string> | undefined;
let lastBuild: Promise<unknown> = Promise.resolve();

/** The home of a JDK for NiFi: 21 as in the official image, or failing that a later one. */
export function findJdk(): Promise<string> {
  return (jdk ??= chooseJdk());
}

async function chooseJdk(): Promise<string> {
  const prefix = join(CACHE, 'jdk');
  const downloaded = join(prefix, 'lib/jvm');
  const installed = existsSync(SYSTEM_JDKS) ? readdirSync(SYSTEM_JDKS).map((name) => join(SYSTEM_JDKS, name)) : [];
  const homes = [process.env.JAVA_HOME ?? [], downloaded, installed].flat();

  const exact = homes.find((home) => versionOf(home) === 21);
  if (exact !== undefined) return exact;
  if (hasTool('micromamba')) {
    // Its other packages are for drawing, which NiFi does not do.
    await installFromCondaForge('openjdk=21', prefix);
    return downloaded;
  }
  const later = homes.find((home) => versionOf(home) > 21);
  if (later !== undefined) return later;
  throw new TestkitError(
    'NO_IMAGE',
    `NiFi needs a JDK of version 21 or later, and there is none in JAVA_HOME or ${SYSTEM_JDKS}. ` +
      'Set JAVA_HOME to one, or install micromamba to have one downloaded.',
  );
}

function versionOf(home: string): number {
  if (!existsSync(join(home, 'bin/javac')) || !existsSync(join(home, 'release'))) return 0;
  return Number(/^JAVA_VERSION="(\d+)/m.exec(readFileSync(join(home, 'release'), 'utf8'))?.[1] ?? 0);
}

/** Runs Maven, one build at a time: before 3.9, two processes must not share a local repository. */
export function maven(...args: string[]): Promise<unknown> {
  requireTool('mvn');
  const settings = join(__dirname, 'maven-settings.xml');
  const flags = ['--batch-mode', '--no-transfer-progress', '--threads', '3', '--global-settings', settings];
  // NiFi's parent POM insists on Maven 3.9, which Debian 12 lacks and these builds do not need.
  const properties = ['-Denforcer.skip', '-Dmaven.artifact.threads=8'];
  // A downloaded JDK lacks the authorities that this machine was set up to trust, such as a company proxy's.
  const trust = existsSync(SYSTEM_TRUST) ? `-Djavax.net.ssl.trustStore=${SYSTEM_TRUST}` : '';
  lastBuild = lastBuild.then(async () =>
    run('mvn', [...flags, ...properties, ...args], {
      JAVA_HOME: await findJdk(),
      MAVEN_OPTS: `-XX:TieredStopAtLevel=1 -XX:+UseSerialGC ${trust} ${process.env.MAVEN_OPTS ?? ''}`,
    }),
  );
  return lastBuild;
}

/** Writes a Java runtime for an image. */
export async function copyJdk(destination: string): Promise<void> {
  const home = await findJdk();
  const modules = (await run(join(home, 'bin/java'), ['--list-modules'])).match(/^[\w.]+/gm) ?? [];
  // Incubating modules print a warning at every start, and jlink cannot always link itself.
  const wanted = modules.filter((name) => !/^jdk\.(incubator|jlink|jpackage)/.test(name));
  const flags = ['--no-header-files', '--no-man-pages', '--generate-cds-archive'];
  await run(join(home, 'bin/jlink'), ['--add-modules', wanted.join(','), ...flags, '--output', destination]);
}
