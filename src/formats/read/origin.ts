import { groupBy } from '../../common/collections';
import { isPython } from '../../flow/extensions';
import type { Extension, FlowOrigin } from '../../flow/graph';
import { MINIFI_CPP_BUNDLE_GROUP, NIFI_DEFAULTS } from '../flow-definition';
import type { FlowDocument } from './document';
import type { Field } from './field';

export type Dialect = FlowOrigin['dialect'];

/** What the engine that a file was written for takes for a setting that the file leaves out. */
export type Defaults = {
  readonly [Key in keyof typeof NIFI_DEFAULTS]: (typeof NIFI_DEFAULTS)[Key] extends number ? number : string;
} & {
  /** MiNiFi C++ runs a component that its file calls disabled. */
  readonly canDisable: boolean;
};

export function defaultsOf({ format }: FlowDocument, dialect: Dialect): Defaults {
  if (dialect === 'minifi-cpp') {
    return {
      ...NIFI_DEFAULTS,
      canDisable: false,
      period: '1 sec',
      backPressureObjectThreshold: 2000,
      backPressureDataSizeThreshold: '100 MB',
    };
  }
  const unbounded = { backPressureObjectThreshold: 0, backPressureDataSizeThreshold: '0 MB' };
  return { ...NIFI_DEFAULTS, canDisable: true, ...(format === 'minifi-yaml' && unbounded) };
}

const JAVA_SECTIONS = ['Core Properties', 'FlowFile Repository', 'Content Repository', 'Provenance Repository'];

/** Both kinds of MiNiFi read the same keys, and MiNiFi C++ takes Java's class names too, so only hints tell them apart. */
export function dialectOf({ format, top }: FlowDocument, extensions: readonly Field[]): Dialect {
  const types = extensions.map((node) => node.get('type').word() ?? '');
  const isCppBundle = (node: Field): boolean =>
    node.at('bundle/group').word() === MINIFI_CPP_BUNDLE_GROUP && !node.at('bundle/artifact').word()?.endsWith('-nar');
  if (extensions.some(isCppBundle) || types.some((type) => type.startsWith(`${MINIFI_CPP_BUNDLE_GROUP}.`))) {
    return 'minifi-cpp';
  }
  if (format === 'definition' || format === 'template') return 'nifi';
  // MiNiFi C++ needs no bundles, and demands names.
  if (extensions.length === 0 || extensions.some((node) => node.at('bundle').isPresent || !node.at('name').isPresent))
    return 'nifi';
  const isJava = top.at('encodingVersion', ...JAVA_SECTIONS).isPresent && types.every((type) => type.includes('.'));
  return isJava ? 'nifi' : 'minifi-cpp';
}

/** No format names the version that wrote it, but most of Apache's bundles in a flow have that version. A Python processor has its own. */
export function versionOf(extensions: readonly Extension[]): string | undefined {
  const versions = extensions.flatMap(({ bundle }) =>
    bundle?.group.startsWith('org.apache.nifi') && !isPython({ bundle }) ? bundle.version : [],
  );
  return [...groupBy(versions, (version) => version).values()].sort((a, b) => b.length - a.length)[0]?.[0];
}
