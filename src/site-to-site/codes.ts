import { TestkitError } from '../common/errors';

/** The protocol's response codes, which both transports use. */
export const Code = {
  PROPERTIES_OK: 1,
  CONTINUE_TRANSACTION: 10,
  FINISH_TRANSACTION: 11,
  CONFIRM_TRANSACTION: 12,
  TRANSACTION_FINISHED: 13,
  TRANSACTION_FINISHED_BUT_DESTINATION_FULL: 14,
  CANCEL_TRANSACTION: 15,
  BAD_CHECKSUM: 19,
  MORE_DATA: 20,
  NO_MORE_DATA: 21,
  UNKNOWN_PORT: 200,
  PORT_NOT_IN_VALID_STATE: 201,
  PORTS_DESTINATION_FULL: 202,
  UNKNOWN_PROPERTY_NAME: 230,
  ILLEGAL_PROPERTY_VALUE: 231,
  MISSING_PROPERTY: 232,
  UNAUTHORIZED: 240,
  ABORT: 250,
} as const;

export interface Response {
  readonly code: number;
  readonly message?: string;
}

export const FINISHED = [Code.TRANSACTION_FINISHED, Code.TRANSACTION_FINISHED_BUT_DESTINATION_FULL];

/** The peer answered, but not with what the transaction needs. */
export class Refusal extends TestkitError {
  constructor(readonly response: Response) {
    const name = Object.entries(Code).find(([, code]) => code === response.code)?.[0] ?? `code ${response.code}`;
    super('ENGINE_FAILED', `The peer answered ${name}${response.message ? `: ${response.message}` : ''}`);
  }
}

export function expectCode(response: Response, ...expected: readonly number[]): Response {
  if (!expected.includes(response.code)) throw new Refusal(response);
  return response;
}

export function checksumMismatch(ours: string, theirs: string | undefined): TestkitError {
  return new TestkitError(
    'ENGINE_FAILED',
    `The data changed on its way: its checksum is ${ours} here and ${theirs} at the peer`,
  );
}
