import { messageOf } from '../src/common/errors';
import { didYouMean, quoted } from '../src/common/suggest';
import { buildBase, buildServer } from './debian';
import { buildSalutationNar, fetchJdbcDriver } from './fixtures';
import { buildKafka } from './kafka';
import { buildNifi } from './nifi';
import { buildS3 } from './s3';
import { requireTool } from './shell';

let base: Promise<void> | undefined;

function onBase(build: (base: Promise<void>) => Promise<void>): () => Promise<unknown> {
  return async () => {
    requireTool('docker');
    base ??= buildBase();
    await Promise.all([base, build(base)]);
  };
}

const TARGETS = new Map([
  ['nifi', onBase(buildNifi)],
  ['postgres', onBase((base) => buildServer('postgres', ['postgresql-15'], base))],
  ['sftp', onBase((base) => buildServer('sftp', ['openssh-server'], base))],
  ['kafka', onBase(buildKafka)],
  ['s3', onBase(buildS3)],
  ['salutation', buildSalutationNar],
  ['jdbc', fetchJdbcDriver],
]);

/** Builds the named targets, or all, side by side: most of the time goes on downloads. */
async function main(names: readonly string[]): Promise<void> {
  const known = [...TARGETS.keys()];
  const results = await Promise.allSettled(
    (names.length > 0 ? [...new Set(names)] : known).map(async (name) => {
      const build = TARGETS.get(name);
      if (!build)
        throw new Error(`There is no target "${name}".${didYouMean(name, known) || ` Try ${quoted(known)}.`}`);
      await build();
    }),
  );
  const failures = new Set(results.filter((each) => each.status === 'rejected').map(({ reason }) => messageOf(reason)));
  for (const failure of failures) console.error(failure);
  process.exitCode = failures.size > 0 ? 1 : 0;
}

void main(process.argv.slice(2));
