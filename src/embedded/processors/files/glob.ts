const WILDCARDS: Readonly<Record<string, string>> = { '*': '.*', '?': '.' };
const TOKEN = /\\(.)|\[(!?)([^\]]*)\]|\{([^}]*)\}|./gsu;

/** One of Java's globs, for the names in one directory. */
export function globPattern(glob: string): RegExp {
  return new RegExp(`^${sourceOf(glob)}$`, 'su');
}

function sourceOf(glob: string): string {
  return glob.replace(TOKEN, (token, escaped?: string, negation?: string, set?: string, choices?: string) => {
    if (set !== undefined) return `[${negation ? '^' : ''}${set.replace(/[\\^[]/g, '\\$&')}]`;
    if (choices !== undefined) return `(?:${choices.split(',').map(sourceOf).join('|')})`;
    return WILDCARDS[token] ?? `\\u{${(escaped ?? token).codePointAt(0)!.toString(16)}}`;
  });
}
