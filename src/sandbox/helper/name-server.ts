import { createSocket } from 'node:dgram';
import { Resolver } from 'node:dns/promises';
import { AUTHORITATIVE_ANSWER, decode, encode, RECURSION_AVAILABLE, type Answer, type Question } from 'dns-packet';

const NO_SUCH_NAME = 3;
const MAX_UNKNOWN_NAMES = 100;
const PROBE_NAME = 'probe.nifi-testkit.invalid';

/**
 * The DNS of a cluster's network. Names are records here and not aliases in Docker, so that a warm engine can take
 * any name at no cost. It forwards nothing: a query can neither leak nor stall.
 */
export class NameServer {
  readonly unknown = new Set<string>();
  #addresses = new Map<string, string>();

  /** The first name of an address is the one that a reverse look-up gives. */
  set(records: readonly (readonly [name: string, address: string])[]): void {
    this.#addresses = new Map(records.map(([name, address]) => [name.toLowerCase(), address]));
  }

  listen(port: number): Promise<void> {
    const socket = createSocket('udp4');
    socket.on('message', (query, client) => {
      const reply = this.reply(query);
      if (reply) socket.send(reply, client.port, client.address, () => {});
    });
    return new Promise((resolve) => socket.bind(port, resolve));
  }

  /**
   * Whether a query to this container's own resolver arrives here. Some daemons with the fix for CVE-2024-29018 forward
   * nothing on an internal network. Distributions backport that fix, so a version number does not tell.
   */
  async getsForwardedQueries(): Promise<boolean> {
    await new Resolver({ timeout: 1000, tries: 1 }).resolve4(PROBE_NAME).catch(() => {});
    return this.unknown.delete(PROBE_NAME);
  }

  reply(query: Buffer): Buffer | undefined {
    try {
      const { id, flags = 0, questions = [] } = decode(query);
      const answers = this.#answers(questions[0]!);
      const replyFlags = (flags & 0x100) | AUTHORITATIVE_ANSWER | RECURSION_AVAILABLE | (answers ? 0 : NO_SUCH_NAME);
      return encode({ type: 'response', id, flags: replyFlags, questions, answers });
    } catch {
      // Any flow can send any bytes to this port.
      return undefined;
    }
  }

  #answers({ name, type }: Question): Answer[] | undefined {
    if (type === 'PTR') {
      const address = name.split('.').slice(0, 4).reverse().join('.');
      const owner = [...this.#addresses].find(([, each]) => each === address);
      return owner && [{ type, name, ttl: 0, data: owner[0] }];
    }
    const address = this.#addresses.get(name.toLowerCase());
    if (address !== undefined) return type === 'A' ? [{ type, name, ttl: 0, data: address }] : [];
    if (this.unknown.size < MAX_UNKNOWN_NAMES) this.unknown.add(name);
    return undefined;
  }
}
