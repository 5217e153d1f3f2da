import { TestkitError } from '../common/errors';
import { checkOptions } from '../common/options';
import { printable } from '../common/printable';
import { listed } from '../common/text';
import { unusedOf, type FlowCoverage, type Ratio } from './coverage';

/** Percentages that each flow must reach. */
export interface CoverageThreshold {
  /** The percentage of a flow's processors that must have had data. */
  readonly processors?: number;
  /** The percentage of a flow's relationships that FlowFiles must have taken. */
  readonly relationships?: number;
  /** The threshold applies only to the flows whose names contain this text. Default: all flows. */
  readonly flows?: string;
}

const WIDEST_COLUMN = 60;
const MEASURES = ['processors', 'relationships'] as const;

export function describeRatio({ covered, total, percent }: Ratio): string {
  return `${covered}/${total} (${percent}%)`;
}

/** Processors that had no data, and then the unused relationships of the others. */
export function missedIn({ details }: FlowCoverage): string[] {
  return [
    ...details.filter(({ covered }) => !covered).map(({ name }) => name),
    ...details
      .filter(({ covered }) => covered)
      .flatMap((each) => unusedOf(each).map((name) => `"${name}" of ${each.name}`)),
  ];
}

export function coverageTable(flows: readonly FlowCoverage[]): string {
  const rows = [
    ['Flow', 'Processors', 'Relationships', 'No data'],
    ...flows.map((flow) => [
      flow.name,
      ...MEASURES.map((measure) => describeRatio(flow[measure])),
      listed(missedIn(flow)),
    ]),
  ].map((cells) => cells.map((cell) => printable(cell.replace(/\s/g, ' '))));
  const widths = rows[0]!.map((_, column) =>
    Math.min(WIDEST_COLUMN, Math.max(...rows.map((cells) => cells[column]!.length))),
  );
  return rows
    .map((cells) =>
      cells
        .map((cell, column) => cell.padEnd(widths[column]!))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}

export function checkThreshold(threshold: CoverageThreshold): void {
  const isPercentage = (value: unknown): boolean => typeof value === 'number' && value >= 0 && value <= 100;
  checkOptions('The coverage threshold', threshold, [...MEASURES, 'flows']);
  const given = MEASURES.map((measure) => threshold[measure]).filter((value) => value !== undefined);
  if (given.length === 0 || !given.every(isPercentage) || typeof (threshold.flows ?? '') !== 'string') {
    throw new TestkitError(
      'BAD_ARGUMENT',
      `The coverage threshold must be like { processors: 100, relationships: 80, flows: '.json' }, not ${JSON.stringify(threshold)}.`,
    );
  }
}

/** A threshold that finds no flow is missed too, since it would otherwise pass without measuring anything. */
export function shortfallsOf(flows: readonly FlowCoverage[], threshold: CoverageThreshold): string[] {
  const chosen = flows.filter(({ name }) => name.includes(threshold.flows ?? ''));
  if (chosen.length === 0) {
    const which = threshold.flows === undefined ? '' : ` with "${threshold.flows}" in its name`;
    return [`The coverage threshold is not met: no flow${which} ran.`];
  }
  return chosen.flatMap((flow) =>
    MEASURES.filter((measure) => 100 * flow[measure].covered < (threshold[measure] ?? 0) * flow[measure].total).map(
      (measure) =>
        printable(
          `The coverage threshold of ${threshold[measure]}% of ${measure} is not met by ${flow.name}: ${describeRatio(flow[measure])}.`,
        ),
    ),
  );
}
