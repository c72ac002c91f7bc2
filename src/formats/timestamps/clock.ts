/** Gives each record of a source its time, filling in what its timestamp leaves out from the records before it. */

import { isSpace } from '../../base/bytes.js';
import { NO_TIMESTAMP } from '../../event/events.js';
import { MICROS_PER_DAY, MICROS_PER_SECOND, SECONDS_PER_DAY, wallClock } from '../../time/calendar.js';
import { nextWord, otherReadings, timestampAt } from '../../time/shapes.js';
import { TimeFormat } from '../../time/time-format.js';
import { ABSENT, NO_OFFSET, Timestamp } from '../../time/timestamp.js';
import { type Zone, zoneNamed } from '../../time/zone.js';
import type { ParserContext } from '../source.js';
import { Locator, type TimestampPlace, valueStarts } from './anchor.js';
import { jsonTimeKey } from './time-keys.js';

export interface Timing {
  /** Where the timestamps are. Absent if the source has none. */
  place?: TimestampPlace;
  /** Where the date is, if it stands apart from the time of day. */
  readonly datePlace?: TimestampPlace;
  /** The time of the last record that had one. Before any is read, it is the first record's time. */
  last?: number;
  /** Whether the user gave the first year, in which case the file's age is ignored. */
  readonly isYearGiven?: boolean;
  /** Whether the format defines its times as UTC. */
  readonly isUtc?: boolean;
  /** The zone that the first timestamp names in full, as Europe/Berlin. */
  readonly zone?: string;
}

/** Dates with no year that are this close in the calendar are taken to be this close in time too. */
const NEAR_SECONDS = 45 * SECONDS_PER_DAY;
/** Lines may be written a little out of order without the clocks having gone back. */
const DISORDER_SECONDS = 60;
/** A line starts with its timestamp if that is within this many bytes, after a bracket or a colour code. */
const LINE_START_BYTES = 12;

export class Clock {
  /** The time of the record last read, and its timestamp's minutes ahead of UTC. */
  time = 0;
  zone = NO_TIMESTAMP;
  readonly timestamp = new Timestamp();
  private readonly dateTimestamp = new Timestamp();
  private readonly localZone: Zone;
  private locator: Locator | undefined = undefined;
  private readonly dateLocator: Locator | undefined;
  private otherReadings: TimeFormat[] = [];
  private lastYear = 0;
  /** A copy of `timing.last`. Timings have many object shapes, so V8 would be slow to read one for every line. */
  private last = Number.NaN;

  constructor(
    readonly timing: Timing,
    private readonly context: ParserContext,
  ) {
    this.last = timing.last ?? Number.NaN;
    this.localZone = timing.isUtc || timing.zone ? zoneNamed(timing.zone ?? 'UTC') : context.zone;
    if (timing.place) this.lock(timing.place);
    this.dateLocator = timing.datePlace && locatorOf(timing.datePlace);
  }

  get hasPlace(): boolean {
    return this.locator !== undefined;
  }

  private get hasLast(): boolean {
    return !Number.isNaN(this.last);
  }

  /** Brings `timing` up to date. */
  save(): void {
    if (this.hasLast) this.timing.last = this.last;
  }

  lock(place: TimestampPlace): void {
    this.timing.place = place;
    this.locator = locatorOf(place);
    this.otherReadings = otherReadings(place.reading);
  }

  /** Whether the record has a timestamp. If not, it has the time of the one before, or else the file's. */
  read(bytes: Buffer, start: number, end: number): boolean {
    if (this.locator?.locate(this.timestamp, bytes, start, end)) {
      if (this.dateLocator?.locate(this.dateTimestamp, bytes, start, end)) this.takeDate();
    } else if (isSpace(bytes[start]) || !this.readUnexpected(bytes, start, end)) {
      this.time = this.hasLast ? this.last : this.context.modified;
      this.zone = NO_TIMESTAMP;
      return false;
    }
    this.resolve();
    return true;
  }

  /** Reads a record that is unlike the rest, because another program writes to the file or the format has changed. */
  private readUnexpected(bytes: Buffer, start: number, end: number): boolean {
    const { timestamp, timing } = this;
    const { place } = timing;
    const other =
      place &&
      this.otherReadings.find((format) => new Locator(place.anchor, format).locate(timestamp, bytes, start, end));
    if (place && other) {
      this.context.notify(
        'The order of day and month changes within this source, so some of its dates may be wrong. Set it with --time-format.',
      );
      this.lock({ ...place, reading: other.text });
      return true;
    }
    const found =
      bytes[start] === 0x7b ? jsonTimeKey(timestamp, { bytes, start, end }) : this.atLineStart(bytes, start, end);
    if (found && !place) this.lock(found);
    return found !== undefined;
  }

  private atLineStart(bytes: Buffer, start: number, end: number): TimestampPlace | undefined {
    const stop = Math.min(end, start + LINE_START_BYTES);
    const word = nextWord(bytes, start, start, stop);
    if (word === stop || bytes.subarray(start, word).includes(0x20)) return undefined;
    for (const [number, at] of valueStarts(bytes, word, end).entries()) {
      const match = timestampAt(this.timestamp, bytes, at, end, true);
      if (match) return { reading: match.format.text, anchor: { kind: 'column', number } };
    }
    return undefined;
  }

  private takeDate(): void {
    const { timestamp, dateTimestamp } = this;
    timestamp.year = dateTimestamp.year;
    timestamp.month = dateTimestamp.month;
    timestamp.day = dateTimestamp.day;
  }

  private resolve(): void {
    const { timestamp, localZone } = this;
    if (timestamp.epoch !== ABSENT) {
      this.time = timestamp.moment(0, localZone);
      this.zone = 0;
    } else {
      const last = (this.hasLast ? this.last : this.context.modified) / MICROS_PER_SECOND;
      const { year, day } = timestamp;
      const wall =
        year !== ABSENT ? timestamp.wallSeconds(year) : day === ABSENT ? this.dayNear(last) : this.yearNear(last);
      this.time = timestamp.moment(wall, localZone, this.hasLast ? last - DISORDER_SECONDS : Number.NEGATIVE_INFINITY);
      this.zone = Math.round((wall - (this.time - timestamp.micros) / MICROS_PER_SECOND) / 60);
    }
    this.last = this.time;
  }

  /** A time of day alone is on the day of the one before, or on the next if it is much earlier. */
  private dayNear(last: number): number {
    const lastWall = this.timestamp.offset === NO_OFFSET ? this.localZone.toWall(last) : last + this.timestamp.offset;
    const ahead = (((this.timestamp.secondOfDay - lastWall) % SECONDS_PER_DAY) + SECONDS_PER_DAY) % SECONDS_PER_DAY;
    return Math.round(lastWall + ahead - (ahead > SECONDS_PER_DAY - 2 * 3600 ? SECONDS_PER_DAY : 0));
  }

  private yearNear(last: number): number {
    const likely = this.timestamp.wallSeconds(this.lastYear);
    return Math.abs(likely - last) < NEAR_SECONDS && this.hasLast ? likely : this.otherYearNear(last);
  }

  private otherYearNear(last: number): number {
    const { timestamp, timing } = this;
    const near = this.hasLast ? yearNear(timestamp, last) : undefined;
    const afterLast = (): number => latestYearUpTo(timestamp, last + 365 * SECONDS_PER_DAY - NEAR_SECONDS);
    this.lastYear = near ?? (timing.isYearGiven ? afterLast() : yearByAge(timestamp, this.context.modified));
    return timestamp.wallSeconds(this.lastYear);
  }
}

export function locatorOf({ anchor, reading }: TimestampPlace): Locator {
  return new Locator(anchor, new TimeFormat(reading));
}

type Dated = Pick<Timestamp, 'wallSeconds'>;

/** The year that puts the date close to a known time, if one does. */
export function yearNear(date: Dated, seconds: number): number | undefined {
  const year = latestYearUpTo(date, seconds + NEAR_SECONDS);
  return date.wallSeconds(year) > seconds - NEAR_SECONDS ? year : undefined;
}

/** The latest year that does not put the date more than a day after the file was last written. */
export function yearByAge(date: Dated, modified: number): number {
  return latestYearUpTo(date, (modified + MICROS_PER_DAY) / MICROS_PER_SECOND);
}

function latestYearUpTo(date: Dated, seconds: number): number {
  const { year } = wallClock(seconds);
  return date.wallSeconds(year) > seconds ? year - 1 : year;
}
