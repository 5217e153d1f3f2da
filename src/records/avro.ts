import { inflateRawSync } from 'node:zlib';
import type { ForSchemaOptions, Schema, Type } from 'avsc';
import { numberOf, type Row, type Value } from './values';

type Avro = typeof import('avsc');
type Convert = (value: never, schema: { readonly scale?: number }) => Value;

const DAY_MS = 86_400_000;
const MAX_BLOCK_BYTES = 1024 ** 3;
const SYNC = { type: 'fixed', name: 'Sync', size: 16 };

const CODECS: Readonly<Record<string, (block: Buffer) => Uint8Array>> = {
  null: (block) => block,
  deflate: (block) => inflateRawSync(block, { maxOutputLength: MAX_BLOCK_BYTES }),
  // The last four bytes are a checksum.
  snappy: (block) =>
    (require('snappyjs') as { uncompress(data: Buffer, most: number): Buffer }).uncompress(
      block.subarray(0, -4),
      MAX_BLOCK_BYTES,
    ),
  bzip2: (block) => (require('seek-bzip') as { decode(data: Buffer): Buffer }).decode(block),
};

const LOGICAL_TYPES: Readonly<Record<string, Convert>> = {
  decimal,
  float: shortestFloat,
  date: (days: number) => new Date(days * DAY_MS).toISOString().split('T')[0]!,
  'time-millis': (count: number) => moment(BigInt(count), 3).split('T')[1]!,
  'time-micros': (count: bigint) => moment(count, 6).split('T')[1]!,
  ...Object.fromEntries(
    Object.entries({ millis: 3, micros: 6, nanos: 9 }).flatMap(([unit, digits]) => [
      [`timestamp-${unit}`, (count: bigint) => `${moment(count, digits)}Z`],
      [`local-timestamp-${unit}`, (count: bigint) => moment(count, digits)],
    ]),
  ),
};

export function isAvro(bytes: Buffer): boolean {
  return bytes.toString('latin1', 0, 4) === 'Obj\x01';
}

/** The library's own stream takes a file that is cut short for a whole one, so the blocks are walked here. */
export function readAvro(bytes: Buffer): Row[] {
  if (!isAvro(bytes)) throw new Error("it has no embedded schema. Set the writer's Schema Write Strategy to embed it");
  const avro = require('avsc') as Avro;
  const struct = (fields: object): Type =>
    avro.Type.forSchema({
      type: 'record',
      fields: Object.entries(fields).map(([name, type]) => ({ name, type })),
    } as Schema);
  const file = reader(bytes.subarray(4));
  const header = file.next<{ meta: Record<string, Buffer | undefined>; sync: Buffer }>(
    struct({ meta: { type: 'map', values: 'bytes' }, sync: SYNC }),
  );
  const codec = header.meta['avro.codec']?.toString() ?? 'null';
  if (!Object.hasOwn(CODECS, codec))
    throw new Error(`its codec is ${codec}, and only ${Object.keys(CODECS).join(', ')} can be read`);
  const { type, names } = typeOf(avro, String(header.meta['avro.schema']));
  const blockType = struct({ count: 'long', data: 'bytes', sync: SYNC });
  const rows: Row[] = [];
  while (!file.isAtEnd()) {
    const { count, data, sync } = file.next<{ count: number; data: Buffer; sync: Buffer }>(blockType);
    if (!sync.equals(header.sync) || count > MAX_BLOCK_BYTES / 64) throw new Error('one of its blocks is damaged');
    const block = reader(Buffer.from(CODECS[codec]!(data)));
    for (let left = count; left > 0; left--) rows.push(valueOf(block.next(type), names) as Row);
    if (!block.isAtEnd()) throw new Error('one of its blocks is damaged');
  }
  return rows;
}

function reader(bytes: Buffer): { next<T>(type: Type): T; isAtEnd(): boolean } {
  let position = 0;
  return {
    isAtEnd: () => position === bytes.length,
    next<T>(type: Type): T {
      const { value, offset } = type.decode(bytes, position);
      if (offset < 0) throw new Error('it ends too early');
      position = offset;
      return value as T;
    },
  };
}

/** Java allows names and defaults that the library refuses. Reading needs no default, and each field gets an alias. */
function typeOf(avro: Avro, text: string): { type: Type; names: ReadonlyMap<string, string> } {
  const names = new Map<string, string>();
  const aliased = ({ name, type }: { name: string; type: unknown }): object => {
    const alias = `field_${names.size}_alias`;
    names.set(alias, name);
    return { name: alias, type };
  };
  const schema = JSON.parse(text, (key, value: unknown) =>
    key === 'fields' && Array.isArray(value) ? value.map(aliased) : value,
  ) as Schema;
  const logicalType = (convert: Convert): unknown =>
    class extends avro.types.LogicalType {
      readonly #schema: object;
      constructor(own: Schema & object, options: ForSchemaOptions) {
        super(own, options);
        this.#schema = own;
      }
      override _fromValue(value: never): Value {
        return convert(value, this.#schema);
      }
    };
  const unused = (): boolean => true;
  const long = { fromBuffer: (bytes: Buffer) => bytes.readBigInt64LE() };
  const options = {
    wrapUnions: true,
    logicalTypes: Object.fromEntries(Object.entries(LOGICAL_TYPES).map(([name, each]) => [name, logicalType(each)])),
    typeHook(each: string | { type?: unknown; logicalType?: string }, inner: ForSchemaOptions): Type | undefined {
      if (each === 'float') return avro.Type.forSchema({ type: 'float', logicalType: 'float' }, inner);
      const isLong = each === 'long' || (typeof each === 'object' && each.type === 'long');
      if (!isLong) return undefined;
      // The hook sees a logical type first, and must see its long after that.
      if (typeof each === 'object' && Object.hasOwn(LOGICAL_TYPES, each.logicalType ?? '') && !entered.has(each))
        return void entered.add(each);
      return avro.types.LongType.__with({
        ...long,
        toBuffer: unused,
        fromJSON: unused,
        toJSON: unused,
        isValid: unused,
        compare: unused,
      });
    },
  };
  const entered = new Set<object>();
  return { type: avro.Type.forSchema(schema, options as Partial<ForSchemaOptions>), names };
}

function valueOf(value: unknown, names: ReadonlyMap<string, string>): Value {
  if (typeof value === 'bigint') return numberOf(value);
  if (typeof value === 'number') return Number.isFinite(value) ? numberOf(value) : String(value);
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value) || 'isLosslessNumber' in value)
    return value as Value;
  if (Array.isArray(value)) return value.map((item) => valueOf(item, names));
  const { unwrap } = value as { unwrap?: () => unknown };
  if (typeof unwrap === 'function') return valueOf(unwrap.call(value), names);
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [names.get(key) ?? key, valueOf(each, names)]));
}

function decimal(bytes: Buffer, { scale = 0 }: { readonly scale?: number }): Value {
  const unscaled = BigInt.asIntN(bytes.length * 8, BigInt(`0x0${bytes.toString('hex')}`));
  const digits = String(unscaled < 0 ? -unscaled : unscaled).padStart(scale + 1, '0');
  const pointed = scale > 0 ? `${digits.slice(0, -scale)}.${digits.slice(-scale)}` : digits;
  return numberOf(unscaled < 0 ? `-${pointed}` : pointed);
}

/** The float 12.3 is 12.300000190734863 as a double. */
function shortestFloat(value: number): Value {
  if (!Number.isFinite(value)) return String(value);
  let digits = 1;
  while (Math.fround(Number(value.toPrecision(digits))) !== value) digits++;
  return numberOf(Number(value.toPrecision(digits)));
}

/** ISO text with no zone. `count` is in units of which a second has 10 to the power of `digits`. */
function moment(count: bigint, digits: number): string {
  const perSecond = 10n ** BigInt(digits);
  const fraction = ((count % perSecond) + perSecond) % perSecond;
  const seconds = new Date(Number((count - fraction) / perSecond) * 1000).toISOString().slice(0, -'.000Z'.length);
  const rest = String(fraction)
    .padStart(digits, '0')
    .replace(/(000)+$/, '');
  return rest === '' ? seconds : `${seconds}.${rest}`;
}
