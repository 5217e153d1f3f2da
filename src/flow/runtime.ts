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
}

export interface QueueStatus {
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
}

export interface LogLine {
  readonly level: 'trace' | 'debug' | 'info' | 'warn' | 'error';
  /** May span lines. */
  readonly message: string;
  /** Set where the engine ties the line to a component, as NiFi does with a bulletin. */
  readonly componentId?: string;
}

export interface ProvenanceEvent {
  /** NiFi's event types: `CREATE`, `RECEIVE`, `FORK`, `CONTENT_MODIFIED`, `ROUTE`, `SEND`, `DROP` and so on. */
  readonly type: string;
  readonly componentId: string;
  readonly flowFileUuid: string;
  readonly attributes: Readonly<Record<string, string>>;
  readonly parentUuids: readonly string[];
  readonly childUuids: readonly string[];
  readonly relationship?: string;
  readonly transitUri?: string;
  readonly details?: string;
}

/** A deployment's own certificate, and the authority that it trusts, as PEM. */
export interface TlsIdentity {
  readonly cert: string;
  readonly key: string;
  readonly ca: string;
}
