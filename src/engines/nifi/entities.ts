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

export type ProcessorEntity = Entity<
  Validated & {
    readonly relationships: readonly { readonly name: string }[];
    readonly config: { readonly properties: Readonly<Record<string, string | null>> };
  }
>;

export type ServiceEntity = Entity<Validated & { readonly properties: Readonly<Record<string, string | null>> }>;

export interface GroupFlow {
  readonly processGroupFlow: {
    readonly parameterContext?: { readonly id: string };
    readonly flow: {
      readonly processGroups: readonly Entity[];
      readonly processors: readonly ProcessorEntity[];
      readonly inputPorts: readonly Entity[];
      readonly outputPorts: readonly Entity[];
      readonly funnels: readonly Entity[];
      readonly connections: readonly Entity[];
      readonly remoteProcessGroups: readonly Entity<{
        readonly contents?: Readonly<Record<'inputPorts' | 'outputPorts', readonly RemotePort[] | undefined>>;
      }>[];
    };
  };
}

interface RemotePort {
  readonly id: string;
  readonly versionedComponentId?: string;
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
