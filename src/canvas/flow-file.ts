import { isUtf8 } from 'node:buffer';
import { randomBytes } from 'node:crypto';
import { accessSync, chmodSync, constants, existsSync, readFileSync, realpathSync } from 'node:fs';
import { renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { messageOf, TestkitError } from '../common/errors';
import type { FlowGraph } from '../flow/graph';
import { writeFlowDefinition } from '../formats/flow-definition-writer';
import { parseFlow } from '../formats/load';
import { parseDocument } from '../formats/read/document';
import { isObject, objectsIn, type Json, type JsonObject } from './json';
import { mergeEdits } from './merge';
import { rewriteJson } from './rewrite-json';

const BOM = '\ufeff';
/** The parts of NiFi's export that the canvas can change. */
const EDITABLE = ['flowContents', 'parameterContexts', 'externalControllerServices', 'parameterProviders'];

/** The file that the edits on a canvas go to. */
export class FlowFile {
  readonly path: string;
  /** The text before any edit. Each save starts from it. */
  readonly #text: string;
  readonly #fileIds: ReadonlyMap<string, string>;
  /** What the file held when this process last read or wrote it. */
  #onDisk: string | undefined;

  private constructor(path: string, text: string, onDisk: string | undefined, fileIds: Record<string, string> = {}) {
    this.path = path;
    this.#text = text;
    this.#onDisk = onDisk;
    this.#fileIds = new Map(Object.entries(fileIds));
    try {
      accessSync(dirname(this.#target), constants.W_OK);
      if (onDisk !== undefined) accessSync(path, constants.W_OK);
    } catch (cause) {
      throw new TestkitError('BAD_ARGUMENT', `Could not save to ${path}: ${messageOf(cause)}`, { cause });
    }
  }

  /** Refuses a file that could not be written back in its own format. */
  static existing(path: string, { origin }: FlowGraph): FlowFile {
    const bytes = readFileSync(path);
    const text = bytes.toString();
    const isDefinition = parseDocument(bytes, path).format === 'definition' && origin?.dialect === 'nifi';
    if (isDefinition && isUtf8(bytes) && text.trimStart().startsWith('{'))
      return new FlowFile(path, text, text, origin.drawing?.fileIds);
    throw new TestkitError(
      'BAD_ARGUMENT',
      `--save writes only a flow definition or a Registry snapshot, as plain JSON in UTF-8, and ${path} is neither. ` +
        'Use --save-as FILE to write the flow to a new file, as a flow definition.',
    );
  }

  static create(path: string, graph: FlowGraph): FlowFile {
    if (existsSync(path)) throw new TestkitError('BAD_ARGUMENT', `${path} exists. Delete it, or name another file.`);
    return new FlowFile(path, `${JSON.stringify(writeFlowDefinition(graph), undefined, 2)}\n`, undefined);
  }

  /** The file's text with the edits that lie between two of NiFi's exports. */
  edited(before: JsonObject, after: JsonObject): string {
    const json = this.#text.replace(/^\ufeff/, '');
    const whole = JSON.parse(json) as JsonObject;
    // Registry's stores and NiFi's REST API wrap a definition, and a bare group has none around it.
    const wrapped = [...objectsIn(whole)].find((each) => isObject(each['flowContents']));
    const merged = mergeEdits(wrapped ?? { flowContents: whole }, this.#editable(before), this.#editable(after));
    if (!wrapped && Object.keys(merged).length > 1)
      throw new TestkitError('UNSUPPORTED', 'it holds a bare process group, which has no place for parameters');
    if (wrapped) Object.assign(wrapped, merged);
    return (json === this.#text ? '' : BOM) + rewriteJson(json, wrapped ? whole : merged['flowContents']!);
  }

  /** Replaces the file whole or not at all. Gives false if it has this text already. */
  write(text: string): boolean {
    if (text === this.#onDisk) return false;
    parseFlow(text, { file: 'the edited flow' });
    const target = this.#target;
    const exists = existsSync(target);
    if (exists && readFileSync(target, 'utf8') !== this.#onDisk)
      throw new TestkitError('BAD_ARGUMENT', 'another program has changed it since it was opened');
    const draft = join(dirname(target), `.${basename(target)}.${randomBytes(4).toString('hex')}.tmp`);
    try {
      writeFileSync(draft, text, { flag: 'wx', mode: exists ? 0o600 : 0o666, flush: true });
      if (exists) chmodSync(draft, statSync(target).mode);
      renameSync(draft, target);
    } finally {
      rmSync(draft, { force: true });
    }
    this.#onDisk = text;
    return true;
  }

  /** A link stays a link. */
  get #target(): string {
    return existsSync(this.path) ? realpathSync(this.path) : resolve(this.path);
  }

  #editable(exported: JsonObject): JsonObject {
    const withFileIds = (_: string, value: Json): Json =>
      typeof value === 'string' ? (this.#fileIds.get(value) ?? value) : value;
    const parts = Object.fromEntries(EDITABLE.map((key) => [key, exported[key] ?? {}]));
    return JSON.parse(JSON.stringify(parts), withFileIds) as JsonObject;
  }
}
