import { diffLines } from '../cluster/explain/difference';
import { describeOutlet } from '../cluster/state/observation';
import { counted } from '../common/text';
import { show } from '../records/compare';
import { both, type Pair } from './pair';
import { fieldsOf, rowsOf } from './fields';
import type { Item } from './recording';
import type { ItemChange } from './result';

const SHOWN_FIELDS = 10;
/** Larger content gets a diff of its lines, which is quick at any size. */
const MAX_PARSED_BYTES = 512 * 1024;

/** Words one mismatch. The items have their secrets masked, and `component` is the label of the one that they are at. */
export function describeChange(
  [before, after]: Pair<Item | undefined>,
  component: string,
  sides: Pair<string>,
): ItemChange {
  const item = (after ?? before)!;
  const subject = subjectOf(item, component);
  if (before && after) {
    const lines = [...factChanges(before, after), ...contentChanges(before, after)];
    return { subject, lines: lines.length > 0 ? lines : ['a secret differs'] };
  }
  const content =
    item.content.length > 0 &&
    (item.content.includes(0) ? counted(item.content.length, 'byte') : show(item.content.toString()));
  const detail =
    item.remark?.split('\n')[0] ??
    (item.kind === 'expired' ? counted(Number(item.attributes!['count']), 'FlowFile') : content);
  return { subject, lines: [`only with ${sides[after ? 1 : 0]}${detail ? `: ${detail}` : ''}`] };
}

function subjectOf({ kind, name, relationship, isLost }: Item, component: string): string {
  const flowFile = name === '<uuid>' || name === '' ? 'a FlowFile' : `FlowFile ${name}`;
  const outlet = describeOutlet(component, relationship);
  switch (kind) {
    case 'file':
    case 'request':
    case 'step':
      return `${kind} ${name}`;
    case 'passed':
    case 'ended':
      return `${flowFile} ${isLost ? 'lost on' : relationship ? 'on' : 'at'} ${outlet}`;
    case 'given':
      return `${flowFile} given to ${component}`;
    case 'queued':
      return `${flowFile} left in the queue before ${component}`;
    case 'expired':
      return `FlowFiles that expired before ${component}`;
    case 'error':
      return `an error logged by ${component || 'the engine'}`;
    case 'unread':
      return `unread input ${name}`;
  }
}

function changes(before: ReadonlyMap<string, unknown>, after: ReadonlyMap<string, unknown>, noun = ''): string[] {
  const lines = [...new Set([...before.keys(), ...after.keys()])].flatMap((name) => {
    const values = [before.get(name), after.get(name)] as const;
    if (JSON.stringify(values[0]) === JSON.stringify(values[1])) return [];
    const [from, to] = both(values, (value) => (value === undefined ? 'none' : show(value)));
    // Long values are cut before the place at which they differ.
    if (from !== to || typeof values[0] !== 'string') return `${noun}${name}: ${from} → ${to}`;
    const [expected, received] = both(values, (value) => Buffer.from(value as string));
    return [`${noun}${name}:`, ...diffLines({ name, expected, received })].join('\n');
  });
  const more = lines.length > SHOWN_FIELDS ? [`and ${lines.length - SHOWN_FIELDS} more`] : [];
  return [...lines.slice(0, SHOWN_FIELDS).flatMap((line) => line.split('\n')), ...more];
}

function factChanges(before: Item, after: Item): string[] {
  const { kind } = after;
  const isNamed = kind === 'file' || kind === 'request';
  const noun = kind === 'request' ? 'header ' : kind === 'step' || kind === 'expired' ? '' : 'attribute ';
  return [
    ...(isNamed && before.name !== after.name ? [`${before.name} → ${after.name}`] : []),
    ...changes(...both([before, after], ({ attributes = {} }) => new Map(Object.entries(attributes))), noun),
  ];
}

function contentChanges(before: Item, after: Item): string[] {
  if (before.content.equals(after.content)) return [];
  const [olds, news] = both([before, after], (item) =>
    item.content.length > MAX_PARSED_BYTES ? undefined : rowsOf(item),
  );
  const fields = olds && olds.length === news?.length ? changes(fieldsOf(olds), fieldsOf(news)) : [];
  if (fields.length > 0) return fields;
  const heading =
    olds && news && olds.length !== news.length ? `${olds.length} → ${counted(news.length, 'record')}:` : 'content:';
  return [heading, ...diffLines({ name: after.name, expected: before.content, received: after.content })];
}
