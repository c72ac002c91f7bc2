/**
 * The parts of a joined bucket. Its text does not fit in memory, so whatever encodes it again takes a *piece* at a time.
 * A piece is one of its parts, which gives back the order that the sources' lines had among the buckets before the join.
 */

import type { Bucket } from './bucket.js';
import type { Slice, SliceInfo } from './reader.js';

/** A piece ends at these sizes if the parts are not known. They leave room for a bucket that was never joined. */
const MAX_PIECE_BYTES = 40 * 1024 * 1024;
const MAX_PIECE_EVENTS = 500_000;

/** The `arrived` of the part that has a bucket's event of this number. */
export function arrivalOf({ parts = [], arrived, isAttached }: Bucket, event: number): number | undefined {
  // Attaching a bucket, or rebuilding its catalog, gives it a new number, and the parts' then count other commits.
  if (isAttached || Math.max(...parts.map((part) => part[1])) !== arrived) return arrived;
  return parts[endsOf(parts).findIndex((end) => end > event)]?.[1] ?? arrived;
}

/** The number of the event after each part's last. */
function endsOf(parts: Bucket['parts'] = []): number[] {
  const ends: number[] = [];
  for (const [events] of parts) ends.push((ends.at(-1) ?? 0) + events);
  return ends;
}

/** Whether a slice has any event that was added after a commit. */
export function arrivedAfter(bucket: Bucket, { firstEvent }: SliceInfo, commit: number): boolean {
  return (arrivalOf(bucket, firstEvent) ?? Number.POSITIVE_INFINITY) > commit;
}

/** The text and events to make room for, so that one allocation serves every piece of a bucket. */
export function roomForPiece({ rawBytes, events }: Bucket): Pick<Bucket, 'rawBytes' | 'events'> {
  return { rawBytes: Math.min(rawBytes, MAX_PIECE_BYTES * 1.25), events: Math.min(events, MAX_PIECE_EVENTS * 1.25) };
}

/** Says where the pieces of one journal end. It must be given every slice, in order. */
export class PieceCutter {
  /** The number of the present piece's first event. */
  firstEvent = 0;
  private events = 0;
  private bytes = 0;
  private readonly partEnds: readonly number[];

  constructor(parts: Bucket['parts']) {
    this.partEnds = endsOf(parts);
  }

  /** Whether this slice starts a piece other than the first. */
  cutsBefore({ count, rawBytes }: Slice): boolean {
    const next = this.firstEvent + this.events;
    const isFull = this.bytes >= MAX_PIECE_BYTES || this.events >= MAX_PIECE_EVENTS;
    const isCut = this.partEnds.length > 0 ? this.partEnds.includes(next) : isFull;
    if (isCut) [this.firstEvent, this.events, this.bytes] = [next, 0, 0];
    this.events += count;
    this.bytes += rawBytes;
    return isCut;
  }
}
