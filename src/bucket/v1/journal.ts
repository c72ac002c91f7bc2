/** The `journal.gz` file: slices back to back. It is the truth, from which a bucket's other files can be rebuilt. */

import type { ByteWriter } from '../../base/bytes.js';
import type { LogidxError } from '../../base/errors.js';
import { type Bounds, boundsOf } from '../../event/bounds.js';
import type { Events } from '../../event/events.js';
import { damaged, isUnreadable, JOURNAL, type RangeReader } from '../bucket.js';
import { SLICE_HEADER_BYTES, Slice, sliceSize, writeSlice } from './slice.js';

/** A slice holds up to this much text, or one larger event. A search inflates whole slices. */
export const SLICE_BYTES = 64 * 1024;

const READ_AHEAD_BYTES = 1024 * 1024;

export interface SlicePlace extends Bounds {
  readonly offset: number;
  readonly bytes: number;
  /** The number, within the bucket, of its first event. */
  readonly firstEvent: number;
  readonly events: number;
}

/** The event after the last of the slice that starts with event `from`. */
function sliceEnd({ offsets, count }: Events, from: number, sliceBytes: number): number {
  let to = from + 1;
  while (to < count && offsets[to + 1] - offsets[from] <= sliceBytes) to++;
  return to;
}

/** Appends one slice of the events from `from` on, which is the bucket's event `firstEvent`, and says where it is. */
export function appendSlice(
  journal: ByteWriter,
  events: Events,
  from: number,
  firstEvent: number,
  sliceBytes = SLICE_BYTES,
): SlicePlace {
  const to = sliceEnd(events, from, sliceBytes);
  const offset = journal.length;
  writeSlice(journal, events, from, to);
  return { offset, bytes: journal.length - offset, firstEvent, events: to - from, ...boundsOf(events, from, to) };
}

export async function readSlice(reader: RangeReader, place: SlicePlace): Promise<Slice> {
  const [slice] = await readSlices(reader, [place]);
  if (slice instanceof Slice) return slice;
  throw slice;
}

/** Each slice, or what is wrong with it. Neighbours are fetched in one read, and the reads go side by side. */
export async function readSlices(reader: RangeReader, places: readonly SlicePlace[]): Promise<(Slice | LogidxError)[]> {
  const groups: SlicePlace[][] = [];
  places.forEach((place, i) => {
    if (i > 0 && place.offset === places[i - 1].offset + places[i - 1].bytes) groups[groups.length - 1].push(place);
    else groups.push([place]);
  });
  const read = async (group: SlicePlace[]): Promise<(Slice | LogidxError)[]> => {
    const start = group[0].offset;
    const length = group.reduce((sum, { bytes }) => sum + bytes, 0);
    const slicesIn = (all: Buffer): (Slice | undefined)[] =>
      group.map(({ offset, bytes }) => Slice.verified(all.subarray(offset - start, offset - start + bytes)));
    try {
      const slices = slicesIn(await reader.read(JOURNAL, start, length));
      const again = slices.includes(undefined) && (await reader.reread?.(JOURNAL, start, length));
      const others = again ? slicesIn(again) : [];
      return slices.map((slice, i) => slice ?? others[i] ?? cutOrDamaged(reader, group[i].offset));
    } catch (error) {
      if (!isUnreadable(error)) throw error;
      return group.map(() => error);
    }
  };
  return (await Promise.all(groups.map(read))).flat();
}

/** Every slice in the first `journalBytes`, in order, found without the tsidx. */
export async function* readJournal(
  reader: RangeReader,
  journalBytes: number,
): AsyncGenerator<{ slice: Slice; place: SlicePlace }> {
  let window: Buffer = Buffer.alloc(0);
  for (let offset = 0, firstEvent = 0; offset < journalBytes; ) {
    let bytes = 0;
    const next = async (how: 'read' | 'reread'): Promise<Slice | undefined> => {
      const ensure = async (wanted: number): Promise<void> => {
        if (window.length >= wanted) return;
        const length = Math.min(Math.max(wanted, READ_AHEAD_BYTES), journalBytes - offset);
        window = (await reader[how]?.(JOURNAL, offset, length)) ?? window;
      };
      if (how === 'reread') window = Buffer.alloc(0);
      await ensure(SLICE_HEADER_BYTES);
      bytes = sliceSize(window) ?? 0;
      await ensure(bytes);
      return Slice.verified(window.subarray(0, bytes));
    };
    const slice = (await next('read')) ?? (await next('reread'));
    if (!slice) throw cutOrDamaged(reader, offset);
    yield { slice, place: { offset, bytes, firstEvent, events: slice.count, ...boundsOf(slice, 0, slice.count) } };
    window = window.subarray(bytes);
    offset += bytes;
    firstEvent += slice.count;
  }
}

function cutOrDamaged(reader: RangeReader, offset: number): LogidxError {
  return damaged(reader, JOURNAL, `is damaged or cut short at byte ${offset}`);
}
