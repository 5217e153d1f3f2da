import { groupBy } from '../../common/collections';
import { printable } from '../../common/printable';
import { counted, listed } from '../../common/text';
import { loadFlow } from '../../formats/load';
import { surveyOf, type Survey, type SurveyedComponent } from './survey';
import { optionsText } from './systems';

/** A longer cell pushes the rest of its own row along, and no other row. */
const WIDEST_COLUMN = 48;

type Row = readonly (string | false | undefined)[];

/** The command `inspect`. */
export async function inspect(path: string, options: { readonly json?: boolean }): Promise<void> {
  const survey = surveyOf((await loadFlow(path)).toGraph());
  console.log(options.json ? JSON.stringify(survey, undefined, 2) : describeSurvey(survey));
}

function describeSurvey(survey: Survey): string {
  const { file, version, groups, components, services, hosts, systems, folders, parameters } = survey;
  const remarks = ({ outside, type, note }: Omit<SurveyedComponent, 'group'>): string =>
    [outside && (outside === type ? 'Outside.' : `Outside, through ${outside}.`), note].filter(Boolean).join(' ');
  const rowOf = (each: Omit<SurveyedComponent, 'group'>): Row => [shown(each.name), each.type, remarks(each)];
  const users = (names: readonly string[]): string => listed(names.map(shown));
  const byRole = groupBy(components, ({ role, disabled }) => (disabled ? 'disabled' : role));
  const sections: Record<string, readonly Row[] | undefined> = {
    Groups: groups.map(({ name, components: count, parameterContext }) => [
      shown(name),
      counted(count, 'component'),
      parameterContext && `Parameters from ${shown(parameterContext)}.`,
    ]),
    Sources: byRole.get('source')?.map(rowOf),
    Sinks: byRole.get('sink')?.map(rowOf),
    'Other components': byRole.get(undefined)?.map(rowOf),
    Disabled: byRole.get('disabled')?.map(rowOf),
    Services: services.map((each) =>
      each.ofParent ? [shown(each.name), '', 'Of a parent group, and not in the file.'] : rowOf(each),
    ),
    Hosts: hosts.map(({ host, usedBy }) => [host, users(usedBy)]),
    'Systems that a test can start': systems.map((each) => [
      `${each.kind}: ${optionsText(each, JSON.stringify)}`,
      `for ${users(each.usedBy)}`,
    ]),
    Folders: folders.map(({ path, use, usedBy }) => [
      shown(path),
      { reads: 'read by', writes: 'written by' }[use] ?? 'used by',
      shown(usedBy),
    ]),
    Parameters: parameters.map(({ name, context, variable, sensitive, hasValue, usedBy }) => [
      shown(name),
      variable ? 'a variable' : context === undefined ? 'in no context' : `in ${shown(context)}`,
      [sensitive && 'sensitive', !hasValue && 'no value'].filter(Boolean).join(', '),
      users(usedBy),
    ]),
  };
  const title = `${file}${version === undefined ? '' : `, exported by version ${version}`}`;
  const filled = Object.entries(sections).flatMap(([heading, rows]) =>
    rows?.length ? `${heading}\n${table(rows)}` : [],
  );
  return printable([title, ...filled].join('\n\n'));
}

/** A name is quoted where its ends or its characters would not show. Both YAML and TypeScript read that form. */
function shown(name: string): string {
  return /^\s|\s$|\s\s|^"|\p{Cc}/u.test(name) ? JSON.stringify(name) : name;
}

function table(rows: readonly Row[]): string {
  const cells = rows.map((row) => row.map((cell) => cell || ''));
  const widths = cells[0]!.map((_, column) =>
    cells.reduce((most, row) => (row[column]!.length > WIDEST_COLUMN ? most : Math.max(most, row[column]!.length)), 0),
  );
  return cells
    .map((row) => `  ${row.map((cell, column) => cell.padEnd(widths[column]!)).join('  ')}`.trimEnd())
    .join('\n');
}
