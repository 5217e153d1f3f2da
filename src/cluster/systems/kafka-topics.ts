import { Turns } from '../../common/turns';
import type { KafkaClient, StoredMessage } from '../../sandbox/kafka-client';
import type { Server } from './system';

/** All that a topic holds. */
export interface TopicLog {
  /** In the order in which they were fetched, and so in order within each partition. */
  readonly messages: StoredMessage[];
  /** The offsets of the messages, by partition. */
  readonly offsets: number[][];
  ends: readonly number[];
  /** A flow has written to the topic in a transaction that is still open. */
  isPending: boolean;
}

/** The test's copy of a broker's topics. Each message is fetched once. */
export class KafkaTopics {
  readonly #server: Server<KafkaClient>;
  readonly #logs = new Map<string, TopicLog>();
  readonly #turns = new Turns();

  constructor(server: Server<KafkaClient>) {
    this.#server = server;
  }

  /** The topics that exist and are wanted, each read to its end. */
  read(isWanted: (topic: string) => boolean): Promise<Map<string, TopicLog>> {
    return this.#turns.take(async () => {
      const wanted = (await this.#server.client.topics()).filter(([topic]) => isWanted(topic));
      return new Map(await Promise.all(wanted.map(([topic, partitions]) => this.#catchUp(topic, partitions))));
    });
  }

  async #catchUp(topic: string, partitions: number): Promise<[string, TopicLog]> {
    const log = this.#logs.get(topic) ?? { messages: [], offsets: [], ends: [], isPending: false };
    this.#logs.set(topic, log);
    while (log.offsets.length < partitions) log.offsets.push([]);
    for (;;) {
      const from = log.offsets.map((_, partition) => log.ends[partition] ?? 0);
      const { messages, ends, isPending, hasMore } = await this.#server.client.fetch(topic, from);
      for (const message of messages) {
        log.messages.push(message);
        log.offsets[message.partition]!.push(message.offset);
      }
      Object.assign(log, { ends, isPending });
      if (!hasMore) return [topic, log];
    }
  }
}
