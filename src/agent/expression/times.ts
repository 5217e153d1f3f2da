import { refusal } from '../java/errors';

export const NANOS_PER_MILLI = 1_000_000n;

function refuse(): never {
  throw refusal('dates as text');
}

export { refuse as dateFromText, refuse as dateToText, refuse as instantFromText, refuse as instantToText };
