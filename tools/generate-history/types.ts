import { execFileSync } from 'node:child_process';
import { compareVersions, NEWEST_RELEASE } from '../../src/catalog/releases';
import type { TypeHistory } from '../../src/catalog/type-history';
import { defined } from '../../src/common/options';
import { simpleName } from '../../src/flow/graph';

const SERVICE_FILES = ['processor.Processor', 'controller.ControllerService'].map(
  (name) => `*/src/main/resources/META-INF/services/org.apache.nifi.${name}`,
);

/** Changes of name that no deprecation notice tells of. Each counts only if the new name came as the old one went. */
const RENAMES: readonly (readonly [RegExp, string])[] = [
  [/^Distributed((?:Map|Set)Cache(?:ClientService|Server))$/, '$1'],
];

/** A processor for one version of Kafka was followed by the one for all versions. */
const KAFKA_HEIRS: readonly (readonly [RegExp, string])[] = [
  [/^(Consume|Get)Kafka.*/, 'ConsumeKafka'],
  [/^(Publish|Put)Kafka.*/, 'PublishKafka'],
];

/** When each of NiFi's processors and services came and went, and what followed it, from the release tags. */
export function readTypeHistory(repository: string): Record<string, TypeHistory> {
  const git = (...args: string[]): string =>
    execFileSync('git', ['-C', repository, ...args], { encoding: 'utf8', maxBuffer: 2 ** 30 });
  const releases = git('tag')
    .split('\n')
    .flatMap((tag) => {
      const version = /^(?:rel\/)?nifi-(\d+\.\d+\.\d+)$/.exec(tag)?.[1];
      return version !== undefined && compareVersions(version, NEWEST_RELEASE) <= 0 ? { tag, version } : [];
    })
    .sort((a, b) => compareVersions(a.version, b.version));
  const spans = new Map<string, { first: number; last: number }>();
  for (const [index, { tag }] of releases.entries()) {
    const listing = git(
      'grep',
      '-h',
      '^org\\.apache\\.nifi\\.',
      tag,
      '--',
      ...SERVICE_FILES,
      ':!nifi-system-tests',
      ':!*nifi-framework*',
      ':!*-archetype*',
    );
    for (const type of listing.match(/^[\w.]+/gm) ?? [])
      spans.set(type, { first: spans.get(type)?.first ?? index, last: index });
  }

  const typeNamed = (name: string, except: string): string | undefined =>
    [...spans]
      .filter(([type]) => type !== except && (type === name || simpleName(type) === simpleName(name)))
      .sort(([, a], [, b]) => b.last - a.last)[0]?.[0];
  const rewritten = (name: string, rules: typeof RENAMES): string =>
    rules.reduce((each, [pattern, next]) => each.replace(pattern, next), name);
  const paths = new Map<number, string[]>();
  const alternativesOf = (type: string, release: number): string[] => {
    const { tag } = releases[release]!;
    if (!paths.has(release)) paths.set(release, git('ls-tree', '-r', '--name-only', tag).split('\n'));
    const path = paths.get(release)!.find((each) => each.endsWith(`/main/java/${type.replaceAll('.', '/')}.java`));
    const notice =
      path && /@DeprecationNotice\(((?:[^()"]|"(?:[^"\\]|\\.)*")*)\)/.exec(git('show', `${tag}:${path}`))?.[1];
    return [...(notice ?? '').matchAll(/(\w+)\.class|"(org\.apache\.nifi\.[\w.]+)"/g)].map(
      ([, own, other]) => own ?? other!,
    );
  };

  const histories = [...spans.keys()].sort().map((type): [string, TypeHistory] => {
    const { first, last } = spans.get(type)!;
    const since = releases[first]!.version;
    const removedIn = releases[last + 1]?.version;
    if (removedIn === undefined) return [type, { since }];
    const namesake = typeNamed(rewritten(simpleName(type), RENAMES), type);
    if (namesake !== undefined && spans.get(namesake)!.first === last + 1 && !type.includes('Kafka'))
      return [type, { since, removedIn, renamedTo: namesake }];
    const heirs = [...alternativesOf(type, last), rewritten(simpleName(type), KAFKA_HEIRS)]
      .flatMap((name) => typeNamed(name, type) ?? [])
      .filter((heir) => spans.get(heir)!.last >= last);
    return [type, defined({ since, removedIn, successors: heirs.length > 0 ? [...new Set(heirs)] : undefined })];
  });
  return Object.fromEntries(histories);
}
