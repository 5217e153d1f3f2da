import { quoted } from '../../common/suggest';
import { unreadable } from './limits';

/** The key under which an object that came from XML holds its line number. */
export const LINE = Symbol('line');

/**
 * Where a format keeps what NiFi's JSON keeps under a key: at the first of some paths that is present, or wherever a
 * function finds it. A key that is not listed is spelled as in NiFi's JSON.
 */
export type Vocabulary = Readonly<Record<string, readonly string[] | ((node: Field) => Field)>>;

interface Source {
  readonly file: string;
  readonly vocabulary: Vocabulary;
}

/** A value in a parsed file that knows its place, so that each error can say where it is. */
export class Field {
  readonly value: unknown;
  readonly #source: Source;
  readonly #parent: Field | undefined;
  readonly #step: string | number;

  constructor(value: unknown, source: Source, parent?: Field, step: string | number = '') {
    this.value = value ?? undefined;
    this.#source = source;
    this.#parent = parent;
    this.#step = step;
  }

  get isPresent(): boolean {
    return this.value !== undefined;
  }

  /** By the key's name in NiFi's JSON. */
  get(key: string): Field {
    const lookup = this.#source.vocabulary[key] ?? [key];
    return typeof lookup === 'function' ? lookup(this) : this.at(...lookup);
  }

  /** By the format's own words: the first present of these paths, whose steps have slashes between them. */
  at(...paths: readonly string[]): Field {
    const found = paths.map((path) => path.split('/').reduce<Field>((field, key) => field.#child(key), this));
    return found.find((field) => field.isPresent) ?? found[0] ?? this.as(undefined);
  }

  /** Another value, at the same place. */
  as(value: unknown): Field {
    return new Field(value, this.#source, this.#parent, this.#step);
  }

  /** Exactly as written, and perhaps empty. */
  text(): string | undefined {
    const { value } = this;
    if (value === undefined || typeof value === 'string') return value;
    return typeof value === 'number' || typeof value === 'boolean' ? String(value) : this.fail('this must be text');
  }

  /** Text that counts as absent if it is blank. */
  word(): string | undefined {
    return this.text()?.trim() || undefined;
  }

  required(): string {
    return this.word() ?? this.fail('this is required, and missing');
  }

  count(): number | undefined {
    const word = this.word();
    if (word === undefined) return undefined;
    return /^\d{1,19}$/.test(word) ? Number(word) : this.fail('this must be a whole number');
  }

  flag(): boolean {
    return /^(true|yes|on)$/i.test(this.word() ?? '');
  }

  choice<Choice extends string>(...choices: readonly Choice[]): Choice | undefined {
    const word = this.word()?.toUpperCase();
    if (word === undefined) return undefined;
    return choices.find((choice) => choice === word) ?? this.fail(`this must be one of ${quoted(choices)}`);
  }

  /** XML cannot tell a list of one from its item, and agents take either. */
  list(): Field[] {
    if (!Array.isArray(this.value)) return this.#isBlank ? [] : [this];
    return this.value.map((item, index) => new Field(item, this.#source, this, index)).filter((it) => !it.#isBlank);
  }

  words(): string[] {
    return this.list().map((item) => item.text()!);
  }

  entries(): [string, Field][] {
    return Object.keys(this.#fields).map((key) => [key, this.#child(key)]);
  }

  /** As in `Processors[0].id`. */
  get path(): string {
    return this.#path.replace(/^\./, '');
  }

  fail(reason: string): never {
    const line = this.#line;
    const path = this.path || undefined;
    throw unreadable(this.#source.file, line === undefined ? path : `line ${line}, ${path}`, reason);
  }

  get #isBlank(): boolean {
    return this.value === undefined || (typeof this.value === 'string' && this.value.trim() === '');
  }

  get #fields(): Readonly<Record<string, unknown>> {
    const { value } = this;
    if (typeof value === 'object' && !Array.isArray(value)) return value as Record<string, unknown>;
    const isEmpty = this.#isBlank || (Array.isArray(value) && value.length === 0);
    return isEmpty ? {} : this.fail('this must be an object with named fields');
  }

  #child(key: string): Field {
    const fields = this.#fields;
    return new Field(Object.hasOwn(fields, key) ? fields[key] : undefined, this.#source, this, key);
  }

  get #path(): string {
    if (!this.#parent) return '';
    return this.#parent.#path + (typeof this.#step === 'number' ? `[${this.#step}]` : `.${this.#step}`);
  }

  get #line(): number | undefined {
    return (this.value as { [LINE]?: number } | undefined)?.[LINE] ?? (this.#parent && this.#parent.#line);
  }
}
