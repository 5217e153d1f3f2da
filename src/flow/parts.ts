import { TestkitError } from '../common/errors';
import { checkKind, SCALAR } from '../common/options';
import type {
  ParameterNode,
  ConnectionSettings,
  GroupNode,
  Implementation,
  ProcessorNode,
  RemoteGroupNode,
  RemotePortNode,
} from './graph';

/** What the DSL records before it becomes a graph. A part's identity is that of its object. */

/** A value that never shows in logs, errors or reports. */
export class SecretValue {
  readonly #value: string;

  constructor(value: string) {
    this.#value = value;
  }

  /** The value as text, which nothing then keeps from being shown. */
  reveal(): string {
    return this.#value;
  }

  /** Throws, since text cannot be told from other text, and would be shown or stored as it is. */
  toString(): never {
    throw new TestkitError(
      'BAD_ARGUMENT',
      'A Secret cannot be part of a text. Make the whole text the Secret, as in Secret(`Bearer ${token}`).',
    );
  }

  /** Throws, as `toString` does. */
  toJSON(): never {
    return this.toString();
  }
}

/**
 * Marks a parameter, a dynamic property, an environment variable or an engine property as sensitive.
 *
 * @example
 * const withLogin = exported.withParameters({ 'db.password': Secret('s3cret') });
 */
export function Secret(value: string | number): SecretValue {
  checkKind('The value of a Secret', value, SCALAR);
  return new SecretValue(`${value}`);
}

/** A controller service. `Api` names the interfaces that it implements. */
export interface FlowService<Api extends string = never> {
  /** What the DSL has recorded. A test has no use for it. */
  readonly part: ServicePart;
  /** For the compiler alone: a service fits wherever one of its interfaces is wanted. */
  readonly provides?: (api: Api) => void;
  /** A separate service with the same properties, under this name. */
  named(name: string): FlowService<Api>;
}

/** The value of a parameter. A number or a boolean becomes text. */
export type ParameterValue = string | number | boolean | SecretValue;

export function parameterOf(name: string, value: ParameterValue, noun = 'The parameter'): ParameterNode {
  if (value instanceof SecretValue) return { name, value: value.reveal(), sensitive: true };
  checkKind(`${noun} "${name}"`, value, { ...SCALAR, noun: 'text, a number, a boolean or a Secret' });
  return { name, value: String(value), sensitive: false };
}

/** The value of a property. Undefined leaves the default, and null clears it. */
export type PropertyValue = ParameterValue | FlowService | null | undefined;

/** What the DSL records of a processor or a controller service. */
export interface ExtensionSpec {
  /** Its full or simple class name. */
  readonly type: string;
  /** Its properties, by their exact names. */
  readonly properties?: Readonly<Record<string, PropertyValue>>;
  /** Set on a component written in TypeScript. */
  readonly implementation?: Implementation;
}

/** What the DSL records of a controller service. */
export interface ServicePart extends ExtensionSpec {
  /** Its name on the canvas. */
  readonly name?: string;
}

export interface ProcessorPart extends ExtensionSpec {
  readonly kind: 'processor';
}

/** What `RemoteProcessGroup` gives, for `InputPort` and `OutputPort` to take. */
export type RemoteGroup = Pick<RemoteGroupNode, 'url' | 'transport' | 'timeout' | 'yieldDuration' | 'settings'>;
/** The options of `InputPort` and `OutputPort`. */
export interface PortOptions extends Pick<RemotePortNode, 'compressed' | 'batch' | 'concurrentTasks'> {
  /** Open to site-to-site. By default a port is, unless it lies in a process group and has no remote group. */
  readonly public?: boolean;
  /** On an output port of a stateless group: a FlowFile that reaches it rolls the transaction back. */
  readonly failure?: boolean;
}

export interface PortPart {
  readonly kind: 'input-port' | 'output-port';
  readonly name: string;
  readonly remote?: RemoteGroup;
  readonly options: PortOptions;
}

export type Part = ProcessorPart | PortPart | { readonly kind: 'funnel' };

/** The names of the settings that `configure` takes as they are. */
export type ProcessorSetting =
  | 'concurrentTasks'
  | 'runDurationMs'
  | 'penaltyDuration'
  | 'yieldDuration'
  | 'annotationData'
  | 'bulletinLevel'
  | 'primaryNodeOnly'
  | 'disabled';

/** What the DSL records of a component's name and settings. */
export type Settings = Partial<Pick<ProcessorNode, ProcessorSetting | 'name' | 'schedule' | 'retry' | 'excused'>>;

export type Fact =
  | { readonly kind: 'part'; readonly part: Part }
  | { readonly kind: 'settings'; readonly part: Part; readonly settings: Settings; readonly replaces: Settings }
  | Link
  | { readonly kind: 'group'; readonly name: string; readonly inner: Step; readonly settings?: GroupNode['settings'] }
  | { readonly kind: 'services'; readonly parts: readonly ServicePart[] }
  | { readonly kind: 'parameters'; readonly values: Readonly<Record<string, ParameterValue>> };

export interface Link {
  readonly kind: 'link';
  readonly from: Part;
  readonly to: Part;
  readonly relationships: readonly string[];
  readonly settings: ConnectionSettings;
}

/** Each DSL call adds one step on top of earlier ones and copies nothing, so a long chain is built in linear time. */
export interface Step {
  readonly after: readonly Step[];
  readonly facts: readonly Fact[];
}

/** The facts of a step and of all before it, oldest first, each once. */
export function factsOf(last: Step): Fact[] {
  const facts: Fact[] = [];
  const seen = new Set([last]);
  const stack = [{ step: last, next: 0 }];
  for (let top = stack.at(-1); top; top = stack.at(-1)) {
    const earlier = top.step.after[top.next++];
    if (!earlier) {
      for (const fact of top.step.facts) facts.push(fact);
      stack.pop();
    } else if (!seen.has(earlier)) {
      seen.add(earlier);
      stack.push({ step: earlier, next: 0 });
    }
  }
  return facts;
}
