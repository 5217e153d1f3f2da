/** The FlowFile that has reached a mock. */
export interface MockInput {
  readonly attributes: Readonly<Record<string, string>>;
  readonly content: Buffer;
  /** The content as UTF-8. */
  readonly text: string;
}

/** What a mock does with a FlowFile. What it leaves out stays as it was. */
export interface MockAnswer {
  /** A relationship of the real processor. Default: its main one. */
  readonly to?: string;
  /** Attributes to set. Null removes one. */
  readonly attributes?: Readonly<Record<string, string | number | boolean | null>>;
  readonly content?: string | Uint8Array;
  /** Default: whether `to` is a failure, as with most processors. */
  readonly penalize?: boolean;
}

/** Several answers make a FlowFile each, and no answer passes the FlowFile on. A throw fails the cluster's checks. */
export type MockHandler = (flowFile: MockInput) => MockResult | Promise<MockResult>;
export type MockResult = MockAnswer | readonly MockAnswer[] | void;
