import type { fetchV12, MessageRecord } from '@platformatic/kafka';
import { groupBy } from '../../../common/collections';
import type { Fetched, StoredMessage } from '../../../sandbox/kafka-client';

/** A broker takes a batch of 1 MB at most. */
const BATCH_BYTES = 2 ** 19;
const MESSAGE_OVERHEAD_BYTES = 32;
/** The bit in a batch's attributes that makes it the end of a transaction. */
const END_MARK = 1 << 5;

/** Each batch is for one partition. It is then written whole or not at all, and so is safe to send again. */
export function batchesOf(records: readonly MessageRecord[]): MessageRecord[][] {
  const batches: MessageRecord[][] = [];
  for (const own of groupBy(records, ({ partition }) => partition).values()) {
    let room = 0;
    for (const record of own) {
      const parts = [record.key, record.value, ...[...(record.headers ?? [])].flat()];
      const size = parts.reduce((sum, part) => sum + (part?.length ?? 0), MESSAGE_OVERHEAD_BYTES);
      if (size > room) {
        batches.push([]);
        room = BATCH_BYTES;
      }
      batches.at(-1)!.push(record);
      room -= size;
    }
  }
  return batches;
}

/** The broker sends the messages of aborted transactions too, and says where each of those began. */
export function committedIn(parts: readonly fetchV12.FetchResponsePartition[], offsets: readonly number[]): Fetched {
  const messages: StoredMessage[] = [];
  const ends = [...offsets];
  for (const { partitionIndex: partition, records: batches = [], abortedTransactions } of parts) {
    const aborted = groupBy(abortedTransactions ?? [], ({ producerId }) => producerId);
    for (const { firstOffset, lastOffsetDelta, firstTimestamp, producerId, attributes, records } of batches) {
      ends[partition] = Number(firstOffset) + lastOffsetDelta + 1;
      const own = aborted.get(producerId) ?? [];
      const isAborted = own[0] !== undefined && own[0].firstOffset <= firstOffset;
      const isEndMark = (attributes & END_MARK) !== 0;
      if (isAborted && isEndMark) own.shift();
      if (isAborted || isEndMark) continue;
      for (const { key, value, headers, offsetDelta, timestampDelta } of records)
        messages.push({
          key,
          value,
          headers: headers.map(([name, bytes]) => [String(name), bytes ?? Buffer.alloc(0)]),
          partition,
          offset: Number(firstOffset) + offsetDelta,
          timestampMs: Number(firstTimestamp + timestampDelta),
        });
    }
  }
  return {
    messages,
    ends,
    hasMore: parts.some((part) => ends[part.partitionIndex]! < part.lastStableOffset),
    isPending: parts.some((part) => part.lastStableOffset < part.highWatermark),
  };
}
