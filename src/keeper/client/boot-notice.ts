import type { BootReport } from '../protocol';

const SHOWN_CAUSES = 3;

/** The line that ends a run whose time went mostly to boots which reuse could have spared. */
export function bootNotice(reports: readonly BootReport[], runMs: number): string | undefined {
  const total = (field: 'boots' | 'waitedMs'): number => reports.reduce((sum, report) => sum + report[field], 0);
  const waitedMs = Math.min(runMs, total('waitedMs'));
  const causes = reports.flatMap((report) => report.causes).sort(([, first], [, second]) => second - first);
  if (causes.length === 0 || waitedMs <= runMs / 2) return undefined;
  const seconds = (ms: number): string => `${Math.round(ms / 1000)} s`;
  const shown = causes.slice(0, SHOWN_CAUSES).map(([cause, count]) => `${cause} (${count}x)`);
  const more = causes.length > SHOWN_CAUSES ? `; and ${causes.length - SHOWN_CAUSES} more` : '';
  return (
    `nifi-testkit: ${total('boots')} boots took ${seconds(waitedMs)} of this run's ${seconds(runMs)}. ` +
    `Why engines were not reused: ${shown.join('; ')}${more}. DEBUG=nifi-testkit:reuse shows each.`
  );
}
