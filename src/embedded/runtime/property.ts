import type { ParameterNode } from '../../flow/graph';
import { parseDataSizeBytes, parseDurationMs } from '../../flow/units';
import type { EvaluateOptions, Property, PropertyDescriptor } from '../api/properties';
import type { FlowFile } from '../api/session';
import { compileExpression, substituteParameters, type Counter, type PreparedExpression } from '../expression';
import type { EngineHost } from '../host';
import { excerpt, JavaException } from '../java/errors';
import { trim } from '../java/strings';
import type { Versioned } from '../java/versions';
import type { Clock } from './clock';

export interface PropertyScope extends Versioned {
  readonly parameters: ReadonlyMap<string, ParameterNode>;
  readonly host: EngineHost;
  readonly clock: Clock;
  readonly counter: Counter;
  readonly logError?: (message: string) => void;
}

function parseInteger(text: string): number | undefined {
  return /^[+-]?\d+$/.test(text) ? Number(text) : undefined;
}

export class ConfiguredProperty<Unset extends undefined = undefined> implements Property<Unset> {
  readonly name: string;
  readonly value: string | Unset;
  readonly descriptor: PropertyDescriptor;
  readonly #scope: PropertyScope;
  #compiled: PreparedExpression | undefined;

  constructor(name: string, text: string | undefined, descriptor: PropertyDescriptor, scope: PropertyScope) {
    const expressions = descriptor.expressions !== undefined;
    const value = text && substituteParameters(text, (each) => scope.parameters.get(each), { expressions });
    this.name = name;
    this.value = (value ?? descriptor.default) as string | Unset;
    this.descriptor = descriptor;
    this.#scope = scope;
  }

  get #expression(): PreparedExpression | undefined {
    if (this.value === undefined || this.descriptor.expressions === undefined) return undefined;
    return (this.#compiled ??= compileExpression(this.value, this.#scope.nifiVersion));
  }

  get hasExpression(): boolean {
    return this.#expression?.isPresent ?? false;
  }

  /** Why an expression in it could never be evaluated. */
  get problem(): string | undefined {
    return this.#expression?.problem;
  }

  evaluate(flowFile?: FlowFile, { variables, decorate, state }: EvaluateOptions = {}): string | Unset {
    const expression = this.#expression;
    if (!expression) return this.value;
    const { parameters, host, clock, counter, logError } = this.#scope;
    const scope = {
      attributes: flowFile?.attributes,
      flowFile,
      extra: variables,
      state,
      clock,
      counter,
      logError,
      env: host.env,
      hostname: host.hostname,
      parameters: (name: string) => parameters.get(name),
    };
    return expression.evaluate(scope, decorate);
  }

  asInteger(flowFile?: FlowFile): number | Unset {
    return this.#as('a whole number', parseInteger, flowFile);
  }

  asBoolean(flowFile?: FlowFile): boolean | Unset {
    return this.#as('true or false', (text) => text.toLowerCase() === 'true', flowFile);
  }

  asDurationMs(flowFile?: FlowFile): number | Unset {
    return this.#as('a time period', parseDurationMs, flowFile);
  }

  asBytes(flowFile?: FlowFile): number | Unset {
    return this.#as('a data size', parseDataSizeBytes, flowFile);
  }

  #as<T>(kind: string, parse: (text: string) => T | undefined, flowFile?: FlowFile): T | Unset {
    const text = this.evaluate(flowFile);
    if (text === undefined) return text;
    const parsed = parse(trim(text));
    if (parsed !== undefined) return parsed;
    throw new JavaException(`${this.name} is not ${kind}${this.descriptor.sensitive ? '' : `: ${excerpt(text)}`}`);
  }
}
