import { messageOf } from '../../common/errors';
import { charset } from '../api/charset';
import type { ProcessContext } from '../api/definition';
import type { ValidationFailure } from '../api/properties';
import type { FlowFile, ProcessSession } from '../api/session';
import { StandardValidators as is } from '../api/standard-validators';
import { JavaException } from '../java/errors';
import { compileJavaRegex } from '../java/regex';
import { builtIn } from './built-in';
import { endingLength, linesOf, LineTooLong } from './lines';
import { replaceLiteral, replacerOfRegex, substituteVariables } from './replacements';

const SEARCH = 'Regular Expression';
const WHOLE_TEXT = '(?s)(^.*$)';

const properties = {
  'Replacement Strategy': { required: true },
  [SEARCH]: { required: true },
  'Replacement Value': { required: true },
  'Text to Prepend': { required: true },
  'Text to Append': { required: true },
  'Character Set': { required: true, validators: [is.characterSet] },
  'Maximum Buffer Size': { required: true, validators: [is.dataSize] },
  'Evaluation Mode': { required: true },
  'Line-by-Line Evaluation Mode': { required: true },
} as const;
type Context = ProcessContext<typeof properties>;

/** An edit: text to put around the content or in its place, or a function of the content. */
type Edit =
  { readonly before: string; readonly keeps: boolean; readonly after: string } | ((text: string) => string | undefined);

export const ReplaceText = builtIn({
  name: 'org.apache.nifi.processors.standard.ReplaceText',
  properties,
  validate(context) {
    const strategy = context.property('Replacement Strategy').value;
    const { value: input, hasExpression } = context.property(SEARCH);
    const failure = (explanation: string): ValidationFailure[] => [{ subject: SEARCH, input, explanation }];
    if (strategy === 'Literal Replace' && input === '') return failure('cannot be empty');
    if (strategy !== 'Regex Replace' || hasExpression) return [];
    try {
      compileJavaRegex(input);
      return [];
    } catch (error) {
      return failure(messageOf(error));
    }
  },
  async onTrigger(context, session) {
    const flowFile = session.get();
    if (!flowFile) return;
    try {
      const edit = editOf(context, flowFile);
      await (isEntire(context) ? editEntire : editLines)(context, session, flowFile, edit);
      session.provenance.modifyContent(flowFile);
      session.transfer(flowFile, 'success');
    } catch (error) {
      // NiFi's source also routes a failed expression to failure, but a real engine rolls it back.
      if (!(error instanceof LineTooLong)) throw error;
      context.log.warn(`Routing ${String(flowFile)} to failure: ${error.message}`);
      session.transfer(flowFile, 'failure');
    }
  },
});

function isEntire(context: Context): boolean {
  return context.property('Evaluation Mode').value === 'Entire text';
}

function editOf(context: Context, flowFile: FlowFile): Edit {
  const text = (key: keyof typeof properties): string => context.property(key).evaluate(flowFile);
  const search = context.property(SEARCH);
  const replacement = context.property('Replacement Value');
  const always = (): Edit => ({ before: text('Replacement Value'), keeps: false, after: '' });
  switch (context.property('Replacement Strategy').value) {
    case 'Prepend':
      return { before: text('Replacement Value'), keeps: true, after: '' };
    case 'Append':
      return { before: '', keeps: true, after: text('Replacement Value') };
    case 'Surround':
      return { before: text('Text to Prepend'), keeps: true, after: text('Text to Append') };
    case 'Always Replace':
      return always();
    case 'Literal Replace':
      return replaceLiteral(text(SEARCH), text('Replacement Value'), isEntire(context));
    case 'Substitute Variables':
      return (content) => substituteVariables(content, flowFile.attributes);
    default: {
      const erases = search.value === WHOLE_TEXT && isEntire(context) && replacement.value === '';
      return search.value === '.*' || erases ? always() : replacerOfRegex(search, replacement, flowFile);
    }
  }
}

async function editEntire(context: Context, session: ProcessSession, flowFile: FlowFile, edit: Edit): Promise<void> {
  const set = charset(context.property('Character Set').value);
  if (typeof edit === 'function') {
    const maxSize = context.property('Maximum Buffer Size').asBytes();
    if (flowFile.size > maxSize) throw new LineTooLong(`its ${flowFile.size} bytes exceed the Maximum Buffer Size`);
    const edited = edit(set.decode(await session.readBytes(flowFile)));
    if (edited !== undefined) await session.write(flowFile, set.encode(edited));
    return;
  }
  const { before, keeps, after } = edit;
  async function* surrounded(): AsyncIterable<Buffer> {
    yield set.encode(before);
    if (keeps) yield* session.read(flowFile);
    yield set.encode(after);
  }
  await session.write(flowFile, surrounded());
}

async function editLines(context: Context, session: ProcessSession, flowFile: FlowFile, edit: Edit): Promise<void> {
  const set = charset(context.property('Character Set').value);
  const maxSize = context.property('Maximum Buffer Size').asBytes();
  if (maxSize === 0) throw new JavaException('The Maximum Buffer Size is zero');
  const mode = context.property('Line-by-Line Evaluation Mode').value;
  const [excepts, namesFirst] = [mode.startsWith('Except'), mode.endsWith('First-Line')];
  const apply = (line: string, isFirst: boolean, isLast: boolean): string => {
    if (mode !== 'All' && (namesFirst ? isFirst : isLast) === excepts) return line;
    if (typeof edit === 'function') return edit(line) ?? line;
    const end = line.length - endingLength(line);
    return edit.before + (edit.keeps ? line.slice(0, end) : '') + edit.after + line.slice(end);
  };
  // A line is edited once the next is in sight, because the last may be treated differently.
  async function* edited(): AsyncIterable<string> {
    let held: string | undefined;
    let count = 0;
    for await (const lines of linesOf(set.decodeStream(session.read(flowFile)), maxSize)) {
      let output = '';
      for (const line of lines) {
        if (held !== undefined) output += apply(held, count++ === 0, false);
        held = line;
      }
      yield output;
    }
    if (held !== undefined) yield apply(held, count === 0, true);
  }
  await session.write(flowFile, set.encodeStream(edited()));
}
