/** A journal: slices back to back. It is the truth, from which a bucket's other files can be rebuilt. */

import type { LogidxError } from '../../base/errors.js';
import { boundsOf } from '../../event/bounds.js';
import { isUnreadable } from '../bucket.js';
import { type BucketFile, damaged, type RangeReader } from '../files.js';
import type { Slice, SliceInfo } from '../reader.js';

/** How one layout frames its slices. Each slice has its own size and checksums, and needs nothing outside itself. */
export interface JournalFormat {
  readonly file: BucketFile;
  /** The bytes with which every slice starts. */
  readonly opening: Buffer;
  readonly headerBytes: number;
  /** The size of the slice that has this header, or undefined if the bytes start none. Not yet verified. */
  sizeOf(header: Buffer): number | undefined;
  /** Undefined if the bytes are not exactly one intact slice. */
  verified(bytes: Buffer): Slice | undefined;
}

const READ_AHEAD_BYTES = 1024 * 1024;

/** Gives each slice or its error. Adjacent slices are fetched in one read, and the reads run concurrently. */
export async function readSlices(
  format: JournalFormat,
  reader: RangeReader,
  wanted: readonly SliceInfo[],
): Promise<(Slice | LogidxError)[]> {
  const groups: SliceInfo[][] = [];
  wanted.forEach((info, i) => {
    if (i > 0 && info.offset === wanted[i - 1].offset + wanted[i - 1].bytes) groups[groups.length - 1].push(info);
    else groups.push([info]);
  });
  const read = async (group: SliceInfo[]): Promise<(Slice | LogidxError)[]> => {
    const start = group[0].offset;
    const length = group.reduce((sum, { bytes }) => sum + bytes, 0);
    const slicesIn = (all: Buffer): (Slice | undefined)[] =>
      group.map(({ offset, bytes }) => format.verified(all.subarray(offset - start, offset - start + bytes)));
    try {
      const slices = slicesIn(await reader.read(format.file, start, length));
      const again = slices.includes(undefined) && (await reader.reread?.(format.file, start, length));
      const others = again ? slicesIn(again) : [];
      return slices.map((slice, i) => slice ?? others[i] ?? cutOrDamaged(reader, format.file, group[i].offset));
    } catch (error) {
      if (!isUnreadable(error)) throw error;
      return group.map(() => error);
    }
  };
  return (await Promise.all(groups.map(read))).flat();
}

/** Every slice in the first `journalBytes`, in order, found without the tsidx. */
export async function* readJournal(
  format: JournalFormat,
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
        window = (await reader[how]?.(format.file, offset, length)) ?? window;
      };
      if (how === 'reread') window = Buffer.alloc(0);
      await ensure(format.headerBytes);
      bytes = format.sizeOf(window) ?? 0;
      await ensure(bytes);
      return format.verified(window.subarray(0, bytes));
    };
    const slice = (await next('read')) ?? (await next('reread'));
    if (!slice) throw cutOrDamaged(reader, format.file, offset);
    yield { slice, info: { offset, bytes, firstEvent, events: slice.count, ...boundsOf(slice, 0, slice.count) } };
    window = window.subarray(bytes);
    offset += bytes;
    firstEvent += slice.count;
  }
}

/** After damage, the search goes on from the next header whose checksum holds. */
export function* intactSlicesIn(format: JournalFormat, journal: Buffer): Generator<{ slice: Slice; end: number }> {
  for (let at = journal.indexOf(format.opening); at >= 0; ) {
    const end = at + (format.sizeOf(journal.subarray(at)) ?? 0);
    const slice = format.verified(journal.subarray(at, end));
    if (slice) yield { slice, end };
    at = journal.indexOf(format.opening, slice ? end : at + 1);
  }
}

export function cutOrDamaged(reader: RangeReader, file: BucketFile, offset: number): LogidxError {
  return damaged(reader, file, `is damaged or cut short at byte ${offset}`);
}
