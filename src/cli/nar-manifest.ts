import { readFile } from 'node:fs/promises';
import { fromExtensionManifest } from '../catalog/codegen/extension-manifest';
import type { Manifest } from '../catalog/types';
import { messageOf, TestkitError } from '../common/errors';
import { LIMITS, sizeLimit } from '../formats/read/limits';
import { parseXml } from '../formats/read/xml';

const ENTRY = 'META-INF/docs/extension-manifest.xml';

/** What a NAR says that it holds. Nothing in it is run. */
export async function readNarManifest(path: string): Promise<Manifest> {
  const refuse = (reason: string, cause?: unknown): TestkitError =>
    new TestkitError('BAD_ARGUMENT', `Cannot make types for ${path}: ${reason}.`, { cause });
  const archive = await readFile(path).catch((cause: unknown) => {
    throw refuse(messageOf(cause), cause);
  });

  const { unzipSync } = require('fflate') as typeof import('fflate');
  let size = 0;
  let xml: Uint8Array | undefined;
  try {
    xml = unzipSync(archive, { filter: (file) => file.name === ENTRY && (size = file.originalSize) <= LIMITS.bytes })[
      ENTRY
    ];
  } catch (cause) {
    throw refuse('it is not a NAR, which is a zip archive, or it is truncated', cause);
  }
  if (size > LIMITS.bytes) throw refuse(`its ${ENTRY} is over ${sizeLimit(LIMITS.bytes)}`);
  if (!xml) {
    throw refuse(`it has no ${ENTRY}. Build it with nifi-nar-maven-plugin 1.3 or later, and set enforceDocGeneration`);
  }

  const document = parseXml(new TextDecoder().decode(xml), `${ENTRY} in ${path}`) as { extensionManifest?: unknown };
  const manifest = fromExtensionManifest(document.extensionManifest ?? {});
  if (manifest.processors.length + manifest.services.length > 0) return manifest;
  throw refuse('it lists no processors and no controller services');
}
