import { zoneOffsetMs } from '../../common/zone-offset';
import type { LogLine } from '../../flow/runtime';
import { charset } from '../api/charset';
import type { ProcessContext } from '../api/definition';
import type { FlowFile } from '../api/session';
import { StandardValidators as is } from '../api/standard-validators';
import { compileJavaRegex } from '../java/regex';
import { builtIn } from './built-in';
import { isSince } from '../java/versions';

const MAX_PAYLOAD_BYTES = 1024 * 1024;

const properties = {
  'Log Level': { required: true },
  'Log Payload': { required: true },
  'Attributes to Log': { validators: [is.nonEmpty] },
  'attributes-to-log-regex': { required: true, validators: [is.regularExpression] },
  'Attributes to Ignore': { validators: [is.nonEmpty] },
  'attributes-to-ignore-regex': { validators: [is.regularExpression] },
  'Log FlowFile Properties': { required: true },
  'Output Format': { required: true },
  'Log prefix': { validators: [is.nonEmpty] },
  'character-set': { required: true, validators: [is.characterSet] },
} as const;
type Context = ProcessContext<typeof properties>;

export const LogAttribute = builtIn({
  name: 'org.apache.nifi.processors.standard.LogAttribute',
  properties,
  onScheduled: filterOf,
  async onTrigger(context, session, isLogged) {
    const flowFile = session.get();
    if (!flowFile) return;
    const noun = isSince(context, '2.9.0') ? 'FlowFile' : 'flow file';
    const lines = [`logging for ${noun} ${String(flowFile)}`, ...describe(context, flowFile, isLogged)];
    if (context.property('Log Payload').asBoolean()) {
      const set = charset(context.property('character-set').evaluate(flowFile));
      const isSmall = flowFile.size < MAX_PAYLOAD_BYTES;
      lines.push(
        isSmall ? set.decode(await session.readBytes(flowFile)) : 'The payload is left out: it is 1 MB or more.',
      );
    }
    context.log[context.property('Log Level').value as LogLine['level']](lines.join('\n').trim());
    session.transfer(flowFile, 'success');
  },
});

function filterOf(context: Context): (name: string) => boolean {
  const listOf = (text = ''): string[] => (text.trim() === '' ? [] : text.split(/\s*,\s*/));
  const wanted = listOf(context.property('Attributes to Log').value);
  const ignored = listOf(context.property('Attributes to Ignore').value);
  const wantedPattern = compileJavaRegex(context.property('attributes-to-log-regex').value);
  const ignoredText = context.property('attributes-to-ignore-regex').value;
  const ignoredPattern = ignoredText === undefined ? undefined : compileJavaRegex(ignoredText);
  return (name) =>
    (wanted.length === 0 || wanted.includes(name)) &&
    wantedPattern.matches(name) &&
    !ignored.includes(name) &&
    !ignoredPattern?.matches(name);
}

/** In NiFi's layout, so that a test that reads the log holds on both engines. */
function describe(context: Context, flowFile: FlowFile, isLogged: (name: string) => boolean): string[] {
  const { attributes, entryDate, lineageStartDate, size } = flowFile;
  const names = Object.keys(attributes).filter(isLogged).sort();
  const facts: Record<string, string> = context.property('Log FlowFile Properties').asBoolean()
    ? {
        entryDate: javaDate(entryDate, context),
        lineageStartDate: javaDate(lineageStartDate, context),
        fileSize: String(size),
      }
    : {};
  if (context.property('Output Format').value === 'Single Line') {
    const all = [...new Set([...names, ...Object.keys(facts)])].sort();
    const values = { ...attributes, ...facts };
    return [`FlowFile Properties: {${all.map((name) => `${name}=${values[name]}`).join(', ')}}`];
  }
  const entry = (name: string, value?: string): string => `Key: '${name}'\n\tValue: '${value}'`;
  const factLines = Object.entries(facts).map(([name, value]) => entry(name, value));
  const rule = ruleOf(context.property('Log prefix').evaluate(flowFile));
  return [
    rule,
    ...(factLines.length > 0 ? ['FlowFile Properties', ...factLines] : []),
    'FlowFile Attribute Map Content',
    ...names.map((name) => entry(name, attributes[name])),
    rule,
  ];
}

function ruleOf(prefix = ''): string {
  const label = prefix.trim() === '' ? '' : prefix.length > 40 ? `${prefix.slice(0, 37)}...` : prefix;
  return ('-'.repeat((50 - label.length) >> 1) + label).padEnd(50, '-');
}

/** `Date.toString`, but with the zone's id where Java abbreviates its name: the engine knows only some abbreviations. */
function javaDate(ms: number, { timeZone }: Context): string {
  const [weekday, day, month, year, time] = new Date(ms + zoneOffsetMs(timeZone, ms)).toUTCString().split(/,? /);
  return `${weekday} ${month} ${day} ${time} ${timeZone.replace('Etc/', '')} ${year}`;
}
