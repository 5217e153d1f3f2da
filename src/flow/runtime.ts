/** What a running flow shows of itself, in the same terms on every engine. */

/** A place where FlowFiles leave a component. Ports and funnels have one, with the relationship `''`. */
export interface Outlet {
  readonly componentId: string;
  readonly relationship: string;
}

export function outletKey({ componentId, relationship }: Outlet): string {
  return `${componentId} ${relationship}`;
}

export interface FlowFileData {
  readonly attributes: Readonly<Record<string, string>>;
  readonly content: Uint8Array;
}

/** One look at a flow. It need not be atomic: the cluster compares several. Ids are the graph's. */
export interface Snapshot {
  /** Connections that hold FlowFiles, counting those that a processor is working on. */
  readonly queues: readonly QueueStatus[];
  /** How many FlowFiles have left by each outlet so far, connected or not. Unused outlets are left out. */
  readonly outlets: readonly (Outlet & { readonly count: number })[];
  /** Every enabled processor that has no incoming connection. */
  readonly sources: readonly SourceStatus[];
  /** FlowFiles that expired in a queue. */
  readonly expired: readonly { readonly connectionId: string; readonly count: number }[];
  /** FlowFiles that failed and have not been written, sent or retried with success. Absent where the engine cannot tell. */
  readonly failures?: readonly FailureStatus[];
  /** Connections that have reached a back pressure threshold which the engine, as it is watched, does not keep exactly. */
  readonly overfull?: readonly string[];
  /** Every error that was logged before this look. */
  readonly errors?: readonly ErrorStatus[];
}

/** FlowFiles whose latest failure was at this outlet, and which went the same way from there, descendants included. */
export interface FailureStatus extends Outlet {
  readonly count: number;
  /** Of the first few. */
  readonly filenames: readonly string[];
  /** Each, or a descendant, is still in the flow, and not before a dead-end funnel. */
  readonly isMoving: boolean;
  /** Where they left the flow. The relationship is `''` for a port, a removal or an expiry. */
  readonly ends: readonly Outlet[];
  /** The dead-end funnels before which they stay. */
  readonly parkedAt: readonly string[];
  /** The outlets that they took, from this one on. `position` is that of the last of them there, from zero. */
  readonly trail: readonly (Outlet & { readonly position: number })[];
}

/** The errors of one component, or of none, whose FlowFiles fared alike. */
export interface ErrorStatus {
  readonly componentId?: string;
  /**
   * - `failed`: the FlowFile then took a failure relationship there. So it is for an error that names no FlowFile, if
   *   the run that logged it sent any that way.
   * - `passed`: the FlowFile then left the component in another way, as after a rollback.
   * - `pending`: the FlowFile has not left the component.
   * - `none`: the error names no FlowFile. It can still become `failed` while the component is at work.
   */
  readonly flowFile: 'failed' | 'passed' | 'pending' | 'none';
  readonly count: number;
  /** Of the first. */
  readonly message: string;
  readonly flowFileUuid?: string;
}

export interface QueueStatus {
  /** A component's id stands for what the test sent to it, and for what it holds as a source or a listener. */
  readonly connectionId: string;
  readonly count: number;
  readonly bytes: number;
  /** `held`: the destination has taken the FlowFiles and not finished. */
  readonly state: 'waiting' | 'penalized' | 'held';
}

export interface SourceStatus {
  readonly componentId: string;
  /** Finished runs, with or without output. What a run emitted is in `outlets` by the time that the run counts. */
  readonly runs: number;
  readonly active: boolean;
  /** It may hold input that the engine cannot show, so only its next run tells. */
  readonly buffers?: boolean;
  /** How many bytes its clients have sent after their last delimiter, on open and closed connections. */
  readonly unfinishedBytes?: number;
  /** Where the engine cannot count those bytes: how the source cuts what comes to its TCP port into messages. */
  readonly framing?: { readonly port: number; readonly delimiter: string; readonly hasTls: boolean };
  /** The test has sent to it, and its engine goes on running it without input too. */
  readonly isFed?: boolean;
}

/** One entry of an engine's log. */
export interface LogLine {
  /** How grave it is. */
  readonly level: 'trace' | 'debug' | 'info' | 'warn' | 'error';
  /** Its text, which may span lines. */
  readonly message: string;
  /** Set where the engine ties the line to a component, as NiFi does with a bulletin. */
  readonly componentId?: string;
}

/** One thing that happened to a FlowFile, as the engine recorded it. */
export interface ProvenanceEvent {
  /** NiFi's event types: `CREATE`, `RECEIVE`, `FORK`, `CONTENT_MODIFIED`, `ROUTE`, `SEND`, `DROP` and so on. */
  readonly type: string;
  /** The id of the component at which it happened. */
  readonly componentId: string;
  /** The FlowFile's `uuid`. */
  readonly flowFileUuid: string;
  /** The FlowFile's attributes after the event. */
  readonly attributes: Readonly<Record<string, string>>;
  /** On a fork, a join or a clone, the FlowFiles that were used. */
  readonly parentUuids: readonly string[];
  /** On a fork, a join or a clone, the FlowFiles that were made. */
  readonly childUuids: readonly string[];
  /** On a `ROUTE`, the relationship that the FlowFile took. */
  readonly relationship?: string;
  /** On a `DROP`, the relationship on which the FlowFile was auto-terminated. */
  readonly terminatedOn?: string;
  /** Where the data was received from or sent to. */
  readonly transitUri?: string;
  /** What else the component said of the event. */
  readonly details?: string;
}

/** A deployment's own certificate, and the authority that it trusts, as PEM. */
export interface TlsIdentity {
  /** The certificate, as PEM text. */
  readonly cert: string;
  /** Its private key, as PEM text. */
  readonly key: string;
  /** The certificate of the authority to trust, as PEM text. */
  readonly ca: string;
}
