import { groupBy } from '../common/collections';
import { printable } from '../common/printable';
import type { TestResult } from './run-file';

const escaped = (text: string): string => printable(text).replace(/[<>&"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
const seconds = (results: readonly TestResult[]): string =>
  (results.reduce((sum, { ms }) => sum + ms, 0) / 1000).toFixed(3);

/** The results as the XML that CI servers read. */
export function junitXml(results: readonly TestResult[]): string {
  const suites = [...groupBy(results, ({ file }) => file)].map(
    ([file, all]) =>
      `  <testsuite name="${escaped(file)}" ${totals(all)}>\n${all.map(testCase).join('')}  </testsuite>\n`,
  );
  return `<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="nifi-testkit" ${totals(results)}>\n${suites.join('')}</testsuites>\n`;
}

function totals(results: readonly TestResult[]): string {
  const count = (wanted: TestResult['status']): number => results.filter(({ status }) => status === wanted).length;
  return `tests="${results.length}" failures="${count('failed')}" errors="${count('unable')}" time="${seconds(results)}"`;
}

function testCase(result: TestResult): string {
  const { file, name = file, status, message = '' } = result;
  const start = `    <testcase classname="${escaped(file)}" name="${escaped(name)}" file="${escaped(file)}" time="${seconds([result])}"`;
  if (status === 'passed') return `${start}/>\n`;
  const tag = status === 'failed' ? 'failure' : 'error';
  return `${start}>\n      <${tag} message="${escaped(message.split('\n')[0]!)}">${escaped(message)}</${tag}>\n    </testcase>\n`;
}
