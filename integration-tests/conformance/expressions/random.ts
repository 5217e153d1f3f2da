/** A seeded source of choices, so that every run generates the same expressions. */
export class Random {
  #state: number;

  constructor(seed: number) {
    this.#state = seed;
  }

  /** A whole number from 0 up to, but not including, `limit`. */
  below(limit: number): number {
    this.#state = (Math.imul(this.#state, 1_664_525) + 1_013_904_223) >>> 0;
    return Math.floor((this.#state / 2 ** 32) * limit);
  }

  chance(percent: number): boolean {
    return this.below(100) < percent;
  }

  pick<T>(options: readonly T[]): T {
    return options[this.below(options.length)]!;
  }

  /** Runs one of the makers. */
  oneOf(...makers: (() => string)[]): string {
    return this.pick(makers)();
  }

  /** From `min` to `max` results of `make`, joined. */
  some(min: number, max: number, make: () => string, separator = ''): string {
    return Array.from({ length: min + this.below(max - min + 1) }, make).join(separator);
  }
}

/** The words of a template, with backslashes kept. */
export function words(text: TemplateStringsArray): string[] {
  return text.raw[0]!.trim().split(/\s+/);
}

/** `text` as a string of the Expression Language. */
export function quote(text: string): string {
  const escapes: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };
  return `'${text.replace(/[\\'\n\r\t]/g, (character) => escapes[character] ?? `\\${character}`)}'`;
}
