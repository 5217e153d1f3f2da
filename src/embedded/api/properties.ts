import type { PropertyType } from '../../catalog/types';
import type { FlowFile } from './session';

/** One property of a processor or service. Its key in the definition is the name of its option in the DSL. */
export interface PropertyDescriptor extends Omit<PropertyType, 'name' | 'service' | 'shownValues'> {
  /** The name in a flow definition. Default: the key. */
  readonly name?: string;
  /** What the property is for. This is for readers. */
  readonly description?: string;
  /** Run, before anything starts, on a value that is set or has a default. */
  readonly validators?: readonly PropertyValidator[];
  /** The value refers to a controller service: one made by `defineService`, or any that `provides` this name. */
  readonly service?: string | ServiceReference;
}

/** The factory that `defineService` gives, as the kind of service that a property takes. */
export interface ServiceReference<Api = unknown> {
  /** The service's definition. */
  readonly definition: { readonly name: string; onEnabled(context: never): Api | Promise<Api> };
}

/** The properties of a component, by the names of its factory's options. */
export type PropertyDescriptors = Readonly<Record<string, PropertyDescriptor>>;

/** `true` if the input is valid, or else the explanation. The message of an error that it throws is one too. */
export type PropertyValidator = (subject: string, input: string, context: ValidationContext) => true | string;

/** A reason why a component is not valid. */
export interface ValidationFailure {
  /** The property that is wrong. */
  readonly subject?: string;
  /** The value of that property. */
  readonly input?: string;
  /** What is wrong with it. */
  readonly explanation: string;
}

/** What an expression sees besides the FlowFile. */
export interface EvaluateOptions {
  /** Seen as attributes, ahead of the FlowFile's own. */
  readonly variables?: Readonly<Record<string, string | undefined>>;
  /** Applied to the result of each `${...}`, and not to the text around them. */
  readonly decorate?: (value: string) => string;
  /** What `getStateValue` sees. */
  readonly state?: Readonly<Record<string, string>>;
}

/** A property's value. Each method evaluates its expressions, if it takes any; the `as` methods throw on bad text. */
export interface Property<Unset extends undefined = undefined> {
  /** The name that a flow definition has for the property. */
  readonly name: string;
  /** With parameters filled in, and expressions as written. */
  readonly value: string | Unset;
  /** The property takes expressions, and the value has one. */
  readonly hasExpression: boolean;
  /** The value as text, with expressions evaluated for this FlowFile. */
  evaluate(flowFile?: FlowFile, options?: EvaluateOptions): string | Unset;
  /** The value as a whole number. */
  asInteger(flowFile?: FlowFile): number | Unset;
  /** The value as true or false. */
  asBoolean(flowFile?: FlowFile): boolean | Unset;
  /** A time period, such as `5 sec`, in milliseconds. */
  asDurationMs(flowFile?: FlowFile): number | Unset;
  /** A data size, such as `1 MB`, in bytes. */
  asBytes(flowFile?: FlowFile): number | Unset;
}

export type UnsetOf<D> = D extends { readonly required: true } | { readonly default: string } ? never : undefined;

/** A component's configuration. */
export interface PropertyContext<P extends PropertyDescriptors = PropertyDescriptors> {
  /** The component's name in the flow. */
  readonly name: string;
  /** A property, by its key in the definition. */
  property<K extends keyof P & string>(key: K): Property<UnsetOf<P[K]>>;
  /** The properties that the flow sets and the definition does not list, in the flow's order. */
  readonly dynamicProperties: readonly Property<never>[];
  /** The component's advanced settings, which NiFi stores as one text. */
  readonly annotationData: string | undefined;
  /** The release of NiFi whose behaviour the flow gets, such as `2.3.0`. */
  readonly nifiVersion: string;
  /** Text from elsewhere in the configuration, as a property that takes expressions. Never give it content. */
  expression(text: string): Property<never>;
}

/** What a validator has to work with. */
export interface ValidationContext<P extends PropertyDescriptors = PropertyDescriptors> extends PropertyContext<P> {
  /** The property of this name takes expressions and has one, so its value is not known yet. */
  hasExpression(subject: string): boolean;
  /** The real path behind a path in the flow. */
  realPath(path: string): string;
}
