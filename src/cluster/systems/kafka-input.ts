import { publishedTopicOf, subscriptionOf, type Subscription } from '../../catalog/kafka';
import { propertyValue } from '../../catalog/property-history';
import { counted } from '../../common/text';
import { Turns } from '../../common/turns';
import { isProcessor, type ProcessorNode } from '../../flow/graph';
import type { KafkaClient, OffsetRange } from '../../sandbox/kafka-client';
import type { DeployedFlow } from '../state/deployed-flow';
import type { UnreadInput } from '../state/systems';
import type { KafkaTopics, TopicLog } from './kafka-topics';
import type { Server } from './system';

/** The offset at which somebody goes on, by topic and partition. */
class Positions {
  readonly #offsets = new Map<string, number>();

  get(topic: string, partition: number): number {
    return this.#offsets.get(`${topic} ${partition}`) ?? 0;
  }

  /** False if it was that far already. */
  advance(topic: string, partition: number, offset: number): boolean {
    const isFurther = offset > this.get(topic, partition);
    if (isFurther) this.#offsets.set(`${topic} ${partition}`, offset);
    return isFurther;
  }
}

/** A ConsumeKafka that reads from this broker. */
interface Consumer extends Subscription {
  readonly deployed: DeployedFlow;
  readonly componentId: string;
  /** How far it has read, and how far it had got when it started. */
  readonly read: Positions;
  readonly start: Positions;
  /** The number of its FlowFiles that `read` takes account of, by relationship. */
  readonly seen: Map<string, number>;
}

/** Finds the messages that a flow is set to consume and has not, and those of the test that nothing has consumed. */
export class KafkaInput {
  readonly #server: Server<KafkaClient>;
  readonly #topics: KafkaTopics;
  readonly #turns = new Turns();
  readonly #given = new Map<string, OffsetRange[]>();
  /** How far the test itself, or any consumer at all, has read. */
  readonly #readByAny = new Positions();
  /** The topics that the test waits for at this moment, once for each wait. */
  readonly #awaited: string[] = [];
  #consumers: Consumer[] = [];

  constructor(server: Server<KafkaClient>, topics: KafkaTopics) {
    this.#server = server;
    this.#topics = topics;
  }

  add(topic: string, ranges: readonly OffsetRange[]): void {
    const given = this.#given.get(topic) ?? [];
    this.#given.set(topic, given);
    for (const range of ranges) given.push(range);
  }

  /** The messages that the test itself consumes are not unread, from the moment that it waits for them. */
  async whileAwaiting<Message extends { partition: number; offset: number }>(
    topic: string,
    wait: () => Promise<Message[]>,
  ): Promise<Message[]> {
    this.#awaited.push(topic);
    const messages = await wait().finally(() => this.#awaited.splice(this.#awaited.indexOf(topic), 1));
    for (const { partition, offset } of messages) this.#readByAny.advance(topic, partition, offset + 1);
    return messages;
  }

  /** The label of a running consumer that reads a topic, or would if it existed. */
  consumerOf(topic: string): string | undefined {
    const consumer = this.#running().find((each) => each.has(topic));
    return consumer?.deployed.index.label(consumer.componentId);
  }

  /**
   * Makes the topics that a flow names. A consumer that begins at the latest offset would miss whatever comes while it
   * joins its group, so its group is given the offsets of this moment.
   */
  async beforeStart(deployed: DeployedFlow): Promise<void> {
    const { graph } = deployed.index;
    const consumers: Consumer[] = [];
    const named = new Set<string>();
    for (const node of this.#clientsIn(deployed)) {
      const subscription = subscriptionOf(node, graph);
      for (const topic of subscription?.topics ?? [publishedTopicOf(node, graph) ?? []].flat()) named.add(topic);
      const progress = { read: new Positions(), start: new Positions(), seen: new Map() };
      if (subscription) consumers.push({ ...subscription, ...progress, deployed, componentId: node.id });
    }
    if (!this.#server.isAway) {
      await Promise.all([...named].map((topic) => this.#server.client.ensureTopic(topic, 1)));
      for (const consumer of consumers.filter(({ reset }) => reset === 'latest')) await this.#beginAtEnd(consumer);
    }
    this.#consumers = [...this.#consumers.filter((each) => each.deployed !== deployed), ...consumers];
  }

  unread(): Promise<UnreadInput[]> {
    return this.#turns.take(async () => {
      const consumers = this.#running();
      const isConsumed = (topic: string): boolean => consumers.some((each) => each.has(topic));
      const logs = [...(await this.#topics.read(isConsumed))];
      const unread = consumers.map(async (consumer) => {
        const left = (): UnreadInput[] =>
          logs.flatMap(([topic, log]) => (consumer.has(topic) ? this.#leftBy(consumer, topic, log) : []));
        const isBehind = (): boolean => left().some(({ mayYetBeRead }) => mayYetBeRead);
        if (isBehind() && !(await this.#readCommits(consumer)) && isBehind()) await this.#readFlowFiles(consumer);
        return left();
      });
      const others = [...this.#given.keys()].filter((topic) => !isConsumed(topic) && !this.#awaited.includes(topic));
      return (await Promise.all([...unread, this.#leftByAll(others)])).flat();
    });
  }

  #running(): Consumer[] {
    return this.#consumers.filter(({ deployed }) => deployed.isRunning);
  }

  #clientsIn({ name, index: { graph } }: DeployedFlow): ProcessorNode[] {
    const served = this.#server.served.get(name);
    const isClient = (node: ProcessorNode): boolean =>
      [node.id, propertyValue(node, graph, 'Kafka Connection Service')].some((id) => served?.has(id));
    return graph.components.filter(isProcessor).filter((node) => !node.disabled && isClient(node));
  }

  async #beginAtEnd(consumer: Consumer): Promise<void> {
    const { client } = this.#server;
    const begun = new Set((await client.committed(consumer.group)).map(({ topic }) => topic));
    for (const [topic, { ends }] of await this.#topics.read((each) => consumer.has(each) && !begun.has(each))) {
      await client.commit(consumer.group, topic, ends);
      ends.forEach((offset, partition) => consumer.start.advance(topic, partition, offset));
    }
  }

  /** NiFi commits an offset only after the FlowFile. True if the group has got further. */
  async #readCommits({ group, read }: Consumer): Promise<boolean> {
    const commits = await this.#server.client.committed(group);
    return commits.map(({ topic, partition, offset }) => read.advance(topic, partition, offset)).includes(true);
  }

  /** A consumer may be set to commit nothing, and one with a demarcator commits only the first offset of a FlowFile. */
  async #readFlowFiles({ deployed, componentId, commits, read, seen }: Consumer): Promise<void> {
    for (const relationship of ['success', 'parse failure']) {
      const [outlet, from] = [{ componentId, relationship }, seen.get(relationship) ?? 0];
      const fresh = deployed.countAt(outlet) > from ? await deployed.engine.flowFiles(outlet, from) : [];
      for (const { attributes } of fresh) {
        const [topic, partition] = [attributes['kafka.topic']!, Number(attributes['kafka.partition'])];
        const last = attributes['kafka.max.offset'] ?? attributes['kafka.offset'];
        // NiFi 2.3.0 gives a FlowFile of records no offsets.
        const byCount = read.get(topic, partition) + (commits ? 0 : Number(attributes['record.count'] ?? 0));
        read.advance(topic, partition, last === undefined ? byCount : Number(last) + 1);
      }
      seen.set(relationship, from + fresh.length);
    }
  }

  #leftBy({ deployed, componentId, read, start }: Consumer, topic: string, log: TopicLog): UnreadInput[] {
    const reader = { deployed, componentId };
    let behind = 0;
    log.offsets.forEach((offsets, partition) => {
      const position = read.get(topic, partition);
      behind += offsets.length - 1 - offsets.findLastIndex((offset) => offset < position);
    });
    const skipped = this.#countGiven(topic, ({ partition, first, end }) =>
      first < start.get(topic, partition) ? end - first : 0,
    );
    const why = 'from before the flow started, which a consumer that begins at the latest offset passes over';
    const open = `an open transaction in ${this.#server.name}:${topic}`;
    return [
      behind > 0 && { text: this.#describe(behind, topic), reader, mayYetBeRead: true, isOnItsWay: true },
      log.isPending && { text: open, reader, mayYetBeRead: true, isOnItsWay: true },
      skipped > 0 && { text: `${this.#describe(skipped, topic)} (${why})`, reader, mayYetBeRead: false },
    ].filter((each) => each !== false);
  }

  /** For topics with no known consumer, the commits of any group count: a script or a service may have read them. */
  async #leftByAll(topics: readonly string[]): Promise<UnreadInput[]> {
    const left = (topic: string): number =>
      this.#countGiven(topic, ({ partition, first, end }) =>
        Math.max(0, end - Math.max(first, this.#readByAny.get(topic, partition))),
      );
    if (!topics.some(left)) return [];
    const { client, state } = this.#server;
    const groups = await client.groups();
    for (const { topic, partition, offset } of (await Promise.all(groups.map((id) => client.committed(id)))).flat())
      this.#readByAny.advance(topic, partition, offset);
    const isUnknown = (node: ProcessorNode): boolean =>
      /\bConsumeKafka\w*$/.test(node.type) && !this.#consumers.some(({ componentId }) => componentId === node.id);
    const isOnItsWay = state.deployments.some((each) => each.isRunning && this.#clientsIn(each).some(isUnknown));
    const mayYetBeRead = isOnItsWay || groups.some((group) => !this.#consumers.some((each) => each.group === group));
    return topics.filter(left).map((topic) => ({ text: this.#describe(left(topic), topic), mayYetBeRead, isOnItsWay }));
  }

  #countGiven(topic: string, countIn: (range: OffsetRange) => number): number {
    return (this.#given.get(topic) ?? []).reduce((sum, range) => sum + countIn(range), 0);
  }

  #describe(count: number, topic: string): string {
    return `${counted(count, 'message')} in ${this.#server.name}:${topic}`;
  }
}
