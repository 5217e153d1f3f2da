import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { messageOf, TestkitError } from '../common/errors';
import { clearTimeout, setTimeout, type Timer } from '../common/real-time';
import type { FlowFile } from './flow-file';
import type { JsonObject } from './json';

/** One gesture on the canvas makes several requests. */
const PAUSE_MS = 300;

/** Saves after each edit on the canvas, so that a closed terminal or a dead engine loses none. */
export class Saver {
  readonly #file: FlowFile;
  readonly #before: JsonObject;
  readonly #exportFlow: () => Promise<JsonObject>;
  readonly #say: (line: string) => void;
  #timer: Timer | undefined;
  #saving: Promise<void> = Promise.resolve();
  #after: JsonObject;
  #failure: string | undefined;

  constructor(file: FlowFile, before: JsonObject, exportFlow: () => Promise<JsonObject>, say: (line: string) => void) {
    this.#file = file;
    this.#before = this.#after = before;
    this.#exportFlow = exportFlow;
    this.#say = say;
  }

  saveSoon(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => void this.#save(), PAUSE_MS);
  }

  /** Saves a last time. If the file cannot take the edits, they go to another, which the error names. */
  async finish(): Promise<void> {
    clearTimeout(this.#timer);
    await this.#save();
    if (this.#failure === undefined) return;
    const copy = join(mkdtempSync(join(tmpdir(), 'nifi-testkit-unsaved-')), basename(this.#file.path));
    let text: string;
    try {
      text = this.#file.edited(this.#before, this.#after);
    } catch {
      text = JSON.stringify(this.#after, undefined, 2);
    }
    writeFileSync(copy, text);
    throw new TestkitError('BAD_ARGUMENT', `${this.#failure}\nThe edited flow is in ${copy}`);
  }

  #save(): Promise<void> {
    const { path } = this.#file;
    return (this.#saving = this.#saving.then(async () => {
      try {
        this.#after = await this.#exportFlow();
        if (this.#file.write(this.#file.edited(this.#before, this.#after))) this.#say(`Saved ${path}`);
        this.#failure = undefined;
      } catch (error) {
        const failure = `Could not save ${path}: ${messageOf(error)}`;
        if (failure !== this.#failure) this.#say(failure);
        this.#failure = failure;
      }
    }));
  }
}
