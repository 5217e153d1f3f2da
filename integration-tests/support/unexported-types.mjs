// Prints each type of the package that a public signature names and that no entry point exports.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { relative, resolve } from 'node:path';
import { SyntaxKind } from 'typescript/ast';
import { API, SymbolFlags } from 'typescript/sync';

const dist = resolve('dist');
const entries = Object.values(JSON.parse(readFileSync('package.json', 'utf8')).exports).flatMap(({ types }) =>
  types ? [resolve(types)] : [],
);
const api = new API();
const program = api.createProgram(entries, { strict: true, types: ['node'] });
const { checker } = program.getProject();

const target = (symbol) => (symbol.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol);
const exportsOf = (module) =>
  checker
    .getExportsOfModule(module)
    .map(target)
    .flatMap((symbol) => (symbol.flags & SymbolFlags.ValueModule ? exportsOf(symbol) : [symbol]));
const ownDeclarations = (symbol) =>
  symbol.declarations
    .map((handle) => handle.resolve())
    .filter((node) => node.getSourceFile().fileName.startsWith(dist));

const values = createRequire(import.meta.url)(dist);

function isHidden(member) {
  const isUncallable = member.kind === SyntaxKind.Constructor && !(member.parent.name.text in values);
  return isUncallable || member.modifiers?.some(({ kind }) => kind === SyntaxKind.ProtectedKeyword);
}

/** An alias that computes a type from others, or that only its own file uses. What it stands for is checked. */
function isShorthand({ kind, typeParameters, modifiers }) {
  const isLocal = !modifiers?.some((modifier) => modifier.kind === SyntaxKind.ExportKeyword);
  return kind === SyntaxKind.TypeAliasDeclaration && (typeParameters !== undefined || isLocal);
}

function namesIn(node, names = []) {
  if (isHidden(node)) return names;
  if (node.kind === SyntaxKind.TypeReference) names.push(node.typeName);
  if (node.kind === SyntaxKind.ImportType && node.qualifier) names.push(node.qualifier);
  node.forEachChild((child) => void namesIn(child, names));
  return names;
}

// A base type needs no name of its own, but its members are public.
const basesOf = (node) =>
  (node.heritageClauses ?? []).flatMap(({ types }) => types.map((type) => type.expression ?? type.typeName));
const symbolsAt = (names) => checker.getSymbolAtLocation(names).map(target);

const exported = new Set(
  entries.flatMap((file) => exportsOf(checker.getSymbolAtLocation(program.getSourceFile(file)))),
);
const reached = new Set(exported);
const missing = new Set();
for (const symbol of reached) {
  for (const node of ownDeclarations(symbol)) {
    const bases = symbolsAt(basesOf(node));
    for (const base of bases) reached.add(base);
    for (const used of symbolsAt(namesIn(node))) {
      const [declaration] = used.flags & SymbolFlags.TypeParameter ? [] : ownDeclarations(used);
      if (!declaration || exported.has(used) || missing.has(used) || bases.includes(used)) continue;
      reached.add(used);
      // A hand-written type of the same name stands for the generated one that it narrows.
      if (isShorthand(declaration) || used.name === symbol.name) continue;
      missing.add(used);
      console.log(`${used.name} of ${relative(dist, declaration.getSourceFile().fileName)}, in ${symbol.name}`);
    }
  }
}
api.close();
