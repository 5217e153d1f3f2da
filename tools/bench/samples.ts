export async function timed(work: () => Promise<unknown>): Promise<number> {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

/** By the nearest rank. */
export function percentile(samples: readonly number[], share: number): number {
  return samples.toSorted((first, second) => first - second)[Math.ceil(samples.length * share) - 1]!;
}

export function rounded(value: number): string {
  return value.toLocaleString('en-US', { maximumFractionDigits: value < 10 ? 1 : 0 });
}

export function printRow(...cells: readonly string[]): void {
  console.log(`| ${cells.join(' | ')} |`);
}

export function printComparison(label: string, ours: readonly number[], baseline: readonly number[]): void {
  const both = (samples: readonly number[]): string =>
    `${rounded(percentile(samples, 0.5))} / ${rounded(percentile(samples, 0.95))} (${samples.length})`;
  const ratio = percentile(baseline, 0.5) / percentile(ours, 0.5);
  printRow(label, both(ours), both(baseline), `${ratio < 1 ? ratio.toFixed(2) : rounded(ratio)}x`);
}
