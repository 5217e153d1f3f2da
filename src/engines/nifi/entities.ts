/** The fields of NiFi's REST entities that we read. */

export interface Entity<Component = object> {
  readonly id: string;
  readonly revision: { readonly version: number };
  readonly component: Component & { readonly name: string; readonly versionedComponentId?: string };
  readonly bulletins?: readonly { readonly bulletin?: { readonly level: string; readonly message: string } }[];
}

export interface Validated {
  readonly state: string;
  readonly validationStatus: 'VALID' | 'INVALID' | 'VALIDATING';
  readonly validationErrors?: readonly string[];
}

/** A processor as the agent's command `Describe` gives it. */
export interface ProcessorVerdict {
  readonly id: string;
  readonly component: Validated & { readonly name: string; readonly relationships: readonly string[] };
}

export type ProcessorEntity = Entity<{
  readonly config: { readonly properties: Readonly<Record<string, string | null>> };
}>;

export type ServiceEntity = Entity<Validated & { readonly properties: Readonly<Record<string, string | null>> }>;

export interface GroupFlow {
  readonly processGroupFlow: { readonly flow: { readonly processGroups: readonly Entity[] } };
}

export interface GroupStatus {
  readonly processorStatusSnapshots: readonly { readonly processorStatusSnapshot: ProcessorStatus }[];
  readonly processGroupStatusSnapshots: readonly { readonly processGroupStatusSnapshot: GroupStatus }[];
}

export interface ProcessorStatus {
  readonly id: string;
  readonly taskCount: number;
  readonly runStatus: string;
  readonly activeThreadCount: number;
}
