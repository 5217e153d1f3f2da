import { parseXml } from '../../formats/read/xml';
import type { Property, PropertyContext } from '../api/properties';
import { validateExpression } from '../expression';
import { JavaException } from '../java/errors';
import { trim } from '../java/strings';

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

type Some<T> = T | readonly T[] | undefined;

interface RuleElement {
  readonly name?: string;
  readonly conditions?: Some<{ readonly expression?: string }>;
  readonly actions?: Some<{ readonly attribute?: string; readonly value?: string }>;
}

interface Document {
  readonly criteria?: { readonly flowFilePolicy?: string; readonly rules?: Some<RuleElement> };
}

function present<T>(what: string, value: T | undefined): T {
  if (value === undefined) throw new JavaException(`the advanced rules lack ${what}`);
  return value;
}

function listOf<T>(what: string, elements: Some<T>): T[] {
  return [present(what, elements)].flat() as T[];
}

/** The rules of UpdateAttribute's "Advanced" page, which NiFi keeps as XML. Throws if they are not valid. */
export function readRules(context: Pick<PropertyContext, 'annotationData' | 'expression' | 'nifiVersion'>): Criteria {
  const xml = context.annotationData?.trim();
  if (!xml) return { rules: [], clones: false };
  const { criteria } = parseXml(xml, 'the advanced rules') as Document;
  const compiled = (text: string, type?: 'BOOLEAN'): Property<never> => {
    const property = context.expression(text);
    const problem = validateExpression(trim(property.value), type, context.nifiVersion);
    if (problem !== undefined) throw new JavaException(`in the advanced rules, ${problem}`);
    return property;
  };
  const rules = listOf('a rule', criteria?.rules).map(({ name, conditions, actions }) => ({
    name: present("a rule's name", name || undefined),
    conditions: listOf(`a condition for "${name}"`, conditions).map(({ expression }) =>
      compiled(present(`an expression for "${name}"`, expression), 'BOOLEAN'),
    ),
    actions: new Map(
      listOf(`an action for "${name}"`, actions).map(({ attribute, value }) => [
        present(`an attribute for "${name}"`, attribute),
        compiled(present(`a value for "${name}"`, value)),
      ]),
    ),
  }));
  return { rules, clones: criteria?.flowFilePolicy !== 'USE_ORIGINAL' };
}
