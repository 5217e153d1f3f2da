import { TestkitError } from '../../common/errors';
import { didYouMean } from '../../common/suggest';
import type { Extension } from '../../flow/graph';
import type { ValidationContext } from '../api/properties';
import type { Definition } from '../api/registry';
import { ConfiguredProperty, type PropertyScope } from './property';

type SetProperty = ConfiguredProperty<never>;

/** One component's properties, bound to its definition. */
export class Configuration implements ValidationContext {
  readonly name: string;
  readonly definition: Definition;
  readonly annotationData: string | undefined;
  readonly nifiVersion: string;
  readonly listedProperties: readonly ConfiguredProperty[];
  readonly dynamicProperties: readonly SetProperty[];
  /** Set when the component starts. Until then its expressions log nothing. */
  logError: ((message: string) => void) | undefined;
  readonly #byKey = new Map<string, ConfiguredProperty>();
  readonly #scope: PropertyScope;

  constructor(node: Extension, definition: Definition, scope: PropertyScope) {
    this.name = node.name;
    this.definition = definition;
    this.annotationData = node.annotationData;
    this.#scope = { ...scope, logError: (message) => this.logError?.(message) };
    this.nifiVersion = scope.nifiVersion;
    const values = new Map(Object.entries(node.properties));
    for (const [key, descriptor] of Object.entries(definition.properties ?? {})) {
      const { name = key } = descriptor;
      this.#byKey.set(key, new ConfiguredProperty(name, values.get(name) ?? undefined, descriptor, this.#scope));
      values.delete(name);
    }
    this.listedProperties = [...this.#byKey.values()];
    this.dynamicProperties = [...values].flatMap(([name, text]) =>
      text === null ? [] : [new ConfiguredProperty<never>(name, text, definition.dynamicProperties ?? {}, this.#scope)],
    );
  }

  property(key: string): ConfiguredProperty {
    const property = this.#byKey.get(key);
    if (property) return property;
    const hint = didYouMean(key, [...this.#byKey.keys()]);
    throw new TestkitError('BAD_ARGUMENT', `${this.definition.name} has no property with the key "${key}".${hint}`);
  }

  expression(text: string): SetProperty {
    return new ConfiguredProperty<never>(text, text, { expressions: 'attributes' }, this.#scope);
  }

  hasExpression(subject: string): boolean {
    return [...this.listedProperties, ...this.dynamicProperties].some(
      (each) => each.name === subject && each.hasExpression,
    );
  }

  realPath(path: string): string {
    return this.#scope.host.realPath(path);
  }
}
