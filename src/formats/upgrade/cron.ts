/** NiFi 1 ran Quartz, whose week starts with Sunday as 1. NiFi 2 has Sunday as 0, and no year: undefined if one is set. */
export function upgradeCron(expression: string): string | undefined {
  const fields = expression.trim().split(/\s+/);
  const [weekdays, year = '*'] = fields.slice(5);
  if (weekdays === undefined || expression.includes('#{')) return expression;
  if (year !== '*' && year !== '?') return undefined;
  // A number after `#` or `/` is no day.
  const shifted = weekdays.replace(/^\*(?=\/)/, '1').replace(/(?<![#/\d])[1-7]/g, (day) => String(Number(day) - 1));
  return [...fields.slice(0, 5), shifted].join(' ');
}
