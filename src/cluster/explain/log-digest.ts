import { groupBy } from '../../common/collections';
import { pythonErrorIn } from '../../common/traceback';
import type { LogLine } from '../../flow/runtime';

const SHOWN_CHARACTERS = 300;
const SHOWN_TRACEBACK_LINES = 30;
const READ_CHARACTERS = 2000;
const FLOW_FILE = /(?:FlowFile )?StandardFlowFileRecord\[uuid=.*?,name=(.*?),size=\d+\]/g;
const EMBEDDED_UUID = /(?<=FlowFile\[)uuid=[\da-f-]{36},/g;
const JAVA_EXCEPTION = /^(?:Caused by: )?(?:[a-z]\w*\.)+(\w*(?:Exception|Error)\b.*)/;
/** What tells one repeat of a line from the next. */
const PARTICULARS = /FlowFile\[.*?\]|[0-9a-f]{8}-[0-9a-f-]{27}|\d{4,}/g;

export type NamedLogLine = LogLine & { readonly component?: string };

export function isWarning({ level }: LogLine): boolean {
  return level === 'warn' || level === 'error';
}

/** A message as one line. Of a Java stack trace, that is the root cause. */
export function gist(message: string): string {
  const [first = '', ...rest] = (pythonErrorIn(message)?.summary ?? message)
    .split('\n')
    .map((line) => line.slice(0, READ_CHARACTERS));
  const cause = rest.map((line) => JAVA_EXCEPTION.exec(line)?.[1]).findLast(Boolean);
  const head = first.replace(FLOW_FILE, 'FlowFile[filename=$1]').replace(EMBEDDED_UUID, '').trimEnd();
  return [head, ...(cause && !head.includes(cause) ? [cause] : [])]
    .map((part) => (part.length > SHOWN_CHARACTERS ? `${part.slice(0, SHOWN_CHARACTERS)}…` : part))
    .join(': ');
}

export function logText({ level, component, message }: NamedLogLine): string {
  return `${level.toUpperCase()} ${component ? `${component}: ` : ''}${message.trimEnd()}`;
}

/** One line for each distinct message, with how often it came. A Python error has its traceback below. */
export function digest(logs: readonly NamedLogLine[]): string[] {
  const lines = logs.map((line) => ({ ...line, text: logText({ ...line, message: gist(line.message) }) }));
  return [...groupBy(lines, ({ text }) => text.replace(PARTICULARS, '')).values()].map(([first, ...repeats]) => {
    const traceback = pythonErrorIn(first!.message)?.traceback.slice(-SHOWN_TRACEBACK_LINES) ?? [];
    const head = repeats.length === 0 ? first!.text : `${first!.text} (${repeats.length + 1} times)`;
    return [head, ...traceback.map((line) => line.slice(0, SHOWN_CHARACTERS))].join('\n      ');
  });
}
