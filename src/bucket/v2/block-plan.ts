/**
 * Divides a bucket's events among its blocks. A block of one source has few skeletons and compresses best, and a search of
 * other sources can skip it. So events are grouped by source, and only small sources share a block.
 *
 * Invariant: each source's events stay in their order, and the sources are in the order of their first events.
 */

import { EventBatch, type Events } from '../../event/events.js';
import { MAX_ROWS } from './codes.js';

/** A block holds up to this much text, or one larger event. */
export const BLOCK_BYTES = 2 * 1024 * 1024;
/** A source gets blocks of its own if it has this share of a full one. */
const OWN_SHARE = 1 / 16;

/** The events `from..to`. */
export interface EventRange {
  readonly events: Events;
  readonly from: number;
  readonly to: number;
}

/** Holds the events of a block that are not adjacent in the bucket's batch. */
let gathered: Events | undefined;

/** Each range is valid until the next is asked for. */
export function* planBlocks(events: Events, blockBytes: number): Generator<EventRange> {
  let runs: number[] = [];
  let [bytes, rows] = [0, 0];
  const take = (): EventRange => {
    const taken = runs;
    [runs, bytes, rows] = [[], 0, 0];
    return taken.length === 2 ? { events, from: taken[0], to: taken[1] } : gather(events, taken);
  };
  const { offsets } = events;
  for (const source of runsBySource(events)) {
    const total = source.reduce((sum, edge, i) => sum + (i % 2 === 0 ? -offsets[edge] : offsets[edge]), 0);
    const isLarge = total >= blockBytes * OWN_SHARE;
    if (rows > 0 && (isLarge || bytes + total > blockBytes)) yield take();
    // Equal blocks are better than full ones and a small remainder.
    const limit = isLarge ? Math.min((1.02 * total) / Math.ceil(total / blockBytes), blockBytes) : blockBytes;
    for (let i = 0; i < source.length; i += 2) {
      for (let from = source[i]; from < source[i + 1]; ) {
        const most = Math.min(source[i + 1], from + MAX_ROWS - rows);
        const to = Math.max(lastWithin(offsets, from, most, limit - bytes), rows === 0 ? from + 1 : from);
        if (runs.at(-1) === from) runs[runs.length - 1] = to;
        else if (to > from) runs.push(from, to);
        bytes += offsets[to] - offsets[from];
        rows += to - from;
        from = to;
        if (to < source[i + 1]) yield take();
      }
    }
    if (isLarge) yield take();
  }
  if (rows > 0) yield take();
}

/** For each source, the first event of each of its runs, and the event after that run's last. */
function runsBySource({ count, streamNumbers, streams }: Events): Iterable<number[]> {
  const bySource = new Map<string, number[]>();
  for (let from = 0, to = 1; from < count; from = to++) {
    while (to < count && streamNumbers[to] === streamNumbers[from]) to++;
    const { sourceId } = streams[streamNumbers[from]];
    const runs = bySource.get(sourceId);
    if (!runs) bySource.set(sourceId, [from, to]);
    else if (runs[runs.length - 1] === from) runs[runs.length - 1] = to;
    else runs.push(from, to);
  }
  return bySource.values();
}

/** The greatest `to`, up to `most`, for which the items `from..to` have no more than these bytes. */
export function lastWithin(offsets: Uint32Array, from: number, most: number, bytes: number): number {
  let low = from;
  for (let high = most; low < high; ) {
    const middle = (low + high + 1) >> 1;
    if (offsets[middle] - offsets[from] <= bytes) low = middle;
    else high = middle - 1;
  }
  return low;
}

function gather(events: Events, runs: readonly number[]): EventRange {
  const batch = new EventBatch(gathered);
  for (let i = 0; i < runs.length; i += 2) for (let at = runs[i]; at < runs[i + 1]; at++) batch.addCopy(events, at);
  gathered = batch.seal();
  return { events: gathered, from: 0, to: gathered.count };
}
