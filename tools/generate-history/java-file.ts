/** As much of a Java file as it takes to find property names. */
export interface JavaFile {
  readonly package: string;
  /** Full names, of classes and of static members. */
  readonly imports: readonly string[];
  readonly supertypes: readonly string[];
  /** The source with no comments, and with `§n` in place of the literal `strings[n]`. */
  readonly code: string;
  readonly strings: readonly string[];
  /** Constants and local variables, by name. */
  readonly variables: ReadonlyMap<string, { readonly type: string; readonly value: string }>;
  /** The methods that take a `PropertyConfiguration`, or return a `PropertyDescriptor`. */
  readonly methods: readonly Method[];
}

export interface Method {
  readonly name: string;
  readonly parameters: readonly string[];
  readonly body: string;
}

const COMMENT_OR_LITERAL = /\/\/.*|\/\*[^]*?\*\/|"""[^]*?"""|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\]|\\.)+'/g;
const VARIABLE = /\b(String|PropertyDescriptor|AllowableValue|int|long|boolean|\w+<String>)\s+(\w+)\s*=\s*([^;]*);/g;
const METHOD =
  /\b(?:void\s+(?=\w+\s*\([^()]*\bPropertyConfiguration\b)|PropertyDescriptor\s+)(\w+)\s*\(([^()]*)\)\s*\{/g;
const ESCAPES: Partial<Record<string, string>> = { n: '\n', r: '\r', t: '\t' };

export function parseJava(source: string): JavaFile {
  const strings: string[] = [];
  const code = source.replace(COMMENT_OR_LITERAL, (text) => {
    if (text.startsWith('/')) return ' ';
    const literal = text.slice(1, -1).replace(/\\(.)/g, (_, letter: string) => ESCAPES[letter] ?? letter);
    return `§${strings.push(literal) - 1}`;
  });
  let header = /\b(?:class|interface)\s+\w+([^{]*)\{/.exec(code)?.[1] ?? '';
  while (/<[^<>]*>/.test(header)) header = header.replace(/<[^<>]*>/g, '');
  return {
    package: /^package ([\w.]+);/m.exec(code)?.[1] ?? '',
    imports: [...code.matchAll(/^import (?:static )?([\w.*]+);/gm)].map(([, name]) => name!),
    supertypes: header.match(/[\w.]+/g)?.filter((word) => !/^(extends|implements)$/.test(word)) ?? [],
    code,
    strings,
    variables: new Map(
      [...code.matchAll(VARIABLE)].reverse().map(([, type, name, value]) => [name!, { type: type!, value: value! }]),
    ),
    methods: [...code.matchAll(METHOD)].map(({ 0: whole, 1: name, 2: parameters, index }) => ({
      name: name!,
      parameters: parameters!.split(',').map((parameter) => parameter.trim().split(/\s+/).at(-1)!),
      body: itemsAt(code, index + whole.length).join(','),
    })),
  };
}

/** The items of the list that begins at `start`, just after an opening bracket. */
export function itemsAt(code: string, start: number, separator = ','): string[] {
  const items = [''];
  for (let at = start, depth = 0; at < code.length; at++) {
    const char = code[at]!;
    if ('({'.includes(char)) depth++;
    if (')}'.includes(char) && --depth < 0) break;
    if (char === separator && depth === 0) items.push('');
    else items[items.length - 1] += char;
  }
  return items.map((item) => item.trim());
}

/** The arguments of the first call of a method in some code. */
export function argumentsOf(code: string, method: string): string[] {
  const call = new RegExp(`\\b${method}\\s*\\(`).exec(code);
  return call ? itemsAt(code, call.index + call[0].length) : [];
}
