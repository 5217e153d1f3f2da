import { TestkitError } from '../../common/errors';
import { FLOW_ROOT, isWithin } from '../../common/shared-paths';
import { Turns } from '../../common/turns';
import type { Container } from '../../docker/types';
import type { ImagePaths } from '../../sandbox/sandbox';

/**
 * Links the first part of each path that the container lacks, and prints what it found. Such a link stays for later
 * tests: once the shared volume is emptied it leads nowhere, which is as if the path did not exist.
 */
const LINK = `set -ef
  for path; do
    at= found=
    IFS=/; for name in \${path#/}; do
      at=$at/$name
      [ -e "$at" ] || [ -L "$at" ] || ln -s "${FLOW_ROOT}$at" "$at"
      if [ -L "$at" ] && [ "$(readlink "$at")" = "${FLOW_ROOT}$at" ]; then found=linked; break; fi
    done
    [ "$found" ] || { at=$path; found=filled; [ "$(ls -A "$path")" ] || found=empty; }
    printf '%s\\0%s\\0' "$at" $found
  done`;

interface Known {
  readonly turns: Turns;
  readonly paths: Map<string, 'linked' | 'empty' | 'filled'>;
}

const knownByContainer = new WeakMap<Container, Known>();

/** Only a path that is new to the container costs a call to the daemon. */
export function linkIn(container: Container, paths: readonly string[]): Promise<ImagePaths> {
  const known = knownByContainer.get(container) ?? { turns: new Turns(), paths: new Map() };
  knownByContainer.set(container, known);
  return known.turns.take(async () => {
    const links = [...known.paths].filter(([, found]) => found === 'linked').map(([link]) => link);
    const fresh = paths.filter((path) => !known.paths.has(path) && !links.some((link) => isWithin(path, link)));
    if (fresh.length > 0) {
      const { exitCode, stdout, stderr } = await container.exec(['sh', '-c', LINK, 'sh', ...new Set(fresh)], {
        user: '0',
      });
      if (exitCode !== 0)
        throw new TestkitError('ENGINE_FAILED', `Could not give the engine the flow's own folders: ${stderr.trim()}`);
      for (const [, path, found] of stdout.matchAll(/([^\0]*)\0(\w+)\0/g)) known.paths.set(path!, found as 'linked');
    }
    return Object.fromEntries(
      paths.flatMap((path) => {
        const found = known.paths.get(path) ?? 'linked';
        return found === 'linked' ? [] : [[path, found]];
      }),
    );
  });
}
