import { gunzipSync } from 'node:zlib';
import { codeOf, messageOf } from '../../common/errors';
import { quoted } from '../../common/suggest';
import { Field, type Vocabulary } from './field';
import { parseJson } from './json';
import { LIMITS, sizeLimit, unreadable } from './limits';
import { MINIFI_YAML, NIFI_JSON, XML_TEMPLATE } from './vocabularies';
import { parseXml } from './xml';
import { parseYaml } from './yaml';

/** A parsed file of a known format. */
export interface FlowDocument {
  readonly format: 'definition' | 'flow-json' | 'template' | 'minifi-yaml';
  /** Has the parameter contexts and the external services. */
  readonly top: Field;
  /** Has the root group's name and id. */
  readonly header: Field;
  /** Has the root group's contents. */
  readonly root: Field;
}

const FORMATS = 'a flow definition, a Registry snapshot, flow.json, an XML template or a MiNiFi configuration';

/** Tells the format by content alone. */
export function parseDocument(content: Uint8Array | string, file: string): FlowDocument {
  const text = textOf(typeof content === 'string' ? Buffer.from(content) : content, file);
  const start = /\S/.exec(text)?.[0];
  if (start === undefined) throw unreadable(file, undefined, 'it is empty');
  const value = (start === '<' ? parseXml : start === '{' || start === '[' ? parseJson : parseYaml)(text, file);
  if (typeof value !== 'object' || value === null || Array.isArray(value)) {
    throw unreadable(file, 'the top level', `it is not ${FORMATS}`);
  }
  const read = (vocabulary: Vocabulary): Field => new Field(value, { file, vocabulary });
  const document =
    start === '<' ? asTemplate(read(XML_TEMPLATE)) : (asNifi(read(NIFI_JSON)) ?? asMinifi(read(MINIFI_YAML)));
  if (document) return document;
  const keys = Object.keys(value).map((key) => key.slice(0, 40));
  const seen = keys.length === 0 ? 'is empty' : `has ${quoted(keys.slice(0, 5))}`;
  const hint =
    'flowController' in value ? '. For flow.xml, take the flow.json.gz that NiFi 1.16 and later keep beside it' : '';
  throw unreadable(file, 'the top level', `it is not ${FORMATS}. Its top level ${seen}${hint}`);
}

function textOf(bytes: Uint8Array, file: string): string {
  const tooLarge = `it is over ${sizeLimit(LIMITS.bytes)}`;
  if (bytes.length > LIMITS.bytes) throw unreadable(file, undefined, tooLarge);
  let plain = bytes;
  try {
    if (bytes[0] === 0x1f && bytes[1] === 0x8b) plain = gunzipSync(bytes, { maxOutputLength: LIMITS.bytes });
  } catch (error) {
    const damaged = `its gzip data is truncated or damaged (${messageOf(error)})`;
    throw unreadable(
      file,
      undefined,
      codeOf(error) === 'ERR_BUFFER_TOO_LARGE' ? `unzipped, ${tooLarge}` : damaged,
      error,
    );
  }
  const encoding = plain[0] === 0xff ? 'utf-16le' : plain[0] === 0xfe ? 'utf-16be' : 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(plain);
  } catch (error) {
    throw unreadable(file, undefined, `it is not valid ${encoding.toUpperCase()} text. Save it as UTF-8`, error);
  }
}

function asTemplate(document: Field): FlowDocument | undefined {
  const top = document.at('template');
  const root = top.at('snippet');
  return root.isPresent ? { format: 'template', top, header: top, root } : undefined;
}

function asNifi(document: Field): FlowDocument | undefined {
  const rootGroup = document.at('rootGroup');
  if (rootGroup.isPresent) return { format: 'flow-json', top: document, header: rootGroup, root: rootGroup };

  // Registry's stores and NiFi's REST API each wrap a definition in their own way.
  const stored = document.at('header').isPresent ? document.at('content') : document;
  const wrapped = stored.at('flowSnapshot', 'versionedFlowSnapshot');
  const top = wrapped.isPresent ? wrapped : stored;
  const root = top.at('componentType').value === 'PROCESS_GROUP' ? top : top.at('flowContents');
  return root.isPresent ? { format: 'definition', top, header: root, root } : undefined;
}

function asMinifi(top: Field): FlowDocument | undefined {
  const isMinifi = top.entries().some(([key]) => /^(Flow Controller|MiNiFi Config Version|Processors)$/.test(key));
  return isMinifi ? { format: 'minifi-yaml', top, header: top.at('Flow Controller'), root: top } : undefined;
}
