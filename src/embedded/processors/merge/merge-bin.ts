import { codeOf, messageOf, TestkitError } from '../../../common/errors';
import type { FlowFile } from '../../api/session';
import type { Bin } from './bin';
import { bundleOf, type Bundle } from './bundle';
import type { MergeContext } from './properties';

/** Sends a ready bin's FlowFiles on their way. The caller commits its session. */
export async function mergeBin(context: MergeContext, bin: Bin): Promise<void> {
  const { session, contents } = bin;
  const fail = (reason: string): void => {
    context.log.error(`Routing a bin of ${contents.length} to failure: ${reason}`);
    session.transfer(contents, 'failure');
  };
  if (contents.length === 0) return;
  if (context.property('Merge Strategy').value === 'Defragment') {
    const problem = fragmentProblem(contents);
    if (problem !== undefined) return fail(problem);
    const indexOf = ({ attributes }: FlowFile): number => Number(attributes['fragment.index']);
    contents.sort((first, second) => indexOf(first) - indexOf(second));
  }
  let bundle: Bundle;
  try {
    bundle = bundleOf(context, session, contents);
  } catch (error) {
    if (error instanceof TestkitError) throw error;
    return fail(`a header, footer or demarcator cannot be read: ${codeOf(error) ?? messageOf(error)}`);
  }

  const merged = session.create(contents);
  await session.write(merged, bundle.content);
  const { filename, 'segment.original.filename': formerName } = contents[0]!.attributes;
  // NiFi names the FlowFile after a nanosecond clock. The id keeps apart those of one millisecond.
  const nanoTime = `${context.now()}${String(merged.id % 1e6).padStart(6, '0')}`;
  session.putAttributes(merged, {
    ...keptAttributes(contents, context.property('Attribute Strategy').value === 'Keep Only Common Attributes'),
    filename: `${contents.length === 1 ? filename : (formerName ?? nanoTime)}${bundle.extension}`,
    'mime.type': bundle.mimeType,
    'merge.count': `${contents.length}`,
    'merge.bin.age': `${context.now() - bin.createdAt}`,
    'merge.reason': bin.reason,
  });
  session.transfer(merged, 'merged');
  for (const flowFile of bundle.leftOut ?? []) {
    context.log.error(
      `Routing a copy of "${flowFile.attributes.filename}" to failure: the archive has an entry of its name`,
    );
    session.transfer(session.clone(flowFile), 'failure');
  }
  for (const flowFile of contents) session.putAttribute(flowFile, 'merge.uuid', merged.attributes['uuid']!);
  session.transfer(contents, 'original');
}

function fragmentProblem(contents: readonly FlowFile[]): string | undefined {
  if (!contents.every(({ attributes }) => /^\d+$/.test(attributes['fragment.index'] ?? ''))) {
    return 'fragment.index is not a whole number';
  }
  const [count, ...others] = new Set(contents.flatMap(({ attributes }) => attributes['fragment.count'] ?? []));
  if (count === undefined) return 'no fragment has a fragment.count';
  if (others.length > 0 || !/^\d+$/.test(count))
    return `fragment.count is not one whole number: ${[count, ...others].join(', ')}`;
  return Number(count) === contents.length ? undefined : `${count} fragments were expected`;
}

/** Those on which no two FlowFiles differ, and, if they must be common, which none lacks. */
function keptAttributes(contents: readonly FlowFile[], mustBeCommon: boolean): Record<string, string> {
  const seen = new Map<string, { value: string; count: number }>();
  for (const { attributes } of contents) {
    for (const [name, value] of Object.entries(attributes)) {
      const counted = seen.get(name);
      if (counted) counted.count += counted.value === value ? 1 : -Infinity;
      else seen.set(name, { value, count: 1 });
    }
  }
  const kept = [...seen].filter(([, { count }]) => count >= (mustBeCommon ? contents.length : 1));
  return Object.fromEntries(kept.map(([name, { value }]) => [name, value]));
}
