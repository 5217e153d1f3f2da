import type { Implementation } from '../../flow/graph';
import type { ProcessorDefinition, ServiceDefinition } from './definition';

export type Definition = ProcessorDefinition | ServiceDefinition;

/** Definitions by the module that made them. A module gives the same keys each time that it is loaded. */
class Registry {
  readonly #modules = new Map<string, Map<string, Definition>>();

  add(module: string, definition: Definition): Implementation {
    const definitions = this.#modules.get(module) ?? new Map<string, Definition>();
    this.#modules.set(module, definitions);
    const namesakes = [...definitions.values()].filter(({ name }) => name === definition.name);
    const key = `${definition.name}#${namesakes.length + 1}`;
    definitions.set(key, definition);
    return { key, module };
  }

  find({ module, key }: Implementation): Definition | undefined {
    return this.#modules.get(module)?.get(key);
  }
}

/** What this process has defined. */
export const DEFINITIONS = new Registry();
