import { milliseconds } from './options';

const DEFAULT_LIMIT_MS = 300_000;

export interface HoldSetting {
  /** Nobody could open a canvas there, or press a key. */
  readonly isInCi: boolean;
  /** How long a hold lasts with no terminal. */
  readonly limitMs: number;
}

/** Gives nothing unless the user has asked to keep the engines of failed tests. */
export function holdSetting(): HoldSetting | undefined {
  const { NIFI_TESTKIT_HOLD = '', NIFI_TESTKIT_HOLD_MS, CI = '' } = process.env;
  if (!/^(1|true)$/i.test(NIFI_TESTKIT_HOLD)) return undefined;
  return {
    isInCi: !/^(0|false|)$/i.test(CI),
    limitMs: milliseconds(Number(NIFI_TESTKIT_HOLD_MS || DEFAULT_LIMIT_MS), 'NIFI_TESTKIT_HOLD_MS'),
  };
}

/** Whether engines must be ready to show their canvas. */
export function mayHold(): boolean {
  return holdSetting()?.isInCi === false;
}
