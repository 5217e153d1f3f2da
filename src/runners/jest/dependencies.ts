import { flowsNamedIn } from '../named-flows';

/** Jest's `dependencyExtractor`. It makes `--watch` and `--onlyChanged` choose a test whose flow file has changed. */
export function extract(code: string, path: string, imports: (code: string) => Set<string>): Set<string> {
  const flows = /\.[cm]?[jt]sx?$/.test(path) ? flowsNamedIn(code, path, process.cwd()) : [];
  return new Set([...imports(code), ...flows]);
}

export function getCacheKey(): string {
  return `nifi-testkit 1 ${process.cwd()}`;
}
