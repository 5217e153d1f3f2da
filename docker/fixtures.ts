import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DRIVER_VERSION, driverPath } from '../src/cluster/systems/jdbc-driver';
import { maven } from './java';
import { ROOT } from './shell';
import { digest, step } from './step';

export function buildSalutationNar(): Promise<void> {
  const project = join(ROOT, 'fixtures/salutation-nar');
  const stamp = join(project, 'target/inputs');
  const inputs = digest([], project);
  return step('the Salutation NAR', existsSync(stamp) && readFileSync(stamp, 'utf8') === inputs, async () => {
    await maven('--file', project, 'package');
    writeFileSync(stamp, inputs);
  });
}

/** Puts the driver where `cluster.postgres()` keeps its download, through Maven and so through Maven's mirrors. */
export function fetchJdbcDriver(): Promise<void> {
  return step("PostgreSQL's JDBC driver", existsSync(driverPath()), () =>
    maven(
      'org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy',
      `-Dartifact=org.postgresql:postgresql:${DRIVER_VERSION}`,
      `-DoutputDirectory=${dirname(driverPath())}`,
    ),
  );
}
