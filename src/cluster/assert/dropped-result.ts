import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { TestkitError } from '../../common/errors';
import { withoutOwnFrames } from '../../common/stack';

const PLACE = /^ +at (?:.*? \(|async )?(.+?)(?:\?.*)?:(\d+):\d+\)?$/m;
const CALL = /(?<=\.\s*)checkOutput\b/g;
/** The call on the caller's line is given this name, since the parser's positions are not those of the text. */
const MARKED = 'checkOutput$marked';
/** These hand on the value that is inside them. */
const TRANSPARENT = /^(Await|Parenthesis|OptionalChaining|TsAs|TsNonNull|TsSatisfies)Expression$/;

/** A node of swc's syntax tree. `ctxt` tells variables of one name apart by their scope. */
interface Node {
  readonly type?: string;
  readonly value?: unknown;
  readonly ctxt?: number;
  readonly operator?: string;
  readonly callee?: Node;
  readonly property?: Node;
  readonly id?: Node;
  readonly left?: Node;
}

/**
 * Whether nothing reads the result of the `checkOutput` call that made `caller`. A program cannot see what becomes of
 * a boolean, so this reads the call in its source file, as `node:assert` does.
 */
export async function isResultDropped(caller: Error): Promise<boolean> {
  const [, file = '', line] = PLACE.exec(withoutOwnFrames(caller.stack ?? '')) ?? [];
  try {
    return dropsResultAt(await readFile(file.startsWith('file:') ? fileURLToPath(file) : file, 'utf8'), Number(line));
  } catch {
    // The file is gone, or is in a language that the parser does not read.
    return false;
  }
}

/** Where a runner's stack has the lines of the compiled file, the answer is yes only if it is so for every call. */
export function dropsResultAt(source: string, line: number): boolean {
  const { parseSync } = require('@swc/core') as typeof import('@swc/core');
  const marked = source.split('\n').map((text, at) => (at + 1 === line ? text.replace(CALL, () => MARKED) : text));
  const parents = parentsIn(parseSync(marked.join('\n'), { syntax: 'typescript', decorators: true }));
  const callsOf = (name: string): Node[] => [...parents.keys()].filter((node) => node.callee?.property?.value === name);
  const calls = callsOf(MARKED).length > 0 ? callsOf(MARKED) : callsOf('checkOutput');
  return calls.length > 0 && calls.every((call) => isUnread(call, parents));
}

/** Whether a value ends in a statement of its own, in an `expect` with no matcher, or in a variable that is as unread. */
function isUnread(node: Node, parents: ReadonlyMap<Node, Node>, followed = new Set<Node>()): boolean {
  const parent = parents.get(node)!;
  const { type = '', operator, callee } = parent;
  if (type === 'ExpressionStatement' || operator === 'void' || followed.has(node)) return true;
  followed.add(node);
  const isInExpect = callee?.value === 'expect';
  const isIdleMember =
    type === 'MemberExpression' && node.callee?.value === 'expect' && /^to[A-Z]/.test(String(parent.property?.value));
  if (TRANSPARENT.test(type) || isInExpect || isIdleMember) return isUnread(parent, parents, followed);

  const variable = targetOf(parent);
  const isExported = parents.get(parents.get(parent)!)?.type === 'ExportDeclaration';
  if (variable?.type !== 'Identifier' || isExported) return false;
  const uses = [...parents.keys()].filter(
    (each) => each.value === variable.value && each.ctxt === variable.ctxt && targetOf(parents.get(each)!) !== each,
  );
  const isDeclaration = type === 'VariableDeclarator';
  return [...uses, ...(isDeclaration ? [] : [parent])].every((each) => isUnread(each, parents, followed));
}

/** What a declaration or a plain assignment writes to. */
function targetOf({ type, operator, id, left }: Node): Node | undefined {
  return type === 'VariableDeclarator' ? id : operator === '=' ? left : undefined;
}

/** Each node, with the node that it is in. */
function parentsIn(tree: object): Map<Node, Node> {
  const parents = new Map<Node, Node>();
  const visit = (value: unknown, parent: Node): void => {
    if (typeof value !== 'object' || value === null) return;
    if ('type' in value) parents.set(value as Node, parent);
    for (const each of Object.values(value)) visit(each, 'type' in value ? (value as Node) : parent);
  };
  visit(tree, {});
  return parents;
}

export function droppedResult({ message, details }: TestkitError): TestkitError {
  const advice = 'The test ignores what checkOutput gives. Write `await cluster.assertOutput()`.';
  return new TestkitError('CHECK_FAILED', `${message}\n${advice}`, { details });
}
