import { readdirSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';

const FLOW_FILE = /\.(json|xml|ya?ml|gz)$/i;
/** One string, or several with commas between them, as in `join(__dirname, 'flows', 'orders.json')`. */
const STRINGS = /(['"`])[^'"`\n]{1,300}\1(?:\s*,\s*(['"`])[^'"`\n]{1,300}\2){0,8}/g;

/**
 * The flow files that a module's source names, so that a runner's watch mode can treat them as its imports. A runner
 * chooses the tests before any has run, so the calls of `loadFlow` cannot tell it. A name too many costs only a rerun.
 */
export function flowsNamedIn(source: string, module: string, root: string): string[] {
  const found = new Set<string>();
  for (const [strings] of source.matchAll(STRINGS)) {
    const parts = [...strings.matchAll(/['"`]([^'"`]+)['"`]/g)].map(([, part]) => part!);
    const names = parts.flatMap((_, end) =>
      parts.slice(0, end + 1).map((__, start) => join(...parts.slice(start, end + 1))),
    );
    for (const name of names.filter((each) => FLOW_FILE.test(each) || /\/\$\{[^/]*$/.test(each)))
      for (const base of [root, dirname(module)]) for (const file of filesFor(name, base)) found.add(file);
  }
  return [...found];
}

/** `flows/${name}.json` stands for every flow in its folder. */
function filesFor(name: string, base: string): string[] {
  const path = name.replace(/^\$\{(__dirname|import\.meta\.dirname)\}/, '.');
  const folder = /^([^$]+)[/\\][^/\\]*\$\{/.exec(path)?.[1];
  if (isAbsolute(folder ?? '')) return [];
  try {
    if (folder === undefined) return statSync(resolve(base, path)).isFile() ? [resolve(base, path)] : [];
    return readdirSync(resolve(base, folder))
      .filter((each) => FLOW_FILE.test(each))
      .map((each) => resolve(base, folder, each));
  } catch {
    return [];
  }
}
