import { Catalog } from '../../src/catalog/catalog';
import type { PropertyHistory } from '../../src/catalog/property-history';
import { compareVersions, NIFI_RELEASES } from '../../src/catalog/releases';
import type { ExtensionType, Manifest } from '../../src/catalog/types';
import { groupBy } from '../../src/common/collections';
import { defined } from '../../src/common/options';
import { readType, type TypeSource } from './read-type';
import { SourceTree } from './source-tree';

/** `release` is empty for the first release that has the type. */
type Stage = TypeSource & { readonly release: string };

/**
 * The properties that changed, for every type in NiFi's source. The release tags in a git repository tell what changed
 * when. For a type that the manifests of the oldest and the newest release have, they say which properties it supports.
 */
export function readHistory(
  repository: string,
  oldest: readonly Manifest[],
  newest: Manifest,
): Record<string, PropertyHistory[]> {
  const stages = new Map<string, Stage[]>();
  for (const release of NIFI_RELEASES) {
    const tree = new SourceTree(repository, `rel/nifi-${release}`);
    for (const type of new Set(tree.types)) {
      const earlier = stages.get(type) ?? [];
      stages.set(type, [...earlier, { ...readType(tree, type), release: earlier.length > 0 ? release : '' }]);
    }
  }
  const catalogs = [oldest, [newest]].map((manifests) => manifests.map((manifest) => new Catalog(manifest)));
  const histories = [...stages.keys()].sort().map((type) => {
    const [first, last] = catalogs.map((some) =>
      some.map((each) => each.processor({ type }) ?? each.service({ type })).find(Boolean),
    );
    return [type, historyOf(stages.get(type)!, first, last)] as const;
  });
  return Object.fromEntries(histories.filter(([, properties]) => properties.length > 0));
}

function historyOf(stages: readonly Stage[], first?: ExtensionType, last?: ExtensionType): PropertyHistory[] {
  const declared = [first, last].flatMap((type) => type?.properties.map(({ name }) => name) ?? []);
  return namesByProperty(stages, declared).flatMap((names): PropertyHistory | [] => {
    const [oldest, newest] = [first, last].map((type) => type?.properties.find(({ name }) => names.includes(name)));
    const seen = stages.flatMap(({ release, descriptors }) =>
      names.flatMap((name) => (descriptors.has(name) ? { release, ...descriptors.get(name)! } : [])),
    );
    const removedIn = newest
      ? undefined
      : stages.find(({ removed }) => names.some((name) => removed.has(name)))?.release;
    if (last && !oldest && !newest && removedIn === undefined) return [];

    const isAdded = first !== undefined && !oldest && newest !== undefined;
    const since = (name: string): string => {
      if (name === oldest?.name) return '';
      const isNew = isAdded || name === newest?.name;
      const found = stages
        .filter(({ release }) => release !== '' || !first || !isNew)
        .find(({ descriptors, renamed }) => descriptors.has(name) || renamed.some(([, to]) => to === name));
      if (!found && isAdded) throw new Error(`The source does not tell when ${last!.type} gained "${name}".`);
      // A former name that only a migration mentions is older than the name that it was given.
      return found?.release ?? '';
    };
    const isFormer = (name: string): number =>
      Number(stages.some(({ renamed }) => renamed.some(([from]) => from === name)));
    const dated = names
      .map((name) => [name, since(name)] as const)
      .sort(([a, aSince], [b, bSince]) => compareVersions(aSince, bSince) || isFormer(b) - isFormer(a));

    const [before, now] = [oldest ?? seen[0], newest ?? oldest ?? seen.at(-1)].map((each) => each?.default);
    const change = seen.find((each) => each.default === now && each.release !== '');
    const hasChanged =
      !isAdded && removedIn === undefined && before !== now && before !== null && now !== null && change !== undefined;
    const comesOrGoes = dated[0]![1] !== '' || removedIn !== undefined;
    if (names.length === 1 && !comesOrGoes && !hasChanged) return [];
    return defined({
      names: Object.fromEntries(dated),
      removedIn,
      converted:
        (removedIn !== undefined && stages.some(({ consulted }) => names.some((name) => consulted.has(name)))) ||
        undefined,
      default: comesOrGoes || hasChanged ? (now ?? undefined) : undefined,
      formerDefault: hasChanged ? defined({ value: before, until: change.release }) : undefined,
      sensitive: (newest ?? oldest ?? seen.at(-1))?.sensitive || undefined,
    });
  });
}

/** Every name, grouped by the property that it stands for. A property that became several stays apart from them. */
function namesByProperty(stages: readonly Stage[], declared: readonly string[]): string[][] {
  const mentioned = stages.flatMap(({ descriptors, renamed, removed }) => [
    ...descriptors.keys(),
    ...renamed.flat(),
    ...removed,
  ]);
  const groups = new Map([...declared, ...mentioned].map((name) => [name, [name]]));
  // NiFi changed the letter case of a name without migrating it.
  const recased = [...groupBy(declared, (name) => name.toLowerCase()).values()].map(
    (names) => [names[0]!, names.at(-1)!] as const,
  );
  const renameLists = [...stages.map(({ renamed }) => renamed), recased];
  for (const [from, renames] of renameLists.flatMap((renamed) => [...groupBy(renamed, ([name]) => name)])) {
    const [to, another] = new Set(renames.map(([, name]) => name));
    if (another !== undefined) continue;
    const joined = [...new Set([...groups.get(from)!, ...groups.get(to!)!])];
    for (const name of joined) groups.set(name, joined);
  }
  return [...new Set(groups.values())];
}
