/**
 * Counts each source's events, in all, by level and over time, for `logidx sources`.
 *
 * The lexicon gives how many events a source has in each slice. Levels need the text, so in a large store only some of
 * each source's slices are read, spread evenly through it.
 */

import { plural } from '../base/text.js';
import { type Bucket, isFrozen, isUnreadable, totalOf } from '../bucket/bucket.js';
import { type BucketReader, readSlice, type Slice } from '../bucket/reader.js';
import { type Bounds, mayHold } from '../event/bounds.js';
import { EventCursor, type EventFieldReader } from '../fields/event-fields.js';
import { LEVELS, type Level } from '../formats/level/names.js';
import type { QueryContext } from '../search/query-context.js';
import { isHidden } from '../store/catalog/hidden-events.js';
import { type StoredBucket, withBucket } from '../store/catalog/snapshot.js';
import { type Share, sharesOfAllSources } from '../store/read/source-events.js';

/** Reading this much text, or this many slices, takes about a second. */
const MAX_SLICES_READ = 2000;
const MAX_BYTES_READ = 128 * 1024 * 1024;
const MIN_SLICES_OF_SOURCE = 2;
const MIN_LEVELS_OF_SOURCE = 500;
const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;
const ACTIVITY_BINS = 16;

export interface ProfiledSource {
  readonly source: string;
  readonly id: string;
  readonly isPipe: boolean;
  readonly index: string;
  readonly events: number;
  readonly range: readonly [earliest: number, latest: number];
}

export interface Profile {
  /** Deleted events are not counted. If some may be in a bucket that was not read, this is the number ingested. */
  readonly events: number;
  readonly levels: Partial<Record<Level, number>>;
  /** Events in equal stretches of time, from the source's first to its last. */
  readonly activity: number[];
  /** Whether the levels and the activity come from a sample. */
  readonly isEstimate: boolean;
}

export async function profileSources(
  context: QueryContext,
  sources: readonly ProfiledSource[],
  isExact: boolean,
): Promise<Profile[]> {
  const { store } = context;
  const buckets = await store.buckets();
  const records = buckets.map(({ bucket }) => bucket);
  const slices = records.reduce((sum, { slices }) => sum + slices, 0);
  const readsAll = isExact || (slices <= MAX_SLICES_READ && totalOf(records, 'rawBytes') <= MAX_BYTES_READ);
  const affordable = Math.min(MAX_BYTES_READ / usualSliceBytes(records), MAX_SLICES_READ) / sources.length;
  const samples = Math.max(affordable, MIN_SLICES_OF_SOURCE);
  const counters = sources.map((source) =>
    readsAll ? new SourceCounter(source) : new SourceCounter(source, source.events / samples, affordable / samples),
  );
  const counterOf = counterFinder(counters);
  const readLevel = context.fields.field('_level');
  const skip = (stored: StoredBucket, warning: string): void => {
    context.warn(warning);
    for (const counter of counters) counter.skip(stored);
  };
  let unlisted = 0;

  for (const stored of buckets) {
    if (isFrozen(stored.bucket)) {
      skip(stored, 'The events of frozen buckets are left out of the levels and the activity.');
      continue;
    }
    await withBucket(store.files, stored, async (reader) => {
      const wanted = new Map<number, { share: Share; counters: Map<string, SourceCounter> }>();
      for (const [id, shares] of await sharesOfAllSources(reader)) {
        const counter = await counterOf(stored.index, id, () => nameOf(reader, id, shares[0]));
        for (const share of shares) {
          if (!counter) unlisted += share.count;
          // Only reading the slice shows which source its tombstoned events belong to.
          const mayHide = stored.tombstones.some((hidden) => mayHold(share.info, hidden));
          if (!counter?.wants(share, mayHide)) continue;
          const others = wanted.get(share.info.firstEvent)?.counters ?? new Map();
          wanted.set(share.info.firstEvent, { share, counters: others.set(id, counter) });
        }
      }
      for (const { share, counters: readers } of wanted.values())
        countSlice(stored, await readSlice(reader, share.info), readers, readLevel);
    }).catch((error) => {
      if (!isUnreadable(error)) throw error;
      skip(stored, `${error.message} Its events are left out of the levels and the activity.`);
    });
  }
  if (unlisted > 0) {
    const search = `logidx search '| metadata type=sources'`;
    context.warn(
      `The list leaves out ${plural(unlisted, 'event')} that a server, collect, import or attach brought. Try: ${search}`,
    );
  }
  return counters.map((counter) => counter.profile());
}

/** The mean size of the slice that a sample falls in. It depends on the layout, and large slices are hit more often. */
function usualSliceBytes(buckets: readonly Bucket[]): number {
  return buckets.reduce((sum, { rawBytes, slices }) => sum + rawBytes ** 2 / slices, 0) / totalOf(buckets, 'rawBytes');
}

type CounterFinder = (
  index: string,
  id: string,
  readName: () => Promise<string | undefined>,
) => Promise<SourceCounter | undefined>;

/** Each reading of a pipe has its own id, so pipes are matched by name, which takes reading a slice. */
function counterFinder(counters: readonly SourceCounter[]): CounterFinder {
  const byId = new Map(counters.map((counter) => [`${counter.source.index} ${counter.source.id}`, counter]));
  const pipes = counters.filter(({ source }) => source.isPipe);
  const byName = new Map(pipes.map((counter) => [`${counter.source.index} ${counter.source.source}`, counter]));
  return async (index, id, readName) =>
    byId.get(`${index} ${id}`) ?? (pipes.length > 0 ? byName.get(`${index} ${await readName()}`) : undefined);
}

async function nameOf(reader: BucketReader, id: string, { info }: Share): Promise<string | undefined> {
  return (await readSlice(reader, info)).streams.find(({ sourceId }) => sourceId === id)?.source;
}

function countSlice(
  stored: StoredBucket,
  slice: Slice,
  counters: ReadonlyMap<string, SourceCounter>,
  readLevel: EventFieldReader,
): void {
  const event = new EventCursor(slice, stored.index);
  event.expectMany();
  for (let i = 0; i < slice.count; i++) {
    const counter = counters.get(event.moveTo(i).stream.sourceId);
    if (counter && isHidden(stored, slice.writers[i], slice.sequences[i])) counter.hidden++;
    else if (counter?.takes(slice.times[i])) counter.addLevel(readLevel(event) as Level | undefined);
  }
}

class SourceCounter {
  hidden = 0;
  private readonly levels = new Map<Level, number>();
  private readonly activity: number[] = new Array(ACTIVITY_BINS).fill(0);
  private passed = 0;
  private seen = 0;
  private read = 0;
  private isEstimate = false;
  private isWhole = true;

  /** A slice is read for each `stride` events. If even that is too much text, only `share` of its levels are read. */
  constructor(
    readonly source: ProfiledSource,
    private readonly stride = 1,
    private readonly share = 1,
  ) {}

  skip({ index, bucket }: StoredBucket): void {
    const [earliest, latest] = this.source.range;
    if (index === this.source.index && bucket.earliest <= latest && bucket.latest >= earliest) this.isWhole = false;
  }

  /** Whether to read a slice. If not, its events are assumed to be spread evenly over its time range. */
  wants({ info, count }: Share, isNeeded: boolean): boolean {
    const before = Math.ceil(this.passed / this.stride);
    this.passed += count;
    if (isNeeded || Math.ceil(this.passed / this.stride) > before) return true;
    this.isEstimate = true;
    this.spread(info, count);
    return false;
  }

  /** Counts an event, and says whether to read its level. The golden ratio keeps the sample out of step with any cycle. */
  takes(micros: number): boolean {
    this.activity[this.binOf(micros)]++;
    const isTaken = this.seen < MIN_LEVELS_OF_SOURCE || (this.seen * GOLDEN_RATIO) % 1 < this.share;
    this.seen++;
    this.isEstimate ||= !isTaken;
    return isTaken;
  }

  addLevel(level: Level | undefined): void {
    this.read++;
    if (level) this.levels.set(level, (this.levels.get(level) ?? 0) + 1);
  }

  profile(): Profile {
    const { levels, isEstimate } = this;
    const counted = this.passed - this.hidden;
    const scale = isEstimate ? counted / this.read : 1;
    const countOf = (level: Level): number => Math.round(Number(levels.get(level)) * scale);
    const counts = LEVELS.filter((level) => levels.has(level)).map((level) => [level, countOf(level)]);
    return {
      events: this.isWhole ? counted : this.source.events,
      levels: Object.fromEntries(counts),
      activity: this.activity.map(Math.round),
      isEstimate,
    };
  }

  private spread({ earliest, latest }: Bounds, count: number): void {
    const [from, to] = [this.positionOf(earliest), this.positionOf(latest)];
    const [first, last] = [this.binOf(earliest), this.binOf(latest)];
    for (let bin = first; bin <= last; bin++)
      this.activity[bin] +=
        first === last ? count : (count * (Math.min(to, bin + 1) - Math.max(from, bin))) / (to - from);
  }

  private positionOf(micros: number): number {
    const [earliest, latest] = this.source.range;
    return Math.min(Math.max((micros - earliest) / (latest - earliest || 1), 0), 1) * ACTIVITY_BINS;
  }

  private binOf(micros: number): number {
    return Math.min(Math.floor(this.positionOf(micros)), ACTIVITY_BINS - 1);
  }
}
