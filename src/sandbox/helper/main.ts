import { chmodSync } from 'node:fs';
import { Duplex } from 'node:stream';
import { Peer } from '../../rpc/peer';
import { SharedFiles } from '../files';
import { Helper } from './helper';
import { NameServer } from './name-server';

/** The helper container's program. It lives as long as its standard input, which the keeper holds. */

const ENGINE_UID = 1000;

async function main(): Promise<void> {
  chmodSync('/tmp', 0o1777);
  const names = new NameServer();
  await names.listen(53);
  const stdio = Duplex.from({ readable: process.stdin, writable: process.stdout });
  await new Peer(stdio, 'the keeper', new Helper(new SharedFiles('/', ENGINE_UID), names)).closed;
  process.exit(0);
}

void main();
