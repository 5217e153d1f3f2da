import { itemsAt, type JavaFile, type Method } from './java-file';
import type { Descriptor, SourceTree } from './source-tree';

/** What one release's source says of a processor or service. */
export interface TypeSource {
  /** Every descriptor that its classes mention, which may be more than it supports. */
  readonly descriptors: ReadonlyMap<string, Descriptor>;
  /** What its `migrateProperties` does. */
  readonly renamed: (readonly [from: string, to: string])[];
  readonly removed: Set<string>;
  readonly consulted: Set<string>;
}

const CALL = /([\w.]+)\s*\(/g;
const LOOP =
  /((?:List\.of\([^()]*\))|[\w.]+)\.forEach\(\s*(?:(\w+)\s*->|\w+::(removeProperty))|for \([\w ]*String (\w+) : ([\w.]+)\)/g;

export function readType(tree: SourceTree, type: string): TypeSource {
  const classes = tree.hierarchyOf(tree.classOf(type));
  const mentioned = classes.flatMap((file) =>
    [...new Set(file.code.match(/\b(?:[A-Z]\w*\.)?[A-Z][A-Z\d_]+\b/g))].flatMap(
      (reference) => tree.descriptorOf(reference, file) ?? [],
    ),
  );
  const descriptors = new Map(mentioned.toReversed().map((descriptor) => [descriptor.name, descriptor]));
  const source: TypeSource = { descriptors, renamed: [], removed: new Set(), consulted: new Set() };

  /** Follows a call of a migration method, given the texts that each argument may have. */
  const follow = (owners: readonly JavaFile[], method: string, given: readonly string[][]): void => {
    const fits = ({ name, parameters }: Method): boolean => name === method && parameters.length === given.length;
    const file = owners.find(({ methods }) => methods.some(fits));
    if (!file) return;
    for (const { parameters, body } of file.methods.filter(fits)) {
      if (entered.has(body + given.join())) continue;
      entered.add(body + given.join());
      const loops = [...body.matchAll(LOOP)].map((match) => ({
        at: match.index,
        variable: match[2] ?? match[4],
        isRemoval: match[3] !== undefined,
        texts: tree.textsOf(match[1] ?? match[5]!, file).flatMap((text) => text ?? []),
      }));
      for (const name of loops.flatMap(({ isRemoval, texts }) => (isRemoval ? texts : []))) source.removed.add(name);

      for (const { 0: whole, 1: callee = '', index } of body.matchAll(CALL)) {
        const texts = itemsAt(body, index + whole.length).map(
          (argument) =>
            loops.findLast(({ at, variable }) => at < index && variable === argument)?.texts ??
            given[parameters.indexOf(argument)] ??
            [argument, ...assignedTo(argument, body)].flatMap((each) => tree.textOf(each, file) ?? []),
        );
        const [names = [], [target] = []] = texts;
        const called = callee.split('.').at(-1)!;
        if (called === 'renameProperty') {
          if (target !== undefined) source.renamed.push(...names.map((name) => [name, target] as const));
        } else if (called === 'removeProperty') names.forEach((name) => source.removed.add(name));
        else if (/^(isPropertySet|get(Raw)?PropertyValue)$/.test(called))
          names.forEach((name) => source.consulted.add(name));
        else if (callee.startsWith('super.')) follow(tree.hierarchyOf(file).slice(1), called, texts);
        else follow(tree.ownersOf(callee, file), called, texts);
      }
    }
  };
  const entered = new Set<string>();
  follow(classes, 'migrateProperties', [[]]);
  return source;
}

/** The expressions that a method assigns to one of its variables. */
function assignedTo(variable: string, body: string): string[] {
  return [...body.matchAll(/(\w+)\s*=\s*([^;=]+);/g)].flatMap(([, name, value]) => (name === variable ? value! : []));
}
