/** `unknown` says that the evidence allows no verdict. */
export type ComparisonStatus = 'same' | 'different' | 'unknown';

/** What `compareFlows` found, as plain data with secrets masked. */
export interface Comparison {
  /** `unknown` if any case is, else `different` if any case is. */
  readonly status: ComparisonStatus;
  /** What the first side is called. */
  readonly before: string;
  /** What the second side is called. */
  readonly after: string;
  /** One result for each flow test, or for the folder of input. */
  readonly cases: readonly ComparedCase[];
  /** The edits that no case put to work. A status of `same` says nothing of them. */
  readonly unreached: readonly (ComponentEdits & { readonly flow: string })[];
  /** What was left out of the comparison, and why. */
  readonly ignored: readonly string[];
}

/** One flow test, or one folder of input, on both sides. */
export interface ComparedCase {
  /** What the case is called. */
  readonly name: string;
  /** Whether the two sides did the same in this case. */
  readonly status: ComparisonStatus;
  /** What differs, by the component at which the runs part. */
  readonly differences: readonly FlowDifference[];
  /** What could not be run or compared, and what else a reader must know. */
  readonly notes: readonly string[];
}

/** What was changed at one component between the two flows. */
export interface ComponentEdits {
  /** The name of the component. */
  readonly component: string;
  /** Such as `property "region": "eu" → "us"`. */
  readonly edits: readonly string[];
}

/** All that differs from one component on. */
export interface FlowDifference {
  /** The first component at which the runs part. It is absent where none can be named, as for a refused flow. */
  readonly component?: string;
  /** What was edited at that component. */
  readonly edits: readonly string[];
  /** What that component gave on each side, for the first FlowFile that differs. */
  readonly there?: ItemChange;
  /** The first few of the differences in what leaves the flow. */
  readonly effects: readonly ItemChange[];
  /** How many of those there are. */
  readonly count: number;
}

/** How one file, FlowFile or request differs between the two sides. */
export interface ItemChange {
  /** Such as `file out/a.json`. */
  readonly subject: string;
  /** One for each attribute or field that differs, and the lines of a diff. */
  readonly lines: readonly string[];
}
