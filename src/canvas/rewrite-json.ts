import { parseTree, type Node } from 'jsonc-parser';
import { fieldOf, isObject, keyOf, type Json } from './json';

/** The JSON text of `value`, in which all that it shares with `text` keeps its spelling, spacing and order. */
export function rewriteJson(text: string, value: Json): string {
  const root = parseTree(text)!;
  const newline = /\r?\n/.exec(text.trim())?.[0] ?? '';
  const indent = /\n([ \t]+)/.exec(text)?.[1] ?? '';
  const colon = /"(\s*:[ \t]*)/.exec(text)?.[1] ?? ':';
  const endOf = (node: Node): number => node.offset + node.length;
  const marginOf = (lead: string): string => /\n([ \t]*)[^\n]*$/.exec(lead)?.[1] ?? '';

  /** Every line break in the result of `stringify` is its own, since one in a string is escaped. */
  const fresh = (each: Json, margin: string): string =>
    JSON.stringify(each, undefined, indent)
      .replace(/^(\s*"(?:[^"\\]|\\.)*"): /gm, `$1${colon}`)
      .replaceAll('\n', newline + margin);

  const print = (node: Node | undefined, each: Json, margin: string): string => {
    const children = node?.children ?? [];
    const isList = Array.isArray(each);
    if (!node) return fresh(each, margin);
    const asItWas = text.slice(node.offset, endOf(node));
    if (!isList && !isObject(each)) return !node.children && node.value === each ? asItWas : fresh(each, margin);
    const size = Object.keys(each).length;
    if (node.type !== (isList ? 'array' : 'object')) return fresh(each, margin);
    if (children.length === 0 || size === 0) return children.length === size ? asItWas : fresh(each, margin);

    const opening = text.slice(node.offset, children[0]!.offset);
    const gaps = children.slice(1).map((child, at) => text.slice(endOf(children[at]!), child.offset));
    const inner = opening.includes('\n') ? marginOf(opening) : margin;
    const parts = isList ? items(children, each, inner) : fields(children, each, inner);
    const gapBefore = (at: number): string => (at === 0 ? '' : (gaps[at - 1] ?? gaps.at(-1) ?? `,${opening.slice(1)}`));
    const body = parts.map((part, at) => gapBefore(at) + part).join('');
    return opening + body + text.slice(endOf(children.at(-1)!), endOf(node));
  };

  const items = (nodes: readonly Node[], list: readonly Json[], margin: string): string[] => {
    const named = new Map(nodes.map((node) => [keyOfNode(node), node]));
    return list.map((item, at) => print(keyOf(item) === undefined ? nodes[at] : named.get(keyOf(item)), item, margin));
  };

  const fields = (nodes: readonly Node[], object: Json, margin: string): string[] => {
    const pairs = new Map(nodes.map(({ children }) => [children![0]!.value as string, children as [Node, Node]]));
    return [...new Set([...pairs.keys(), ...Object.keys(object!)])].flatMap((key) => {
      const [field, pair] = [fieldOf(object, key), pairs.get(key)];
      const label = pair ? text.slice(pair[0].offset, pair[1].offset) : JSON.stringify(key) + colon;
      return field === undefined ? [] : label + print(pair?.[1], field, margin);
    });
  };

  return text.slice(0, root.offset) + print(root, value, '') + text.slice(endOf(root));
}

function keyOfNode({ type, children = [] }: Node): string | undefined {
  const pairs = type === 'object' ? children.map((pair) => pair.children!.map(({ value }) => value as Json)) : [];
  return keyOf(Object.fromEntries(pairs) as Json);
}
