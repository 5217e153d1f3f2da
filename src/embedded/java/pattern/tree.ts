/** A parsed `java.util.regex.Pattern`. Flags are already applied, so no node depends on one. */
export type PatternNode =
  | CharacterNode
  | { readonly kind: 'assertion'; readonly source: string }
  | { readonly kind: 'sequence' | 'choice'; readonly items: readonly PatternNode[] }
  | { readonly kind: 'capture'; readonly number: number; readonly body: PatternNode }
  | { readonly kind: 'atomic'; readonly body: PatternNode }
  | { readonly kind: 'look'; readonly opener: '=' | '!' | '<=' | '<!'; readonly body: PatternNode }
  | { readonly kind: 'reference'; readonly number: number }
  | RepeatNode;

/** One character of a set. `source` is valid, under the `v` flag, both inside and outside brackets. */
export interface CharacterNode {
  readonly kind: 'character';
  readonly source: string;
}

export interface RepeatNode {
  readonly kind: 'repeat';
  readonly body: PatternNode;
  readonly min: number;
  readonly max: number;
  readonly lazy: boolean;
}

export function childrenOf(node: PatternNode): readonly PatternNode[] {
  if ('items' in node) return node.items;
  return 'body' in node ? [node.body] : [];
}

/** `node` and everything in it. */
export function nodesOf(node: PatternNode): PatternNode[] {
  return [node, ...childrenOf(node).flatMap(nodesOf)];
}

/** The fewest and the most characters that `node` can match. */
export function lengthOf(node: PatternNode): readonly [number, number] {
  switch (node.kind) {
    case 'character':
      return [1, 1];
    case 'assertion':
    case 'look':
      return [0, 0];
    case 'reference':
      return [0, Infinity];
    case 'capture':
    case 'atomic':
      return lengthOf(node.body);
    case 'repeat': {
      const [min, max] = lengthOf(node.body);
      return [min * node.min, max && node.max && max * node.max];
    }
    case 'sequence':
      return node.items.map(lengthOf).reduce(([min, max], item) => [min + item[0], max + item[1]], [0, 0]);
    case 'choice':
      return node.items.map(lengthOf).reduce(([min, max], item) => [Math.min(min, item[0]), Math.max(max, item[1])]);
  }
}
