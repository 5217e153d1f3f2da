import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { charset } from '../api/charset';
import type { ProcessContext } from '../api/definition';
import type { Property } from '../api/properties';
import type { FlowFile, ProcessSession } from '../api/session';
import { StandardValidators as is } from '../api/standard-validators';
import { compileJavaRegex } from '../java/regex';
import { equalsIgnoreCase, trim } from '../java/strings';
import { builtIn } from './built-in';
import { endingLength, linesOf } from './lines';
import { isPattern, patternWithGroups } from './patterns';
import { routeToEach } from './routes';

const BY_NAME = 'Route to each matching Property Name';
const ROUTE = 'RouteText.Route';

const properties = {
  'Routing Strategy': { required: true },
  'Matching Strategy': { required: true },
  'Character Set': { required: true, validators: [is.characterSet] },
  'Ignore Leading/Trailing Whitespace': { required: true, validators: [is.boolean] },
  'Ignore Case': { required: true },
  'Grouping Regular Expression': { validators: [patternWithGroups(1)] },
} as const;
type Context = ProcessContext<typeof properties>;

/** `text` is the line without its ending, or trimmed. */
type Test = (text: string, line: string, lineNo: number) => boolean;

/** The FlowFile for one relationship and group, while it is being written. */
interface Bucket {
  readonly route: string;
  readonly child: FlowFile;
  readonly stream: PassThrough;
  readonly written: Promise<void>;
  pending: string[];
}

export const RouteText = builtIn({
  name: 'org.apache.nifi.processors.standard.RouteText',
  properties,
  dynamicProperties: {
    expressions: 'attributes',
    validators: [
      is.nonEmpty,
      (subject, input, context) => {
        const strategy = context.property('Matching Strategy').value ?? '';
        if (strategy === 'Satisfies Expression') return is.booleanExpression(subject, input, context);
        return !strategy.endsWith('Regular Expression') || isPattern(subject, input, context);
      },
    ],
  },
  dynamicRelationships: (context) =>
    context.property('Routing Strategy').value === BY_NAME
      ? context.dynamicProperties.map(({ name }) => name)
      : ['matched'],
  validate: ({ dynamicProperties }) =>
    dynamicProperties.length > 0
      ? []
      : [{ subject: 'Dynamic Properties', explanation: 'at least one condition is needed' }],
  async onTrigger(context, session) {
    const original = session.get();
    if (!original) return;
    const buckets = new Map<string, Bucket>();
    try {
      await sortLines(context, session, original, buckets);
    } finally {
      for (const { stream } of buckets.values()) stream.end();
      await Promise.all(Array.from(buckets.values(), ({ written }) => written));
    }
    for (const { route, child } of buckets.values()) routeToEach(session, child, ROUTE, [route]);
    routeToEach(session, original, ROUTE, ['original']);
  },
});

async function sortLines(
  context: Context,
  session: ProcessSession,
  flowFile: FlowFile,
  buckets: Map<string, Bucket>,
): Promise<void> {
  const set = charset(context.property('Character Set').value);
  // NiFi encodes each line alone, so each gets a byte-order mark where the character set has one.
  const hasMark = set.encode('aa').length < 2 * set.encode('a').length;
  const trims = context.property('Ignore Leading/Trailing Whitespace').asBoolean();
  const routesOf = routerOf(context, flowFile);
  const groupsOf = grouperOf(context.property('Grouping Regular Expression').value);
  let lineNo = 0;
  for await (const lines of linesOf(set.decodeStream(session.read(flowFile)))) {
    const touched = new Set<Bucket>();
    for (const line of lines) {
      const text = trims ? trim(line) : withoutEnding(line);
      const groups = groupsOf(text);
      for (const route of routesOf(text, line, ++lineNo)) {
        const key = groups.length === 0 ? route : JSON.stringify([route, groups]);
        if (!buckets.has(key)) buckets.set(key, openBucket(session, flowFile, route, groups.join(', ')));
        const bucket = buckets.get(key)!;
        bucket.pending.push(line);
        touched.add(bucket);
      }
    }
    for (const bucket of touched) {
      const { stream, pending } = bucket;
      const bytes = hasMark ? Buffer.concat(pending.map((line) => set.encode(line))) : set.encode(pending.join(''));
      bucket.pending = [];
      if (!stream.write(bytes)) await (stream.destroyed ? bucket.written : once(stream, 'drain'));
    }
  }
}

function openBucket(session: ProcessSession, parent: FlowFile, route: string, group: string): Bucket {
  const [child, stream] = [session.create(parent), new PassThrough()];
  session.putAttribute(child, 'RouteText.Group', group);
  const written = session.write(child, stream);
  // The write is awaited only at the end. Until then, a failure shows as an error of the stream.
  written.catch(() => {});
  return { route, child, stream, written, pending: [] };
}

/** NiFi leaves an empty line its first character. */
function withoutEnding(line: string): string {
  return line.slice(0, Math.max(1, line.length - endingLength(line)));
}

function grouperOf(pattern: string | undefined): (text: string) => readonly (string | undefined)[] {
  const regex = pattern === undefined ? undefined : compileJavaRegex(pattern);
  return (text) => {
    const match = regex?.matchWhole(text);
    return match ? Array.from({ length: regex!.groupCount }, (_, index) => match.group(index + 1)) : [];
  };
}

function routerOf(context: Context, flowFile: FlowFile): (...line: Parameters<Test>) => readonly string[] {
  const strategy = context.property('Routing Strategy').value;
  const rules = context.dynamicProperties.map((rule) => ({ name: rule.name, test: testOf(context, rule, flowFile) }));
  const quantifier = strategy.endsWith('all conditions') ? 'every' : 'some';
  return (text, line, lineNo) => {
    const passes = ({ test }: (typeof rules)[number]): boolean => test(text, line, lineNo);
    if (strategy !== BY_NAME) return [rules[quantifier](passes) ? 'matched' : 'unmatched'];
    const names = rules.filter(passes).map(({ name }) => name);
    return names.length > 0 ? names : ['unmatched'];
  };
}

function testOf(context: Context, rule: Property<never>, flowFile: FlowFile): Test {
  const strategy = context.property('Matching Strategy').value;
  if (strategy === 'Satisfies Expression') {
    return (_, line, lineNo) => rule.evaluate(flowFile, { variables: { line, lineNo: `${lineNo}` } }) === 'true';
  }
  const caseInsensitive = context.property('Ignore Case').asBoolean();
  const value = rule.evaluate(flowFile);
  if (strategy.endsWith('Regular Expression')) {
    const regex = compileJavaRegex(value, { caseInsensitive });
    return strategy.startsWith('Matches') ? (text) => regex.matches(text) : (text) => regex.find(text) !== undefined;
  }
  if (strategy === 'Equals') return (text) => (caseInsensitive ? equalsIgnoreCase(text, value) : text === value);
  const method = strategy === 'Starts With' ? 'startsWith' : strategy === 'Ends With' ? 'endsWith' : 'includes';
  const lower = value.toLowerCase();
  return caseInsensitive ? (text) => text.toLowerCase()[method](lower) : (text) => text[method](value);
}
