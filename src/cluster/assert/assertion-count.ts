interface ExpectState {
  readonly assertionCalls?: number;
}

/** Where Jest and Vitest keep the state of their `expect`. */
interface RunnerGlobals {
  readonly [key: symbol]: { readonly state?: ExpectState; getState?(): ExpectState } | undefined;
}

/** How many assertions the test runner has counted. It stays at zero where none counts, as with `node:assert`. */
export function assertionCount(): number {
  const globals = globalThis as unknown as RunnerGlobals;
  const state =
    globals[Symbol.for('expect-global')]?.getState?.() ?? globals[Symbol.for('$$jest-matchers-object')]?.state;
  return state?.assertionCalls ?? 0;
}
