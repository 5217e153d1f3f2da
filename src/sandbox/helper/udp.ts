import { createSocket } from 'node:dgram';
import { TestkitError } from '../../common/errors';
import { poll } from '../../common/poll';
import { counted } from '../../common/text';
import { pidsOf, readOfProcess } from './processes';

/** Linux gives a socket about 200 KB, and counts a kilobyte or two for each datagram beyond its bytes. */
const BURST_BYTES = 64 * 1024;
const OVERHEAD_BYTES = 2048;
const TIMEOUT_MS = 30_000;

export interface UdpTarget {
  readonly containerId: string;
  readonly address: string;
  readonly port: number;
}

interface Receiver {
  readonly unreadBytes: number;
  readonly drops: number;
}

/** UDP has no back pressure, so each burst waits until the receiver's own socket is empty. */
export async function sendUdp(
  { containerId, address, port }: UdpTarget,
  datagrams: readonly Uint8Array[],
): Promise<void> {
  const [pids] = await pidsOf([containerId]);
  const look = async (): Promise<Receiver> => {
    const receiver = pids![0] === undefined ? undefined : await receiverAt(pids![0], port);
    if (!receiver) throw new TestkitError('UNREACHABLE', 'nothing listens for UDP on that port');
    return receiver;
  };
  const before = await look();
  const socket = createSocket('udp4');
  try {
    let burstBytes = before.unreadBytes;
    for (const datagram of datagrams) {
      const bytes = datagram.length + OVERHEAD_BYTES;
      if (burstBytes > 0 && burstBytes + bytes > BURST_BYTES) {
        const isEmpty = async (): Promise<boolean> => (await look()).unreadBytes === 0;
        await poll(isEmpty, TIMEOUT_MS, () => `the listener has read nothing for ${TIMEOUT_MS} ms`);
        burstBytes = 0;
      }
      burstBytes += bytes;
      await new Promise((resolve, reject) =>
        socket.send(datagram, port, address, (error, sent) => (error ? reject(error) : resolve(sent))),
      );
    }
  } finally {
    socket.close();
  }
  const drops = (await look()).drops - before.drops;
  if (drops > 0)
    throw new TestkitError('UNREACHABLE', `the listener's socket buffer had no room for ${counted(drops, 'datagram')}`);
}

/** Sums the sockets that are bound to a port, and not to loopback alone, in the network of a process. */
async function receiverAt(pid: string, port: number): Promise<Receiver | undefined> {
  const tables = await Promise.all(['net/udp', 'net/udp6'].map((name) => readOfProcess(pid, name)));
  const rows = [...tables.join('').matchAll(/^ *\d+: (\w+):(\w+) \S+ \w+ \w+:(\w+) .* (\d+) *$/gm)].filter(
    ([, local, hex]) => parseInt(hex!, 16) === port && !/7F$|^0{25}10{6}$/.test(local!),
  );
  if (rows.length === 0) return undefined;
  return {
    unreadBytes: rows.reduce((sum, row) => sum + parseInt(row[3]!, 16), 0),
    drops: rows.reduce((sum, row) => sum + Number(row[4]), 0),
  };
}
