import { excerpt, refusal } from '../errors';
import { parseInteger } from '../numbers';
import { Scanner } from '../scanner';
import { FilterReader } from './filter';
import { InvalidPath, type Path, QUOTED, type Step, unquote } from './steps';

const MAX_STEPS = 200;
const KEYS = new RegExp(String.raw`\[ *((?:${QUOTED})(?: *, *(?:${QUOTED}))*) *\]`, 'y');

class PathReader extends Scanner {
  readonly steps: Step[] = [];

  read(depth: number): void {
    if (this.text.endsWith('.')) this.#fail('it ends in a dot');
    if (!this.match(/[$@](?=[.[]|$)/y)) this.#fail('"." or "[" must follow the root');
    // After a step, Jayway ignores one last character.
    while (this.position < this.text.length - Number(this.steps.length > 0)) {
      if (this.accept('..')) this.steps.push({ kind: 'scan' });
      else this.accept('.');
      if (this.steps.push(this.#readStep(depth)) > MAX_STEPS) this.#refuse(`more than ${MAX_STEPS} steps`);
    }
  }

  #readStep(depth: number): Step {
    if (this.match(/\*|\[ *\* *\]/y)) return { kind: 'wildcard' };
    if (this.sees('[')) return this.#readBrackets(depth);
    const name = this.match(/[^.[( ]*/y)![0];
    if (this.sees(' ')) this.#fail("a key with a space must be written as ['a key']");
    if (!this.sees('(')) return name === '' ? this.#fail('a key is missing') : { kind: 'keys', keys: [name] };
    if (!this.text.includes(')', this.position)) this.#fail('a function is not closed');
    if (!this.match(/\(\)$/y) || /^(concat|append|index)$/.test(name) || this.steps[0]?.kind === 'scan') {
      this.#refuse(`this use of ${name}()`);
    }
    return { kind: 'function', name };
  }

  #readBrackets(depth: number): Step {
    const keys = this.match(KEYS)?.[1]!.match(new RegExp(QUOTED, 'g'));
    if (keys?.every((key) => key[0] === keys[0][0])) return { kind: 'keys', keys: keys.map(unquote) };
    if (keys || this.match(new RegExp(String.raw`\[ *(?:${QUOTED}) *,`, 'y'))) this.#refuse('this list of keys');
    const numbers = this.match(/\[ *([\d:-][\d:, -]*)\]/y)?.[1]!.trimEnd();
    if (numbers?.includes(':')) {
      if (/[ ,]/.test(numbers)) this.#fail('a slice cannot hold a space or a comma');
      const [from, to] = numbers.split(':', 2).map((bound) => (bound === '' ? undefined : parseInteger(bound)));
      return from === undefined && to === undefined ? this.#fail('a slice needs a bound') : { kind: 'slice', from, to };
    }
    if (numbers) return { kind: 'indexes', indexes: numbers.split(/ *, */).map((index) => parseInteger(index)) };
    if (!this.match(/\[ *\? *(?=\()/y)) this.#fail(`"[" at character ${this.position + 1} starts no known step`);
    const accepts = new FilterReader(this, (text) => parsePath(text, depth + 1)).readGroup(depth);
    return this.match(/ *\]/y) ? { kind: 'filter', accepts } : this.#fail('"]" must follow the filter');
  }

  #fail(reason: string): never {
    throw new InvalidPath(`${excerpt(this.text)} is not a valid JSONPath: ${reason}`);
  }

  #refuse(construct: string): never {
    throw refusal(`${construct} in the JSONPath ${excerpt(this.text)}`);
  }
}

export function parsePath(text: string, depth = 0): Path {
  if (/^ *$/.test(text)) throw new InvalidPath('A JSONPath cannot be empty');
  const rooted = /^ *[$@]/.test(text) ? text.trimStart() : `$.${text}`;
  const reader = new PathReader(rooted.replace(/(?<! ) +$/, ''));
  reader.read(depth);
  const { steps } = reader;
  const branches = steps.findIndex((step, index) => {
    if (step.kind === 'keys') return step.keys.length > 1 && index < steps.length - 1;
    return step.kind === 'indexes' ? step.indexes.length > 1 : step.kind !== 'function';
  });
  return { text: reader.text, steps, definiteSteps: branches < 0 ? steps.length : branches };
}
