import { createHash } from 'node:crypto';
import { GetFile, LogAttribute, PutFile } from '../../catalog/public';
import type { Manifest } from '../../catalog/types';
import { TestkitError } from '../../common/errors';
import { poll } from '../../common/poll';
import type { ContainerFile } from '../../docker/types';
import { toFlowDefinition } from '../../formats/to-flow-definition';
import type { EngineContainer } from '../driver';
import { importGroup, setGroupRunning, STEP_TIMEOUT_MS } from './imported-flow';
import { DATA, RUN_NIFI } from './launch';
import type { Rest } from './rest';

/**
 * Saves in an image what every boot of NiFi would otherwise work out again: its unpacked NARs, the JVM's parsed classes,
 * and its manifest. Nothing that a flow runs is changed.
 */

/** Relative to NiFi's home, where `work` is no volume and so goes into the image. */
const PRIMED = 'work/primed';
const JDK_CLASSES = `${PRIMED}/jdk.jsa`;
const CLASSES = `${PRIMED}/classes.jsa`;
const MANIFEST = `${PRIMED}/manifest.json`;
const DONE = 'The JVM has saved its classes';

/** Shell that adds the JVM's flags for a primed image. Told of an archive that is missing, a JVM would not use the JDK's own. */
export const USE_PRIMED_CLASSES = `[ ! -f ${CLASSES} ] || set -- -XX:SharedArchiveFile=${CLASSES} "$@"; set -- '-Xlog:cds*=off' "$@"`;

/**
 * The container outlives the JVM, which writes its classes as it ends. It can write them only on top of an archive of
 * the JDK's own classes, and the official image has deleted that one.
 */
export const PRIMING_SCRIPT = `mkdir -p ${PRIMED}
  if ! $java -Xshare:on -version > /dev/null 2>&1; then
    $java -Xshare:dump -XX:SharedArchiveFile=${JDK_CLASSES} > /dev/null && set -- -XX:SharedArchiveFile=${JDK_CLASSES} "$@"
  fi
  set -- -XX:ArchiveClassesAtExit=${CLASSES} "$@"
  ${RUN_NIFI} & echo $! > ${DATA}/pid
  wait; rm -rf ${DATA}; echo "${DONE}"; read forever`;

export async function prime(container: EngineContainer, rest: Rest, manifest: Manifest): Promise<void> {
  // A flow loads the classes that a first test will need.
  const folder = '/tmp/.priming';
  await container.shared.write(`${folder}/in/file`, Buffer.from('content'));
  const flow = GetFile(`${folder}/in`)
    .to(LogAttribute())
    .to(PutFile(`${folder}/out`));
  const { id } = await importGroup(rest, toFlowDefinition(flow), 'Priming');
  await setGroupRunning(rest, id, flow.toGraph(), true);
  const isWritten = async (): Promise<boolean> => (await container.shared.names(`${folder}/out`)).includes('file');
  await poll(isWritten, STEP_TIMEOUT_MS, () => 'NiFi did not run a first flow.');
  await setGroupRunning(rest, id, flow.toGraph(), false);
  await container.shared.remove(folder);

  const done = new Promise<void>((resolve) => container.onLine((line) => line === DONE && resolve()));
  const home = (await shell(container, `kill $(cat ${DATA}/pid) && pwd`)).trim();
  await done;
  await container.putFiles([
    { path: `${home}/${MANIFEST}`, content: JSON.stringify(manifest) },
    ...(await narStubs(container, home)),
  ]);
}

/** The manifest that priming saved, if the image is a primed one. */
export function savedManifest(container: EngineContainer): Promise<Manifest | undefined> {
  return shell(container, `cat ${MANIFEST}`).then(
    (text) => JSON.parse(text) as Manifest,
    () => undefined,
  );
}

/**
 * At each boot NiFi hashes every NAR in `lib`, to see whether it has changed since it was unpacked. In an image it cannot, so a
 * stub with the NAR's manifest alone takes its place. Where a version of NiFi hashes in another way, the NARs stay.
 */
async function narStubs(container: EngineContainer, home: string): Promise<ContainerFile[]> {
  const { zipSync } = require('fflate') as typeof import('fflate');
  const listing = await shell(
    container,
    `set -- work/nar/framework/*-unpacked
    [ "$(sha256sum < "lib/$(basename "$1" -unpacked)" | cut -c1-64)" = "$(od -An -v -tx1 "$1/nar-digest" | tr -d ' \\n')" ] || exit 0
    for each in work/nar/*/*-unpacked; do
      [ ! -f "lib/$(basename "$each" -unpacked)" ] || echo "$each:$(base64 < "$each/META-INF/MANIFEST.MF" | tr -d '\\n')"
    done`,
  );
  return [...listing.matchAll(/^(.*\/(.*)-unpacked):(.+)$/gm)].flatMap(([, folder, nar, manifest]) => {
    const stub = zipSync({ 'META-INF/MANIFEST.MF': Buffer.from(manifest!, 'base64') });
    return [
      { path: `${home}/lib/${nar}`, content: stub },
      { path: `${home}/${folder}/nar-digest`, content: createHash('sha256').update(stub).digest() },
    ];
  });
}

async function shell(container: EngineContainer, script: string): Promise<string> {
  const { exitCode, stdout, stderr } = await container.exec(['sh', '-c', script]);
  if (exitCode === 0) return stdout;
  throw new TestkitError(
    'ENGINE_FAILED',
    `A command in NiFi's container exited with code ${exitCode}: ${stderr.trim()}`,
  );
}
