import { once } from 'node:events';
import { createServer } from 'node:net';
import { json } from 'node:stream/consumers';
import { codeOf, messageOf } from '../../common/errors';
import { socketOf } from '../folders';
import { Keeper } from './keeper';
import type { KeeperConfig } from '../protocol';

/** The keeper's program: one detached process per run, which owns all that the run has in Docker. */

async function main(): Promise<void> {
  const config = (await json(process.stdin)) as KeeperConfig;
  const server = createServer().listen(socketOf(config.folder));
  // Several workers may start a keeper at once. The first to listen serves them all.
  await once(server, 'listening').catch((error: unknown) =>
    codeOf(error) === 'EADDRINUSE' ? process.exit(0) : Promise.reject(error),
  );
  const keeper = new Keeper(config, server);
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => void keeper.end(`got ${signal}`));
  process.on('uncaughtException', (error) => void keeper.end(`crashed: ${error?.stack ?? messageOf(error)}`));
  process.stdout.on('error', () => {}).write('ready\n');
}

void main();
