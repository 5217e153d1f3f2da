import type { CST, Document, Node } from 'yaml';
import { LIMITS, placeOf, sizeLimit, TOO_DEEP, unreadable } from './limits';

type Yaml = typeof import('yaml');
type Fail = (offset: number, reason: string) => never;

/** Every scalar but null stays text, as in an agent: `0755`, `1.0` and `no` mean what they say. */
export function parseYaml(text: string, file: string): unknown {
  if (text.length > LIMITS.yamlBytes) {
    throw unreadable(
      file,
      undefined,
      `it is neither JSON nor XML, and is over ${sizeLimit(LIMITS.yamlBytes)} for YAML`,
    );
  }
  const fail: Fail = (offset, reason) => {
    throw unreadable(file, placeOf(text, offset), reason);
  };
  const [document] = composeYaml(text, fail, 'this is not JSON, XML or valid YAML');
  try {
    return document!.toJS({ maxAliasCount: -1 });
  } catch {
    throw unreadable(file, undefined, 'a merge key (<<) refers to something that is not a map');
  }
}

/** The first two documents. The first is within the limits of nesting and aliases. `invalid` begins a syntax error. */
export function composeYaml(text: string, fail: Fail, invalid: string): (Document.Parsed | undefined)[] {
  const yaml = require('yaml') as Yaml;
  const composer = new yaml.Composer({
    schema: 'failsafe',
    customTags: ['null'],
    merge: true,
    uniqueKeys: false,
    stringKeys: true,
  });
  const [document, second] = composer.compose(tokensOf(yaml, text, fail, invalid), true, text.length);
  const error = document!.errors[0];
  if (error) {
    const reason = error.code.toLowerCase().replaceAll('_', ' ');
    fail(error.pos[0], `${invalid} (${reason})`);
  }
  checkAliases(yaml, document!.contents, fail);
  checkKeys(yaml, document!.contents, fail);
  return [document, second];
}

function* tokensOf({ Lexer, Parser }: Yaml, text: string, fail: Fail, invalid: string): Generator<CST.Token> {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) {
      if (token.type === 'error') fail(token.offset, `${invalid} (unexpected token)`);
      yield token;
    }
    if (parser.stack.length > LIMITS.nesting) fail(parser.offset, TOO_DEEP);
  }
  yield* parser.end();
}

/** Adds up how much text the aliases stand for, without writing them out. */
function checkAliases({ isAlias, isCollection, isNode, isPair }: Yaml, root: Node | null, fail: Fail): void {
  const sizes = new Map<string, number>();
  let added = 0;
  const visit = (node: unknown): void => {
    if (isPair(node)) [node.key, node.value].forEach(visit);
    if (!isNode(node)) return;
    const [start = 0, end = 0] = node.range ?? [];
    if (isAlias(node)) {
      added += sizes.get(node.source) ?? fail(start, 'this alias has no anchor before it, or stands inside its own');
      if (added > LIMITS.yamlBytes) fail(start, `its aliases expand beyond ${sizeLimit(LIMITS.yamlBytes)}`);
      return;
    }
    const before = added;
    if (node.anchor) sizes.delete(node.anchor);
    if (isCollection(node)) node.items.forEach(visit);
    if (node.anchor) sizes.set(node.anchor, end - start + added - before);
  };
  visit(root);
}

/** The parser's own check takes quadratic time, and also refuses a line that is merely repeated, which agents take. */
function checkKeys({ isScalar, visit }: Yaml, root: Node | null, fail: Fail): void {
  visit(root, {
    Map(_, { items }) {
      const seen = new Map<unknown, unknown>();
      for (const { key, value } of items) {
        if (!isScalar(key) || key.source === '<<') continue;
        const content = isScalar(value) ? value.value : value;
        if (seen.has(key.value) && seen.get(key.value) !== content)
          fail(key.range?.[0] ?? 0, 'this key is here twice, with different values');
        seen.set(key.value, content);
      }
    },
  });
}
