import type { LogLine } from '../../flow/runtime';
import type { EngineHost } from '../host';
import type {
  PropertyContext,
  PropertyDescriptor,
  PropertyDescriptors,
  ServiceReference,
  UnsetOf,
  ValidationContext,
  ValidationFailure,
} from './properties';
import type { ProcessSession } from './session';

/** Writes a line to the engine's log at each level, as in `log.warn(message)`. */
export type ComponentLog = Readonly<Record<LogLine['level'], (message: string) => void>>;

/** What a component remembers between runs. It starts empty with each deployment. */
export interface StateManager {
  /** The state as it was last set. */
  get(): Readonly<Record<string, string>>;
  /** Replaces the whole state. */
  set(state: Readonly<Record<string, string>>): void;
}

type ApiOf<D> = D extends { readonly service: ServiceReference<infer Api> } ? Api : unknown;

/** What a running processor or service has to work with. */
export interface ComponentContext<P extends PropertyDescriptors = PropertyDescriptors> extends PropertyContext<P> {
  /** What `onEnabled` returned, for the service that a property refers to. */
  service<K extends keyof P & string>(key: K): ApiOf<P[K]> | UnsetOf<P[K]>;
  /** The component's log. */
  readonly log: ComponentLog;
  /** What the component remembers between runs. */
  readonly state: StateManager;
  /** The way to files and sockets. In a `LocalTestCluster`, nothing else sees the cluster's paths and names. */
  readonly host: EngineHost;
  /** The cluster's time, in milliseconds since the epoch. Unlike `Date.now()`, it follows the test's clock. */
  now(): number;
  /** The cluster's time zone, such as `Europe/Paris`. */
  readonly timeZone: string;
  /** Aborted when the flow stops. Long work should listen to it. */
  readonly signal: AbortSignal;
}

/** What a running processor has to work with. */
export interface ProcessContext<
  P extends PropertyDescriptors = PropertyDescriptors,
  R extends string = string,
> extends ComponentContext<P> {
  /** Rests the processor for its yield duration, once this run ends. */
  yield(): void;
  /** Says that the processor has work to do at this time, so that a test can skip straight to it. It holds until the next run. */
  waitsUntil(
    atMs: number,
    reason: 'bin age' | 'rate limit' | 'signal' | 'inactivity' | 'polling interval' | 'file age',
  ): void;
  /** The test asked for this run with `runOnce`, so a source should look now, whatever its polling interval. */
  readonly isRunOnce: boolean;
  /** Something other than the processor itself feeds it. */
  readonly hasInput: boolean;
  /** No connection from the relationship is applying back pressure. */
  isAvailable(relationship: R): boolean;
  /** A session for work that outlives a run, such as a bin or a request to a server. The caller commits it. */
  newSession(): ProcessSession<R>;
}

/** What the definitions of processors and services share. */
export interface ComponentDefinition<P extends PropertyDescriptors = PropertyDescriptors> {
  /** The type's name, such as `Salutation` or `com.example.Salutation`. */
  readonly name: string;
  /** What it does. This is for readers, and is kept on `factory.definition`. */
  readonly description?: string;
  /** Words to find it by. These are for readers. */
  readonly tags?: readonly string[];
  /** The names of related types. These are for readers. */
  readonly seeAlso?: readonly string[];
  /** Its properties. Each key is an option of the factory. */
  readonly properties?: P;
  /** Describes any property that is not listed. Without it, such a property is not valid. */
  readonly dynamicProperties?: Pick<PropertyDescriptor, 'description' | 'expressions' | 'validators'>;
  /** Checks that span properties. It runs once each property is valid on its own. */
  validate?(context: ValidationContext<P>): readonly ValidationFailure[];
}

/** A processor. `S` is what `onScheduled` prepares: each component of this type gets its own. */
export interface ProcessorDefinition<
  P extends PropertyDescriptors = PropertyDescriptors,
  R extends string = string,
  D extends string = string,
  S = unknown,
> extends ComponentDefinition<P> {
  /** The description of each attribute that it reads, by name. These are for readers. */
  readonly readsAttributes?: Readonly<Record<string, string>>;
  /** The description of each attribute that it writes, by name. These are for readers. */
  readonly writesAttributes?: Readonly<Record<string, string>>;
  /** The description of each relationship, by name. A FlowFile that ends on one named like a failure fails a check. */
  readonly relationships: Readonly<Record<R, string>>;
  /** Further relationships, which follow from the properties. */
  dynamicRelationships?(context: PropertyContext<P>): readonly D[];
  /** Whether it takes incoming connections. Default `allowed`: with none, it runs as a source. */
  readonly input?: 'required' | 'allowed' | 'forbidden';
  /** Also runs while its incoming connections are empty. */
  readonly triggerWhenEmpty?: boolean;
  /** Never runs twice at once, whatever the flow's concurrent tasks. */
  readonly triggerSerially?: boolean;
  /**
   * Runs once, before the first trigger. Its result is the third argument of `onTrigger`. A throw fails the deployment.
   */
  onScheduled?(context: ProcessContext<P, NoInfer<R | D>>): S | Promise<S>;
  /** One run of the processor. The session commits when this ends. A throw rolls it back, with a penalty. */
  onTrigger(
    context: ProcessContext<P, NoInfer<R | D>>,
    session: ProcessSession<NoInfer<R | D>>,
    scheduled: NoInfer<S>,
  ): void | Promise<void>;
  /** Runs when the flow stops, if `onScheduled` succeeded. */
  onStopped?(context: ProcessContext<P, NoInfer<R | D>>, scheduled: NoInfer<S>): void | Promise<void>;
}

/** A controller service. `Api` is what its users get from `context.service`. */
export interface ServiceDefinition<
  P extends PropertyDescriptors = PropertyDescriptors,
  Api = unknown,
> extends ComponentDefinition<P> {
  /** Names of interfaces, for properties that take any service of a kind. */
  readonly provides?: readonly string[];
  /** Runs before any user of the service starts. A throw fails the deployment. */
  onEnabled(context: ComponentContext<P>): Api | Promise<Api>;
  /** Runs after its users have stopped. */
  onDisabled?(context: ComponentContext<P>, api: NoInfer<Api>): void | Promise<void>;
}
