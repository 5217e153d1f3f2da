import { readFileSync } from 'node:fs';
import { zoneOffsetMs } from '../../../common/zone-offset';
import type { ContentSource, FlowFile, ProcessSession } from '../../api/session';
import { UTF_8 } from '../../java/charsets';
import { catching } from '../../java/errors';
import { parseInteger } from '../../java/numbers';
import { joined } from '../streams';
import { tar, zip, type Entry } from './archives';
import type { MergeContext } from './properties';

/** What a bin's FlowFiles become in one of the merge formats. */
export interface Bundle {
  readonly content: ContentSource;
  readonly mimeType: string;
  readonly extension: string;
  /** Those that the format has no place for. */
  readonly leftOut?: readonly FlowFile[];
}

const INSTANT = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[+-]\d\d:\d\d)$/i;

export function bundleOf(context: MergeContext, session: ProcessSession, contents: readonly FlowFile[]): Bundle {
  const format = context.property('Merge Format').value;
  if (format === 'Binary Concatenation') return concatenation(context, session, contents);
  const keepsPath = context.property('Keep Path').asBoolean();
  const entries = contents.map((flowFile): Entry & { flowFile: FlowFile } => {
    const { path = '', filename } = flowFile.attributes;
    const name = `${keepsPath ? folderOf(path) : ''}${filename}`;
    return { flowFile, name, size: flowFile.size, read: () => session.read(flowFile) };
  });
  if (format === 'TAR') {
    const content = tar(entries.map((entry) => ({ ...entry, ...tarFacts(context, entry.flowFile) })));
    return { content, mimeType: 'application/tar', extension: '.tar' };
  }
  const now = context.now();
  const firsts = new Map(entries.toReversed().map((entry) => [entry.name, entry]));
  const isFirst = (entry: Entry): boolean => firsts.get(entry.name) === entry;
  return {
    content: zip(
      entries.filter(isFirst),
      context.property('Compression Level').asInteger(),
      new Date(now + zoneOffsetMs(context.timeZone, now)),
    ),
    mimeType: 'application/zip',
    extension: '.zip',
    leftOut: entries.filter((entry) => !isFirst(entry)).map(({ flowFile }) => flowFile),
  };
}

function concatenation(context: MergeContext, session: ProcessSession, contents: readonly FlowFile[]): Bundle {
  const strategy = context.property('Delimiter Strategy').value;
  const [header, demarcator, footer] = (['Header File', 'Demarcator File', 'Footer File'] as const).map((key) => {
    const text = strategy === 'Do Not Use Delimiters' ? undefined : context.property(key).evaluate(contents[0]);
    if (text === undefined) return [];
    return [strategy === 'Text' ? UTF_8.encode(text) : readFileSync(context.host.realPath(text))];
  }) as [Buffer[], Buffer[], Buffer[]];
  const parts = contents.flatMap((flowFile, index) => [index === 0 ? header : demarcator, session.read(flowFile)]);
  const [mimeType, ...others] = new Set(contents.map(({ attributes }) => attributes['mime.type']));
  return {
    content: joined([...parts, footer]),
    mimeType: (others.length === 0 ? mimeType : undefined) ?? 'application/octet-stream',
    extension: '',
  };
}

function folderOf(path: string): string {
  const names = path.split('/').filter((name) => name !== '');
  if (path === '') return '/';
  const root = path.startsWith('/') && names.length > 0 && names[0] !== '.' ? '/' : '';
  return (
    root +
    names
      .slice(Number(names[0] === '.'))
      .map((name) => `${name}/`)
      .join('')
  );
}

function tarFacts(context: MergeContext, flowFile: FlowFile): { mode: number | undefined; modifiedMs: number } {
  const time = context.property('Tar Modified Time').evaluate(flowFile);
  const parsed = INSTANT.test(time) ? Date.parse(time) : NaN;
  return {
    // NiFi reads the permissions as a decimal number.
    mode: catching<number | undefined>(
      () => parseInteger(flowFile.attributes['tar.permissions'] ?? ''),
      () => undefined,
    ),
    modifiedMs: Number.isNaN(parsed) ? context.now() : parsed,
  };
}
