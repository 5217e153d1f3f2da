const SIXTY = String.raw`[0-5]?\d`;
const DAY = String.raw`0?[1-9]|[12]\d|3[01]`;
const WEEKDAY = '[0-7]|SUN|MON|TUE|WED|THU|FRI|SAT';
const MONTH = '0?[1-9]|1[0-2]|JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEP|OCT|NOV|DEC';

/** A field is a range, a step or a list, and never two of them at once. */
function field(values: string, ...more: readonly string[]): string {
  const value = `(?:${values})`;
  const forms = ['[*?]', `${value}-${value}`, String.raw`(?:\*|${value})/[1-9]\d*`, `${value}(?:,${value})*`];
  return `(?:${[...forms, ...more].join('|')})`;
}

const FIELDS = [
  field(SIXTY),
  field(SIXTY),
  field(String.raw`[01]?\d|2[0-3]`),
  field(DAY, String.raw`L(?:W|-\d+)?`, `(?:${DAY})W`),
  field(MONTH),
  field(WEEKDAY, `(?:${WEEKDAY})?L`, `(?:${WEEKDAY})#[1-5]`),
];
const CRON = new RegExp(`^${FIELDS.join(' ')}(?: ${field(String.raw`2\d{3}`)})?$`, 'i');

/** The agent reads a cron expression only after it has started, and aborts on one that it cannot read. */
export function isAgentCron(expression: string): boolean {
  return CRON.test(expression);
}
