import { execFileSync } from 'node:child_process';

/** What this machine has, found once before the run and handed to the workers through the environment. */
export interface Machine {
  readonly hasDocker: boolean;
  readonly images: readonly string[];
  /** The processors and services of the MiNiFi C++ image that the run names. */
  readonly agentTypes?: readonly string[];
}

/** The agent writes the schema from the same list of types as its manifest, and needs no running flow for it. */
function agentTypesOf(image: string): string[] {
  const command = './bin/minifi --schema /tmp/schema.json > /dev/null 2>&1; cat /tmp/schema.json';
  const schema = execFileSync(
    'docker',
    ['run', '--rm', '--network', 'none', '--entrypoint', 'sh', image, '-c', command],
    { maxBuffer: Infinity },
  );
  return [...schema.toString().matchAll(/"class":\s*\{\s*"const":\s*"(\w+)"/g)].map(([, type]) => type!);
}

export default function findMachine() {
  let machine: Machine = { hasDocker: false, images: [] };
  try {
    const listing = execFileSync('docker', ['images', '--format', '{{.Repository}}:{{.Tag}}'], {
      stdio: 'pipe',
      timeout: 20_000,
    });
    machine = { hasDocker: true, images: listing.toString().split('\n') };
  } catch {
    // The suites that need Docker say that they were skipped.
  }
  const agentImage = process.env['NIFI_TESTKIT_MINIFI_CPP_IMAGE'];
  if (machine.hasDocker && agentImage) machine = { ...machine, agentTypes: agentTypesOf(agentImage) };
  process.env['TEST_MACHINE'] = JSON.stringify(machine);
}
