import type { Property, PropertyContext } from '../api/properties';
import { refusal } from '../api/refusal';

export interface Rule {
  readonly name: string;
  readonly conditions: readonly Property<never>[];
  /** By the name of the attribute. */
  readonly actions: ReadonlyMap<string, Property<never>>;
}

export interface Criteria {
  readonly rules: readonly Rule[];
  /** Each rule that matches gets a copy of the FlowFile. */
  readonly clones: boolean;
}

export function readRules(context: Pick<PropertyContext, 'annotationData'>): Criteria {
  if (context.annotationData?.trim()) throw refusal('advanced rules');
  return { rules: [], clones: false };
}
