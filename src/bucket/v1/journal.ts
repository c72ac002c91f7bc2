/** The `journal.gz` file: slices back to back. It is the truth, from which a bucket's other files can be rebuilt. */

import type { LogidxError } from '../../base/errors.js';
import { boundsOf } from '../../event/bounds.js';
import { isUnreadable } from '../bucket.js';
import { type BucketFile, damaged, type RangeReader } from '../files.js';
import type { Slice, SliceInfo } from '../reader.js';
import { GzipSlice, SLICE_HEADER_BYTES, sliceSize } from './slice.js';

export const JOURNAL: BucketFile = { name: 'journal.gz', role: 'journal' };

const READ_AHEAD_BYTES = 1024 * 1024;

/** Gives each slice or its error. Adjacent slices are fetched in one read, and the reads run concurrently. */
export async function readSlices(reader: RangeReader, wanted: readonly SliceInfo[]): Promise<(Slice | LogidxError)[]> {
  const groups: SliceInfo[][] = [];
  wanted.forEach((info, i) => {
    if (i > 0 && info.offset === wanted[i - 1].offset + wanted[i - 1].bytes) groups[groups.length - 1].push(info);
    else groups.push([info]);
  });
  const read = async (group: SliceInfo[]): Promise<(Slice | LogidxError)[]> => {
    const start = group[0].offset;
    const length = group.reduce((sum, { bytes }) => sum + bytes, 0);
    const slicesIn = (all: Buffer): (Slice | undefined)[] =>
      group.map(({ offset, bytes }) => GzipSlice.verified(all.subarray(offset - start, offset - start + bytes)));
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
): AsyncGenerator<{ slice: Slice; info: SliceInfo }> {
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
      return GzipSlice.verified(window.subarray(0, bytes));
    };
    const slice = (await next('read')) ?? (await next('reread'));
    if (!slice) throw cutOrDamaged(reader, offset);
    yield { slice, info: { offset, bytes, firstEvent, events: slice.count, ...boundsOf(slice, 0, slice.count) } };
    window = window.subarray(bytes);
    offset += bytes;
    firstEvent += slice.count;
  }
}

function cutOrDamaged(reader: RangeReader, offset: number): LogidxError {
  return damaged(reader, JOURNAL, `is damaged or cut short at byte ${offset}`);
}
