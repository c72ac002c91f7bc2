/** Numbers the events of one source in their original order, for finding an event's neighbours. */

import type { FileSystem } from '../../base/file-system.js';
import { readSlice, type Slice, type SliceInfo } from '../../bucket/reader.js';
import { isHidden } from '../catalog/hidden-events.js';
import { type StoredBucket, withBucket } from '../catalog/snapshot.js';
import { eventsOfSource, type FoundEvent, sharesOfSource } from './source-events.js';

/** Enough for a binary search, and for the slices around what it finds. */
const MAX_OPEN_SLICES = 32;
/** A slice of layout 2 can hold megabytes of text. */
const MAX_OPEN_BYTES = 8 * 1024 * 1024;

interface RunSlice {
  readonly stored: StoredBucket;
  readonly info: SliceInfo;
  /** The number, within the source, of the first event. */
  readonly first: number;
  /** The position of the first event. It is known once the slice has been read. */
  start?: Position;
}

interface OpenSlice {
  readonly slice: Slice;
  readonly events: readonly number[];
}

/** Several events can start on one line, as in a JSON array. */
export interface Position {
  readonly line: number;
  readonly sequence: number;
}

const compare = (a: Position, b: Position): number => a.line - b.line || a.sequence - b.sequence;

const positionOf = (slice: Slice, i: number): Position => ({ line: slice.lines[i], sequence: slice.sequences[i] });

export class SourceRun {
  private readonly parts: RunSlice[] = [];
  private readonly opened = new Map<RunSlice, OpenSlice>();
  private length = 0;

  private constructor(
    private readonly files: FileSystem,
    private readonly sourceId: string,
  ) {}

  static async open(files: FileSystem, buckets: readonly StoredBucket[], sourceId: string): Promise<SourceRun> {
    const run = new SourceRun(files, sourceId);
    const holders = [];
    for (const stored of buckets) {
      const shares = await withBucket(files, stored, (reader) => sharesOfSource(reader, sourceId));
      if (shares.length > 0)
        holders.push({ stored, shares, start: await run.startOf({ stored, info: shares[0].info, first: 0 }) });
    }
    for (const { stored, shares } of holders.sort((a, b) => compare(a.start, b.start))) {
      for (const { info, count } of shares) {
        run.parts.push({ stored, info, first: run.length });
        run.length += count;
      }
    }
    return run;
  }

  /** The number of the event at this position, if it is there. */
  async numberAt(position: Position): Promise<number | undefined> {
    const part = await this.lastPart(async (other) => compare(await this.startOf(other), position) <= 0);
    if (!part) return undefined;
    const { slice, events } = await this.read(part);
    const at = events.findIndex((i) => slice.lines[i] === position.line && slice.sequences[i] === position.sequence);
    return at < 0 ? undefined : part.first + at;
  }

  /** The number of the event `count` events further on (or back, if negative), stopping at the last one that way. */
  async numberBeyond(from: number, count: number): Promise<number> {
    const step = Math.sign(count);
    let reached = from;
    for (let number = from + step, left = count; left !== 0 && number >= 0 && number < this.length; number += step) {
      if (!(await this.eventAt(number))) continue;
      reached = number;
      left -= step;
    }
    return reached;
  }

  /** Undefined for a tombstoned event. */
  async eventAt(number: number): Promise<FoundEvent | undefined> {
    const part = (await this.lastPart(({ first }) => first <= number)) as RunSlice;
    const { slice, events } = await this.read(part);
    const i = events[number - part.first];
    const { stored } = part;
    return isHidden(stored, slice.writers[i], slice.sequences[i]) ? undefined : { stored, slice, i };
  }

  /** Frees the slices in memory. */
  rest(): void {
    this.opened.clear();
  }

  private async lastPart(isEarlyEnough: (part: RunSlice) => boolean | Promise<boolean>): Promise<RunSlice | undefined> {
    let low = 0;
    for (let high = this.parts.length; low < high; ) {
      const middle = (low + high) >> 1;
      const answer = isEarlyEnough(this.parts[middle]);
      if (typeof answer === 'boolean' ? answer : await answer) low = middle + 1;
      else high = middle;
    }
    return this.parts[low - 1];
  }

  private async startOf(part: RunSlice): Promise<Position> {
    if (!part.start) {
      const { slice, events } = await this.read(part);
      part.start = positionOf(slice, events[0]);
    }
    return part.start;
  }

  private async read(part: RunSlice): Promise<OpenSlice> {
    let open = this.opened.get(part);
    if (!open) {
      const slice = await withBucket(this.files, part.stored, (reader) => readSlice(reader, part.info));
      open = { slice, events: eventsOfSource(slice, this.sourceId) };
      const bytes = [...this.opened.values()].reduce((sum, other) => sum + other.slice.rawBytes, 0);
      if (this.opened.size >= MAX_OPEN_SLICES || bytes >= MAX_OPEN_BYTES) this.opened.clear();
      this.opened.set(part, open);
    }
    return open;
  }
}
