/** What a cluster and the keeper say to each other about a Kafka broker. */

export const KAFKA_PORT = 9092;

export interface MessageData {
  readonly key: Uint8Array | null;
  readonly value: Uint8Array | null;
  readonly headers: readonly (readonly [name: string, value: Uint8Array])[];
  readonly partition?: number;
}

export interface StoredMessage extends MessageData {
  readonly partition: number;
  readonly offset: number;
  readonly timestampMs: number;
}

/** Messages that lie side by side in a partition. `end` is the offset after the last. */
export interface OffsetRange {
  readonly partition: number;
  readonly first: number;
  readonly end: number;
}

export interface Fetched {
  /** Without those of aborted transactions. */
  readonly messages: readonly StoredMessage[];
  /** Where to go on in each partition. The marks that end transactions take offsets too. */
  readonly ends: readonly number[];
  /** More was committed than one answer holds. */
  readonly hasMore: boolean;
  /** Messages were written in a transaction that is still open. */
  readonly isPending: boolean;
}

export interface KafkaClient {
  /** Each topic with its number of partitions, without Kafka's own. */
  topics(): Promise<[name: string, partitions: number][]>;
  /** Leaves a topic that exists as it is. Gives the number of partitions that the topic has. */
  ensureTopic(name: string, partitions: number): Promise<number>;
  /** A key chooses the partition as in Kafka's Java client. Messages with no key take the partitions in turn. */
  produce(
    topic: string,
    partitions: number,
    messages: readonly MessageData[],
    timestampMs: number,
  ): Promise<OffsetRange[]>;
  /** `offsets` says where to begin in each partition. */
  fetch(topic: string, offsets: readonly number[]): Promise<Fetched>;
  /** The consumer groups, also those that have no members now. */
  groups(): Promise<string[]>;
  /** Where a group goes on in the partitions for which it has committed. */
  committed(group: string): Promise<{ readonly topic: string; readonly partition: number; readonly offset: number }[]>;
  /** Sets where a group begins, unless the group has members. */
  commit(group: string, topic: string, offsets: readonly number[]): Promise<void>;
}
