import { quoteReplacement } from '../../../embedded/java/regex';
import { parseDataSizeBytes } from '../../../flow/units';
import { constantOf } from './expression';
import { mayEndInLineBreak, translatePattern, translateReplacement } from './pattern';
import type { Translator } from './translator';

const SEARCH = 'Regular Expression';
const REPLACEMENT = 'Replacement Value';
const STRATEGY = 'Replacement Strategy';
const NIFI_BUFFER_BYTES = 1024 * 1024;

/** The agent takes the line break off each line, and off the end of an entire text, and puts it back afterwards. */
const OUT_OF_REACH = 'MiNiFi C++ hides the line break at the end of a line or text from ReplaceText';

export function replaceText(t: Translator): void {
  const strategy = t.value(STRATEGY)!;
  const isEntire = t.value('Evaluation Mode') === 'Entire text';
  t.keep(STRATEGY, 'Evaluation Mode', 'Line-by-Line Evaluation Mode');
  t.ignore(SEARCH, REPLACEMENT, 'Text to Prepend', 'Text to Append');
  if (parseDataSizeBytes(t.value('Maximum Buffer Size')!)! < NIFI_BUFFER_BYTES) {
    t.refuse('Maximum Buffer Size', 'MiNiFi C++ has no such limit, so nothing would go to failure');
  }
  if (isEntire && (strategy === 'Append' || strategy === 'Surround')) {
    t.refuse(STRATEGY, `${OUT_OF_REACH}, and would append before it. Use Line-by-Line with Last-Line`);
  }
  const replacedBy = strategy === 'Surround' ? 'Text to Append' : REPLACEMENT;
  if (!isEntire && strategy !== 'Substitute Variables' && t.value(replacedBy)?.endsWith('\n')) {
    t.refuse(replacedBy, 'line by line, MiNiFi C++ drops the line break at the end of a replacement');
  }

  if (strategy === 'Regex Replace') return regexReplace(t);
  t.properties[REPLACEMENT] = strategy === 'Substitute Variables' ? '' : t.expression(replacedBy);
  if (strategy === 'Literal Replace') {
    t.move(SEARCH, 'Search Value');
    if (t.value(SEARCH)?.endsWith('\n')) t.refuse(SEARCH, OUT_OF_REACH);
  } else if (strategy === 'Surround') {
    const properties = { ...t.properties, [STRATEGY]: 'Prepend', [REPLACEMENT]: t.expression('Text to Prepend') };
    t.before = { type: 'ReplaceText', properties };
    t.properties[STRATEGY] = 'Append';
  } else if (strategy === 'Always Replace' && isEntire) {
    // Any content will do that has no line break for the agent to put back.
    t.before = { type: 'AttributesToJSON', properties: { Destination: 'flowfile-content' } };
  }
}

/** Whatever its manifest says, the agent evaluates neither value here. */
function regexReplace(t: Translator): void {
  const search = t.attempt(SEARCH, () => {
    const text = constantOf(t.value(SEARCH)!);
    t.properties['Search Value'] = translatePattern(text, 'ecma');
    return text;
  });
  if (search === undefined) return;
  if (mayEndInLineBreak(search)) t.refuse(SEARCH, `${OUT_OF_REACH}, and this pattern could match it`);
  t.attempt(REPLACEMENT, () => {
    const text = constantOf(t.value(REPLACEMENT) ?? '');
    // One `$` that starts no group's number makes NiFi take the whole replacement as plain text.
    t.properties[REPLACEMENT] = translateReplacement(/\$\D/.test(text) ? quoteReplacement(text) : text, search);
  });
}
