import { BucketBuilder } from '../../src/bucket/builder.js';
import { openBucket } from '../../src/bucket/layouts.js';
import { EventBatch } from '../../src/event/events.js';

export const STREAM = { sourceId: 'id', source: 'app.log', host: 'web1', sourcetype: 'text' };

/** Each event is its `text` in bytes, and any of `stream`, `time` in microseconds, `zone`, `line` and `writer`. */
export function batchOf(events) {
  const batch = new EventBatch();
  for (const { text, stream = STREAM, time = 0, zone = 0, line, writer = 1 } of events) {
    const i = batch.add(text, 0, text.length, stream);
    batch.times[i] = time;
    batch.zones[i] = zone;
    batch.lines[i] = line ?? i + 1;
    batch.indexTimes[i] = 7;
    batch.writers[i] = writer;
    batch.sequences[i] = i;
  }
  return batch.seal();
}

/** Builds warm buckets in memory, and opens them. */
export function builtBuckets(events, sliceBytes) {
  return new BucketBuilder().buildInMemory({ events: batchOf(events), sliceBytes }).map(({ bucket, contents }) => {
    const bytesOf = (file) => contents.find(({ name }) => name === file.name).bytes;
    const read = async (file, position, length) => bytesOf(file).subarray(position, position + length);
    return openBucket({ read, pathOf: ({ name }) => name, bytesRead: 0, close() {} }, bucket);
  });
}

export const builtBucket = (events, sliceBytes) => builtBuckets(events, sliceBytes)[0];
