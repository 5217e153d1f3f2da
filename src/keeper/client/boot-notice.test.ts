import { bootNotice } from './boot-notice';

const causes = [
  ['a', 1],
  ['b', 5],
  ['c', 2],
  ['d', 1],
] as const;

test('names the commonest causes where boots took most of the run', () => {
  expect(bootNotice([{ boots: 10, waitedMs: 51_000, causes }], 100_000)).toBe(
    "nifi-testkit: 10 boots took 51 s of this run's 100 s. Why engines were not reused: b (5x); c (2x); a (1x); and 1 more. DEBUG=nifi-testkit:reuse shows each.",
  );
});

test('says nothing of a run that was mostly tests, or whose boots no reuse could spare', () => {
  expect(bootNotice([{ boots: 10, waitedMs: 49_000, causes }], 100_000)).toBeUndefined();
  expect(bootNotice([{ boots: 2, waitedMs: 9000, causes: [] }], 10_000)).toBeUndefined();
});
