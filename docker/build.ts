import { messageOf } from '../src/common/errors';
import { buildBase } from './debian';
import { buildNifi } from './nifi';
import { requireTool } from './shell';

async function main(): Promise<void> {
  requireTool('docker');
  const base = buildBase();
  await Promise.all([base, buildNifi(base)]);
}

main().catch((error: unknown) => {
  console.error(messageOf(error));
  process.exitCode = 1;
});
