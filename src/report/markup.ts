import { printable } from '../common/printable';

/** HTML or SVG that is safe to embed. Only `markup` makes it, so users' text cannot become any. */
class Markup {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

export type { Markup };
export type Part = Markup | string | number | false | undefined | readonly Part[];

/** A template in which every value that is not itself markup is escaped. */
export function markup(strings: TemplateStringsArray, ...parts: readonly Part[]): Markup {
  return new Markup(strings.map((text, index) => text + render(parts[index])).join(''));
}

function render(part: Part): string {
  if (part instanceof Markup) return part.text;
  if (Array.isArray(part)) return part.map(render).join('');
  if (typeof part !== 'string' && typeof part !== 'number') return '';
  return printable(`${part}`).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
