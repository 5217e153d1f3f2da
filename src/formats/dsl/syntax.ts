const WIDTH = 120;

// A suffix keeps a variable's name clear of these words.
const RESERVED =
  'arguments await break case catch class const continue debugger default delete do else enum eval export exports extends ' +
  'false finally flow for function if implements import in instanceof interface let merge module new null package private ' +
  'protected public require return static super switch this throw true try typeof undefined var void while with yield';

/** Source code that is to be written as it is, where data would be quoted. */
export class Code {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

/** Gives each name a variable of its own: `Read orders` becomes `readOrders`, and the next one `readOrders2`. */
export class Identifiers {
  readonly #counts = new Map(RESERVED.split(' ').map((word) => [word, 1]));

  claim(name: string): string {
    const words = name.match(/[A-Z]?[a-z\d]+|[A-Z\d]+(?![a-z])/g)?.slice(0, 6) ?? [];
    const camel = words
      .map((word, index) => (index === 0 ? word.toLowerCase() : word[0]!.toUpperCase() + word.slice(1)))
      .join('');
    const base = /^[a-z]/.test(camel) ? camel : `step${camel}`;
    let identifier = base;
    while (this.#counts.has(identifier)) {
      this.#counts.set(base, this.#counts.get(base)! + 1);
      identifier = `${base}${this.#counts.get(base)}`;
    }
    this.#counts.set(identifier, 1);
    return identifier;
  }
}

function literal(value: unknown): string {
  if (value instanceof Code) return value.text;
  if (typeof value === 'string') {
    const escaped = JSON.stringify(value).slice(1, -1);
    return `'${escaped.replace(/\\.|'/g, (token) => (token === "'" ? "\\'" : token === '\\"' ? '"' : token))}'`;
  }
  if (Array.isArray(value)) return enclose('[', value.map(literal), ']');
  if (typeof value !== 'object' || value === null) return String(value);
  const fields = Object.entries(value).filter(([, field]) => field !== undefined);
  const keyOf = (key: string): string =>
    key === '__proto__' ? `['${key}']` : /^[a-z]\w*$/i.test(key) ? key : literal(key);
  return fields.length === 0
    ? '{}'
    : enclose(
        '{ ',
        fields.map(([key, field]) => `${keyOf(key)}: ${literal(field)}`),
        ' }',
      );
}

/** Items on one line if they fit with room to spare, and else one to a line. */
export function enclose(open: string, items: readonly string[], close: string): string {
  const line = open + items.join(', ') + close;
  if (line.length <= WIDTH * 0.6 && !line.includes('\n')) return line;
  return [open.trimEnd(), ...items.map((item) => `  ${item.replaceAll('\n', '\n  ')},`), close.trimStart()].join('\n');
}

/** A call. Arguments at its end that say nothing are left out. */
export function call(name: string, ...values: readonly unknown[]): string {
  const texts = values.map(literal);
  while (texts.at(-1) === '{}' || texts.at(-1) === 'undefined') texts.pop();
  return `${name}(${texts.join(', ')})`;
}

/** A method call, or nothing if its options are empty. */
export function optionalCall(method: string, options: object): string {
  return literal(options) === '{}' ? '' : call(`.${method}`, options);
}
