import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { maven } from './java';
import { CACHE, ROOT } from './shell';
import { digest, step } from './step';

const DRIVER_VERSION = '42.7.5';

export function buildSalutationNar(): Promise<void> {
  const project = join(ROOT, 'fixtures/salutation-nar');
  const stamp = join(project, 'target/inputs');
  const inputs = digest([], project);
  return step('the Salutation NAR', existsSync(stamp) && readFileSync(stamp, 'utf8') === inputs, async () => {
    await maven('--file', project, 'package');
    writeFileSync(stamp, inputs);
  });
}

export function fetchJdbcDriver(): Promise<void> {
  return step("PostgreSQL's JDBC driver", existsSync(join(CACHE, `postgresql-${DRIVER_VERSION}.jar`)), () =>
    maven(
      'org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy',
      `-Dartifact=org.postgresql:postgresql:${DRIVER_VERSION}`,
      `-DoutputDirectory=${CACHE}`,
    ),
  );
}
