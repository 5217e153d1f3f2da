import { execFileSync } from 'node:child_process';

/** What this machine has, found once before the run and handed to the workers through the environment. */
export interface Machine {
  readonly hasDocker: boolean;
  readonly images: readonly string[];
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
  process.env['TEST_MACHINE'] = JSON.stringify(machine);
}
