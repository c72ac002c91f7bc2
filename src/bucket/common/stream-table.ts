/** The streams of one slice, as JSON arrays of source id, source, host, source type and perhaps `{table, fields}`. */

import type { Stream } from '../../event/events.js';

type StreamArray = [string, string, string, string, Pick<Stream, 'table' | 'fields'>?];

export function encodeStreams(streams: readonly Stream[]): Buffer {
  const arrays = streams.map(
    ({ sourceId, source, host, sourcetype, table, fields }): StreamArray =>
      table || fields ? [sourceId, source, host, sourcetype, { table, fields }] : [sourceId, source, host, sourcetype],
  );
  return Buffer.from(JSON.stringify(arrays));
}

/** Adjacent slices usually have the same streams. Reusing the objects keeps per-stream caches effective. */
let last = { json: '[]', streams: [] as Stream[] };

export function parseStreams(json: string): Stream[] {
  if (json !== last.json) {
    const streams = (JSON.parse(json) as StreamArray[]).map(([sourceId, source, host, sourcetype, more]) => ({
      sourceId,
      source,
      host,
      sourcetype,
      table: more?.table,
      fields: more?.fields,
    }));
    last = { json, streams };
  }
  return last.streams;
}

/** Numbers the streams of `events[from..to)` from 0, into `numbers`, and returns them. */
export function renumberStreams(
  { streamNumbers, streams }: { streamNumbers: Float64Array; streams: readonly Stream[] },
  from: number,
  to: number,
  numbers: Float64Array,
): Stream[] {
  const used = new Map<number, number>();
  for (let i = from, number = 0; i < to; i++) {
    if (i === from || streamNumbers[i] !== streamNumbers[i - 1])
      number = used.get(streamNumbers[i]) ?? used.set(streamNumbers[i], used.size).size - 1;
    numbers[i - from] = number;
  }
  return Array.from(used.keys(), (number) => streams[number]);
}
