import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Machine } from './machine';

const machine = JSON.parse(process.env['TEST_MACHINE']!) as Machine;

/** Why a suite cannot run here, or undefined if it can. */
export type Lack = string | undefined;

export const docker: Lack = machine.hasDocker ? undefined : 'no Docker daemon answers';

export function image(...names: string[]): Lack {
  return (
    docker ??
    (names.some((name) => machine.images.includes(name))
      ? undefined
      : `no image ${names.join(' or ')}; run npm run images`)
  );
}

export const nifi: Lack = process.env['NIFI_TESTKIT_NIFI_IMAGE']
  ? docker
  : image('nifi-testkit/nifi:2.3.0', 'apache/nifi:2.3.0');

export const minifiCpp: Lack = process.env['NIFI_TESTKIT_MINIFI_CPP_IMAGE']
  ? docker
  : 'NIFI_TESTKIT_MINIFI_CPP_IMAGE names no image';

/** Images of MiNiFi C++ differ in their extensions. Without an image, the enclosing suite's need decides. */
export function agentType(type: string): Lack {
  return machine.agentTypes?.includes(type) === false ? `this MiNiFi C++ has no ${type}` : undefined;
}

/** A file or folder, from the root of the repository. */
export function file(path: string, remedy = ''): Lack {
  return existsSync(resolve(__dirname, '../..', path)) ? undefined : `${path} is absent${remedy && `; ${remedy}`}`;
}

/** `describe`, or one skipped test whose name says what is lacking. */
export function suite(name: string, needs: readonly Lack[], body: () => void) {
  const lack = needs.find((each) => each !== undefined);
  // oxlint-disable-next-line jest/valid-describe-callback
  if (lack === undefined) describe(name, body);
  // oxlint-disable-next-line jest/no-disabled-tests, jest/expect-expect
  else test.skip(`${name}: ${lack}`, () => {});
}
