import type { ProcessContext } from '../api/definition';
import type { FlowFile, ProcessSession } from '../api/session';
import { StandardValidators as is } from '../api/standard-validators';
import { JavaException } from '../java/errors';
import { builtIn } from './built-in';
import { transferFragments } from './fragments';
import { byteLinesOf, joined } from './streams';
import { routeToFailure } from './routes';
import { SplitPlanner, type SplitPlan } from './split-plan';

const properties = {
  'Line Split Count': { required: true, validators: [is.nonNegativeInteger] },
  'Maximum Fragment Size': { validators: [is.dataSize] },
  'Header Line Count': { required: true, validators: [is.nonNegativeInteger] },
  'Header Line Marker Characters': { validators: [is.nonEmpty] },
  'Remove Trailing Newlines': { required: true },
} as const;

export const SplitText = builtIn({
  name: 'org.apache.nifi.processors.standard.SplitText',
  properties,
  validate: (context) =>
    context.property('Line Split Count').asInteger() === 0 &&
    context.property('Maximum Fragment Size').value === undefined
      ? [{ subject: 'Maximum Fragment Size', explanation: 'is required when the Line Split Count is 0' }]
      : [],
  async onTrigger(context, session) {
    const original = session.get();
    if (!original) return;
    let plan: SplitPlan;
    try {
      plan = await planOf(context, session.read(original));
    } catch (error) {
      if (error instanceof JavaException) return routeToFailure(context, session, original, error);
      throw error;
    }
    const splits = await cut(session, original, plan, context.property('Remove Trailing Newlines').asBoolean());
    // Where there is nothing but a header, NiFi gives its one split no count.
    transferFragments(session, original, splits, {
      relationship: 'splits',
      firstIndex: 1,
      counts: plan.pieces.length > 0,
    });
  },
});

async function planOf(context: ProcessContext<typeof properties>, content: AsyncIterable<Buffer>): Promise<SplitPlan> {
  const marker = context.property('Header Line Marker Characters').value;
  const planner = new SplitPlanner({
    maxLines: context.property('Line Split Count').asInteger(),
    maxBytes: context.property('Maximum Fragment Size').asBytes() ?? Infinity,
    headerLines: context.property('Header Line Count').asInteger(),
    headerMarker: marker && Buffer.from(marker).toString('latin1'),
  });
  for await (const lines of byteLinesOf(content)) for (const line of lines) planner.add(line);
  return planner.finish();
}

async function cut(
  session: ProcessSession,
  original: FlowFile,
  { header, pieces }: SplitPlan,
  trims: boolean,
): Promise<FlowFile[]> {
  const splits: FlowFile[] = [];
  const add = (split: FlowFile, lines: number): void => {
    session.putAttributes(split, { 'text.line.count': `${lines}`, 'fragment.size': `${split.size}` });
    splits.push(split);
  };
  const bareHeader = header && { offset: 0, size: header.size - header.trailing };
  if (bareHeader && pieces.length === 0) add(session.clone(original, bareHeader), 0);
  const heading = header && (await bytesIn(session, original, header));
  for (const { offset, size, trailing, lines } of pieces) {
    const range = { offset, size: trims ? size - trailing : size };
    if (range.size === 0) {
      if (bareHeader) add(session.clone(original, bareHeader), lines);
    } else if (heading) {
      const [body, split] = [session.clone(original, range), session.create(original)];
      await session.write(split, joined([[heading], session.read(body)]));
      session.remove(body);
      add(split, lines);
    } else {
      add(session.clone(original, range), lines);
    }
  }
  return splits;
}

async function bytesIn(
  session: ProcessSession,
  flowFile: FlowFile,
  range: { offset: number; size: number },
): Promise<Buffer> {
  const part = session.clone(flowFile, range);
  const bytes = await session.readBytes(part);
  session.remove(part);
  return bytes;
}
