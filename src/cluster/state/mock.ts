/** The FlowFile that has reached a mock. */
export interface MockInput {
  /** All its attributes, by name. */
  readonly attributes: Readonly<Record<string, string>>;
  /** The content as bytes. */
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
  /** New content: text, which is written as UTF-8, or bytes. */
  readonly content?: string | Uint8Array;
  /** Whether the FlowFile is penalized. By default it is if `to` is a failure, as with most processors. */
  readonly penalize?: boolean;
}

/**
 * Stands in for a processor. Several answers make a FlowFile each, and no answer passes the FlowFile on. A throw fails
 * the cluster's checks.
 *
 * @example
 * await cluster.deployFlow(exported, {
 *   mock: { 'Write to S3': ({ attributes }) => ({ to: attributes.region === 'eu' ? 'success' : 'failure' }) },
 * });
 * @see node_modules/nifi-testkit/docs/mocks.md
 */
export type MockHandler = (flowFile: MockInput) => MockResult | Promise<MockResult>;
/** What a mock returns: one answer, several, or nothing. */
export type MockResult = MockAnswer | readonly MockAnswer[] | void;
