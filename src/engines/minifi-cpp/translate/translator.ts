import { substituteParameters, type ParameterLookup } from '../../../embedded/expression';
import { dynamicPropertiesOf } from '../../../catalog/traits';
import type { ExtensionType, PropertyType } from '../../../catalog/types';
import { messageOf, TestkitError } from '../../../common/errors';
import { quoted } from '../../../common/suggest';
import type { Extension } from '../../../flow/graph';
import type { FlowProblem } from '../../../flow/problems';
import { parseDataSizeBytes, parseDurationMs } from '../../../flow/units';
import { constantOf, escapeExpressions, hasExpression, translateExpression } from './expression';
import { translatePattern } from './pattern';
import { refuse } from './refusal';

/** Turns a constant value of NiFi's into the agent's. Undefined leaves the property unset. */
export type Convert = (value: string) => string | undefined;

/** One of the agent's processors, which does a part of the work of one of NiFi's. */
export interface Step {
  readonly type: string;
  readonly properties: Readonly<Record<string, string>>;
}

/** A file that the agent needs, joined from texts and from the contents of the user's files. */
export interface DerivedFile {
  readonly path: string;
  readonly component: string;
  readonly parts: readonly ({ readonly text: string } | { readonly path: string })[];
}

export interface Surroundings {
  readonly lookup: ParameterLookup;
  /** The translator of a service in NiFi's spelling. */
  service(id: string): Translator | undefined;
  /** Returns the path at which the agent will find the file. */
  derive(parts: DerivedFile['parts']): string;
}

export const pattern: Convert = (value) => translatePattern(value, 'posix');
export const lowerCase: Convert = (value) => value.toLowerCase();
export const duration = (value: string): string => scaled(parseDurationMs(value), 'ms') ?? value;
export const dataSize = (value: string): string => scaled(parseDataSizeBytes(value), 'B') ?? value;

/** The agent takes no fractions. */
function scaled(amount: number | undefined, unit: string): string | undefined {
  return amount === undefined ? undefined : `${Math.ceil(amount)} ${unit}`;
}

export function oneOf(values: Readonly<Record<string, string | undefined>>): Convert {
  return (value) =>
    Object.hasOwn(values, value) ? values[value] : refuse(`MiNiFi C++ has only ${quoted(Object.keys(values))}`);
}

/** Reads one component's properties in NiFi's spelling, and collects the agent's. What is never read is refused. */
export class Translator {
  readonly properties: Record<string, string> = {};
  before: Step | undefined;
  /** Comes between the processor and its `success`. */
  after: Step | undefined;
  readonly surroundings: Surroundings;
  readonly #node: Extension;
  readonly #from: ExtensionType;
  readonly #to: ExtensionType;
  readonly #read = new Set<string>();
  readonly #problems: FlowProblem[] = [];

  constructor(node: Extension, from: ExtensionType, to: ExtensionType, surroundings: Surroundings) {
    this.#node = node;
    this.#from = from;
    this.#to = to;
    this.surroundings = surroundings;
  }

  get dynamicNames(): string[] {
    return dynamicPropertiesOf(this.#node.properties, this.#from);
  }

  /** The value or NiFi's default, with the parameters outside of expressions filled in. */
  value(name: string): string | undefined {
    this.#read.add(name);
    const declared = find(this.#from, name);
    const text = this.#node.properties[name] ?? declared?.default;
    const expressions = !declared || declared.expressions !== undefined;
    return text === undefined ? text : substituteParameters(text, this.surroundings.lookup, { expressions });
  }

  /** The value as a text that the agent evaluates. */
  expression(name: string): string {
    return this.attempt(name, () => translateExpression(this.value(name) ?? '', this.surroundings.lookup)) ?? '';
  }

  /** Properties that the agent has under the same name. */
  keep(...names: readonly string[]): void {
    for (const name of names) this.move(name, name);
  }

  /** Without `convert` the value may hold expressions, if the agent evaluates the property. */
  move(name: string, to: string, convert?: Convert): void {
    const value = this.value(name);
    if (value === undefined) return;
    const evaluates = (type: ExtensionType, key: string): boolean => !find(type, key) || !!find(type, key)?.expressions;
    const [nifiEvaluates, agentEvaluates] = [evaluates(this.#from, name), evaluates(this.#to, to)];
    const translated = this.attempt(name, () => {
      if (nifiEvaluates && agentEvaluates && !convert && hasExpression(value)) return this.expression(name);
      const constant = nifiEvaluates ? constantOf(value) : value;
      const converted = convert ? convert(constant) : constant;
      return agentEvaluates && converted ? escapeExpressions(converted) : converted;
    });
    if (translated !== undefined) this.properties[to] = translated;
  }

  convert(convert: Convert, ...names: readonly string[]): void {
    for (const name of names) this.move(name, name, convert);
  }

  /** Properties that only tune NiFi, or that have no effect with the other values. */
  ignore(...names: readonly string[]): void {
    for (const name of names) this.#read.add(name);
  }

  /** Files whatever `work` refuses under the property. */
  attempt<T>(name: string, work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof TestkitError)) throw error;
      this.refuse(name, messageOf(error));
      return undefined;
    }
  }

  refuse(subject: string, explanation: string): void {
    const input = this.#node.properties[subject] ?? find(this.#from, subject)?.default;
    const isShown = ![this.#node.sensitiveProperties, this.#node.serviceProperties].some((all) =>
      all?.includes(subject),
    );
    this.#problems.push({ component: this.#node.name, subject, ...(isShown && input && { input }), explanation });
  }

  /** Call it after the translation, since it refuses each property that has not been read. */
  problems(): FlowProblem[] {
    for (const name of Object.keys(this.#node.properties).filter((each) => !this.#read.has(each))) {
      const usual = find(this.#from, name)?.default;
      if (this.value(name)?.toLowerCase() === usual?.toLowerCase()) continue;
      this.refuse(name, `MiNiFi C++ has no such setting${usual === undefined ? '' : `; only "${usual}" can run`}`);
    }
    return this.#problems;
  }
}

function find(type: ExtensionType, name: string): PropertyType | undefined {
  return type.properties.find((property) => property.name === name);
}
