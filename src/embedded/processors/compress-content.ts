import { pipeline, Readable } from 'node:stream';
import { createGunzip, createInflate, type Gunzip, type Inflate } from 'node:zlib';
import { refusal } from '../api/refusal';
import { JavaException } from '../java/errors';
import { builtIn } from './built-in';
import { deflate, EXACT_LEVELS, newTotals, packed } from './deflate';
import { routeToFailure } from './routes';
import { isSince, type Versioned } from '../java/versions';

interface Format {
  readonly extension: string;
  compress(chunks: AsyncIterable<Buffer>, level: number): AsyncIterable<Uint8Array>;
  decompressor(): Gunzip | Inflate;
}

const BY_MIME_TYPE = 'use mime.type attribute';
const OTHER_TYPES = /^application\/((x-)?bzip2|zstd|x-(lzma|snappy(-hadoop|-framed)?|lz4-framed|brotli))$/;
const GZIP_HEADER = Buffer.from('1f8b08000000000000ff', 'hex');

const FORMATS: Readonly<Record<string, Format>> = {
  gzip: {
    extension: '.gz',
    async *compress(chunks, level) {
      const totals = newTotals();
      yield GZIP_HEADER;
      yield* deflate(chunks, { level, raw: true }, totals);
      yield packed([4, totals.crc], [4, totals.size]);
    },
    decompressor: createGunzip,
  },
  deflate: {
    extension: '.zlib',
    compress: (chunks, level) => deflate(chunks, { level, raw: false }),
    decompressor: createInflate,
  },
};

export const CompressContent = builtIn({
  name: 'org.apache.nifi.processors.standard.CompressContent',
  properties: {
    Mode: { required: true },
    'Compression Format': { required: true, only: [BY_MIME_TYPE, ...Object.keys(FORMATS)] },
    'Compression Level': { required: true, only: EXACT_LEVELS },
    'Update Filename': { required: true },
  },
  async onTrigger(context, session) {
    const flowFile = session.get();
    if (!flowFile) return;
    const { 'mime.type': mimeType, filename = '' } = flowFile.attributes;
    const name = context.property('Compression Format').value;
    if (name === BY_MIME_TYPE && mimeType === undefined) {
      return routeToFailure(context, session, flowFile, 'it has no mime.type attribute');
    }
    const format = name === BY_MIME_TYPE ? formatOf(mimeType!, context) : FORMATS[name];
    if (!format) return session.transfer(flowFile, 'success');

    const { extension } = format;
    let renamed = filename;
    if (context.property('Mode').value === 'compress') {
      await session.write(
        flowFile,
        format.compress(session.read(flowFile), context.property('Compression Level').asInteger()),
      );
      // NiFi sets gzip's MIME type for deflate too.
      session.putAttribute(flowFile, 'mime.type', 'application/gzip');
      renamed += extension;
    } else {
      try {
        await session.write(flowFile, decompress(format, session.read(flowFile), flowFile.size));
      } catch (error) {
        return routeToFailure(context, session, flowFile, error);
      }
      session.removeAttributes(flowFile, ['mime.type']);
      if (filename.toLowerCase().endsWith(extension)) renamed = filename.slice(0, -extension.length);
    }
    if (context.property('Update Filename').asBoolean()) session.putAttribute(flowFile, 'filename', renamed);
    session.provenance.modifyContent(flowFile);
    session.transfer(flowFile, 'success');
  },
});

function formatOf(mimeType: string, version: Versioned): Format | undefined {
  const isXz = mimeType === 'application/x-xz' && isSince(version, '2.9.0');
  if (isXz || OTHER_TYPES.test(mimeType)) throw refusal(`the compression format of ${mimeType}`);
  return FORMATS[/^application\/(?:x-)?(gzip|deflate)$/.exec(mimeType)?.[1] ?? ''];
}

async function* decompress(format: Format, chunks: AsyncIterable<Buffer>, size: number): AsyncIterable<Buffer> {
  const decompressor = format.decompressor();
  // `pipeline` passes any error on to the reader of the last stream, so its callback has nothing to do.
  yield* pipeline(Readable.from(chunks), decompressor, () => {});
  if (format === FORMATS['gzip'] && decompressor.bytesWritten < size)
    throw new JavaException('other bytes follow the gzip data');
}
