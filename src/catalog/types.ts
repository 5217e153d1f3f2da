import type { Bundle } from '../flow/graph';

/** What one engine, at one version, has installed. Facts only, as plain data. */
export interface Manifest {
  readonly version: string;
  readonly processors: readonly ProcessorType[];
  readonly services: readonly ServiceType[];
}

export interface ExtensionType {
  /** The full class name. */
  readonly type: string;
  readonly bundle: Bundle;
  readonly properties: readonly PropertyType[];
  readonly dynamicProperties: boolean;
}

export interface ProcessorType extends ExtensionType {
  /** The relationships that exist whatever the properties are. */
  readonly relationships: readonly string[];
  readonly dynamicRelationships: boolean;
  readonly input: 'required' | 'allowed' | 'forbidden';
  readonly defaultPeriod?: string;
  readonly defaultPenalty?: string;
  readonly defaultYield?: string;
}

export interface ServiceType extends ExtensionType {
  /** Full names of the interfaces that it implements. */
  readonly provides: readonly string[];
}

/** What a processor or controller service says about one of its properties. */
export interface PropertyType {
  /** The name that a flow definition has for it. */
  readonly name: string;
  /** The name on the canvas, where that differs from `name`. */
  readonly displayName?: string;
  /** The component is not valid without a value or a default. */
  readonly required?: boolean;
  /** The value when the flow sets none. */
  readonly default?: string;
  /** The only values that are valid. */
  readonly allowed?: readonly string[];
  /** What the canvas shows for an allowed value, where that differs from the value. */
  readonly shownValues?: Readonly<Record<string, string>>;
  /** The value is a secret, and is left out of validation results. */
  readonly sensitive?: boolean;
  /** What `${...}` in the value can read. Without this, it is plain text. */
  readonly expressions?: 'environment' | 'attributes';
  /** The full name of the service interface that the value must refer to. */
  readonly service?: string;
  /** The property counts only while each of these has one of its `values`, or any value if none are listed. */
  readonly dependsOn?: readonly { readonly name: string; readonly values?: readonly string[] }[];
}
