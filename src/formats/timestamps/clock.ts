/**
 * Gives each record of a source its time, filling in what its timestamp leaves out from the records before it.
 *
 * Most records have the source's *usual* timestamp. The *others* are from another program or format. They take what
 * they leave out from the usual ones, but never the reverse, so a stray line cannot move the rest.
 *
 * Invariant: reading a record twice changes nothing, since a resumed source reads its last event again.
 */

import { NO_TIMESTAMP } from '../../event/events.js';
import { MICROS_PER_SECOND, SECONDS_PER_DAY } from '../../time/calendar.js';
import { otherReadings } from '../../time/shapes.js';
import { TimeFormat } from '../../time/time-format.js';
import { ABSENT, NO_OFFSET, Timestamp } from '../../time/timestamp.js';
import { type Zone, zoneNamed } from '../../time/zone.js';
import type { ParserContext } from '../source.js';
import { AnyShape, afterPadding, isNamed, Locator } from './anchor.js';
import { initialOf, isMentionedAt, standingAt } from './header.js';
import { agreementOf, type InnerTime, zoneOffsetNear } from './inner-time.js';
import { findOwnTimestamp, type OwnTimestamp } from './own-timestamp.js';
import type { Anchor, TimestampPlace } from './place.js';
import { ZoneReading } from './stated-zone.js';
import * as years from './years.js';

export interface Timing {
  /** Where the usual timestamps are. Absent if the source has none. */
  place?: TimestampPlace;
  /** Where the date is, if it stands apart from the time of day. */
  readonly datePlace?: TimestampPlace;
  /** The `initialOf` each usual line. Absent if their timestamps stand in prose, and so cannot be told from mentions. */
  leads?: number[];
  /** The last usual time. Before any is read, it is the first. */
  last?: number;
  /** The time of the last record that had one, if that was not a usual one. */
  lastOther?: number;
  /** Whether the user gave the first year, in which case the file's age is ignored. */
  readonly isYearGiven?: boolean;
  /** Present if dates name no year and are in order, so that years are counted across gaps. */
  run?: years.Run;
  /** Whether the format defines its times as UTC. */
  readonly isUtc?: boolean;
  /** The zone that follows the first timestamp in full, as Europe/Berlin, or that is in the name of its key. */
  readonly zone?: string;
  /** The field that holds each record's zone. */
  readonly zoneAnchor?: Anchor;
  /** Where each record repeats its time with a zone. */
  readonly zonedPlace?: TimestampPlace;
  /** The seconds ahead of UTC that a message last showed its header to be, if the assumed zone has another offset. */
  offset?: number;
  /** Whether that offset holds for the lines around it. A zone that the user gave outranks it. */
  sharesOffset?: boolean;
}

/** A time of day that is less than this much earlier than the one before is on the same day. */
const SAME_DAY_SECONDS = 2 * 3600;
/** Another program's time of day may be further out of step. */
const OTHER_SAME_DAY_SECONDS = 8 * 3600;

const NO_HOUR: number = -1;

const scratch = new Timestamp();

export class Clock {
  /** The time of the record last read, and its timestamp's minutes ahead of UTC. */
  time = 0;
  zone = NO_TIMESTAMP;
  readonly timestamp = new Timestamp();
  private readonly spare = new Timestamp();
  private localZone: Zone;
  private locator: Locator | undefined = undefined;
  private dateLocator: Locator | undefined = undefined;
  private zonedLocator: Locator | undefined = undefined;
  private zoneLocator: Locator | undefined = undefined;
  private readonly zoneReading: ZoneReading;
  private readonly anyShape = new AnyShape();
  private anyShapeLocator: Locator | undefined = undefined;
  private otherOrders: { readonly reading: string; readonly locator: Locator }[] = [];
  private lastYear = 0;
  /** Copies of parts of `timing`. Timings have many object shapes, so V8 would be slow to read one for every line. */
  private last = Number.NaN;
  private lastOther = Number.NaN;
  private offset: number | undefined;
  private anchorKind: Anchor['kind'] | undefined = undefined;
  private leads: readonly number[] | undefined = undefined;
  private readonly run: years.Run | undefined;
  /** The hour of the last usual timestamp, if others in it need only be added to its start, which is in seconds. */
  private readonly hour = { id: NO_HOUR, start: Number.NaN, zone: 0 };

  constructor(
    readonly timing: Timing,
    private readonly context: ParserContext,
  ) {
    this.last = timing.last ?? Number.NaN;
    this.lastOther = timing.lastOther ?? Number.NaN;
    if (timing.isYearGiven) timing.run ??= { length: 1 };
    this.run = timing.run;
    this.offset = timing.offset;
    this.localZone = context.zone;
    this.zoneReading = new ZoneReading(context.zone);
    this.adopt(timing);
  }

  /** Takes the places and the zone of another timing, as when a table's header changes. It keeps the last time. */
  adopt({ place, datePlace, leads, zone, zoneAnchor, zonedPlace }: Timing): void {
    const timing = Object.assign(this.timing, { place, datePlace, leads, zone, zoneAnchor, zonedPlace });
    this.localZone = timing.isUtc || zone ? zoneNamed(zone ?? 'UTC') : this.context.zone;
    this.leads = leads;
    this.hour.id = NO_HOUR;
    this.locator = this.anyShapeLocator = undefined;
    this.otherOrders = [];
    if (place) this.lock(place);
    this.dateLocator = timing.datePlace && locatorOf(timing.datePlace);
    this.zonedLocator = timing.zonedPlace && locatorOf(timing.zonedPlace);
    this.zoneLocator = timing.zoneAnchor && new Locator(timing.zoneAnchor, this.zoneReading);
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
    this.timing.lastOther = Number.isNaN(this.lastOther) ? undefined : this.lastOther;
  }

  lock(place: TimestampPlace): void {
    const { anchor } = place;
    this.timing.place = place;
    this.locator = locatorOf(place);
    this.anchorKind = anchor.kind;
    this.hour.id = NO_HOUR;
    this.anyShapeLocator = isNamed(anchor) ? new Locator(anchor, this.anyShape) : undefined;
    this.otherOrders = otherReadings(place.reading).map((format) => ({
      reading: format.text,
      locator: new Locator(anchor, format),
    }));
  }

  /** Whether the record has a timestamp. If not, it has the time of the one before, or else the file's. */
  read(bytes: Buffer, from: number, end: number): boolean {
    const start = afterPadding(bytes, from);
    if (this.isAt(this.locator, this.timestamp, bytes, start, end) || this.changeOrder(bytes, start, end)) {
      this.resolveUsual(bytes, start, end);
      return true;
    }
    const other = this.findOther(this.timestamp, bytes, start, end);
    if (other) {
      this.resolveOther(other);
      return true;
    }
    this.time = Number.isNaN(this.lastOther) ? (this.hasLast ? this.last : this.context.modified) : this.lastOther;
    this.zone = NO_TIMESTAMP;
    return false;
  }

  /**
   * Completes the time that was just read by the one in the line's message. With `isUsual`, nearly every line has such a
   * time, so the lines stay in order if it is used whole.
   */
  takeInner(inner: InnerTime, isUsual: boolean): void {
    const { timestamp, timing, localZone } = this;
    if (timestamp.isComplete) return;
    const agreement = agreementOf(timestamp, inner);
    const wall = timestamp.wallSeconds(agreement?.year ?? timestamp.year);
    const offset = agreement?.offset;
    const offsetBefore = this.offset;
    if (offset !== undefined && timing.sharesOffset)
      this.offset = timing.offset = localZone.toEpoch(wall) === wall - offset ? undefined : offset;
    if (this.offset !== offsetBefore) this.hour.id = NO_HOUR;
    const isBetter = inner.seconds !== undefined || (agreement ? wall === inner.wall : timestamp.year === ABSENT);
    if (isUsual && isBetter) {
      const seconds = inner.seconds ?? localZone.toEpoch(inner.wall);
      this.time = seconds * MICROS_PER_SECOND + inner.micros;
      this.zone = (offset ?? inner.wall - seconds) / 60;
    } else if (agreement) {
      this.setTime(wall, localZone, Number.NEGATIVE_INFINITY, offset ?? this.offset);
    }
    this.lastOther = this.time;
  }

  private isAt(locator: Locator | undefined, timestamp: Timestamp, bytes: Buffer, start: number, end: number): boolean {
    if (!locator?.locate(timestamp, bytes, start, end)) return false;
    const { leads } = this;
    if (!leads || timestamp.start === start) return true;
    // A line of text among JSON records may quote one.
    if (this.anchorKind === 'json') return bytes[start] === 0x7b || !findOwnTimestamp(scratch, bytes, start, end);
    const isAfterKey = this.anchorKind === 'after';
    if (isAfterKey || leads.includes(initialOf(bytes[start])))
      return !isMentionedAt(bytes, start, timestamp.start, isAfterKey);
    return standingAt(bytes, start, timestamp.start, timestamp.at, end) !== 'mentioned';
  }

  private changeOrder(bytes: Buffer, start: number, end: number): boolean {
    if (this.otherOrders.length === 0 || bytes[start] <= 0x20) return false;
    const other = this.otherOrders.find(({ locator }) => this.isAt(locator, this.timestamp, bytes, start, end));
    if (!other || !this.timing.place) return false;
    this.context.notify(
      'The order of day and month changes within this source, so some of its dates may be wrong. Set it with --time-format.',
    );
    this.lock({ ...this.timing.place, reading: other.reading });
    return true;
  }

  private findOther(timestamp: Timestamp, bytes: Buffer, start: number, end: number): OwnTimestamp | undefined {
    const { anchorKind } = this;
    const anchor = this.anyShapeLocator && this.timing.place?.anchor;
    // The usual key or column may hold another shape. An access log's bracket is no such key.
    const isKeyed = anchor && (anchor.kind !== 'after' || anchor.text.length > 1);
    if (isKeyed && this.isAt(this.anyShapeLocator, timestamp, bytes, start, end)) {
      const { match } = this.anyShape;
      if (match && !this.dateLocator) return { match, anchor, isSure: true, zone: this.zoneOf(bytes, start, end) };
    }
    const found = findOwnTimestamp(timestamp, bytes, start, end, anchorKind === 'json' || anchorKind === 'path');
    // The other cells of a table's row hold other times.
    if (!found || (anchorKind === 'cell' && /[,;|\t]/.test(bytes.toString('latin1', start, found.match.start))))
      return undefined;
    if (found.isSure) return found;
    const reach = timestamp.epoch === ABSENT && timestamp.day === ABSENT ? SAME_DAY_SECONDS : years.NEAR_SECONDS;
    const zone = found.zone ?? this.context.zone;
    const seconds = timestamp.moment(this.otherWall(timestamp, zone), zone) / MICROS_PER_SECOND;
    return this.hasLast && Math.abs(seconds - this.latest) < reach ? found : undefined;
  }

  /** The latest time that has been read since the last usual one, in seconds. */
  private get latest(): number {
    const last = this.hasLast ? this.last : this.context.modified;
    return (Number.isNaN(this.lastOther) ? last : Math.max(this.lastOther, last)) / MICROS_PER_SECOND;
  }

  private zoneOf(bytes: Buffer, start: number, end: number): Zone {
    return (this.zoneLocator?.locate(scratch, bytes, start, end) && this.zoneReading.zone) || this.localZone;
  }

  private resolveUsual(bytes: Buffer, start: number, end: number): void {
    const { timestamp, hour, run } = this;
    if (timestamp.hourId === hour.id) {
      // The fast path, which nearly every line takes.
      this.time = (hour.start + timestamp.minute * 60 + timestamp.second) * MICROS_PER_SECOND + timestamp.micros;
      this.zone = hour.zone;
    } else {
      this.resolveAfresh(bytes, start, end);
    }
    if (run && run.length < years.LONG_RUN && this.time !== this.last) run.length++;
    this.last = this.time;
    this.lastOther = Number.NaN;
  }

  private resolveAfresh(bytes: Buffer, start: number, end: number): void {
    const { timestamp, spare } = this;
    this.hour.id = NO_HOUR;
    if (this.dateLocator?.locate(spare, bytes, start, end)) timestamp.takeDate(spare);
    if (timestamp.epoch !== ABSENT) {
      this.time = timestamp.moment(0, this.localZone);
      this.zone = 0;
    } else {
      const zone = this.zoneOf(bytes, start, end);
      const last = (this.hasLast ? this.last : this.context.modified) / MICROS_PER_SECOND;
      const { year, day } = timestamp;
      const wall =
        year !== ABSENT
          ? timestamp.wallSeconds(year)
          : day === ABSENT
            ? dayNear(timestamp, last, zone, SAME_DAY_SECONDS)
            : this.yearNear(last);
      this.setTime(wall, zone, this.hasLast ? last - years.DISORDER_SECONDS : Number.NEGATIVE_INFINITY, this.offset);
      if (this.zonedLocator?.locate(spare, bytes, start, end)) this.takeZoned(wall);
      this.rememberHour(wall);
    }
  }

  /** An hour's times can be counted from its start if they depend on nothing else in a record, and no clocks change. */
  private rememberHour(wall: number): void {
    const { hour } = this;
    const { hourId, day, minute, second, micros } = this.timestamp;
    if (hourId === 0 || day === ABSENT) return;
    if (this.dateLocator || this.zoneLocator || this.zonedLocator || !this.localZone.isSteadyAt(wall)) return;
    hour.id = hourId;
    hour.start = Math.round((this.time - micros) / MICROS_PER_SECOND) - minute * 60 - second;
    hour.zone = this.zone;
  }

  private setTime(wall: number, zone: Zone, notBefore: number, offset?: number): void {
    const { timestamp } = this;
    if (offset !== undefined && timestamp.offset === NO_OFFSET) {
      this.time = (wall - offset) * MICROS_PER_SECOND + timestamp.micros;
      this.zone = offset / 60;
      return;
    }
    this.time = timestamp.moment(wall, zone, notBefore);
    const seconds = (this.time - timestamp.micros) / MICROS_PER_SECOND;
    this.zone = timestamp.epoch === ABSENT ? Math.round((wall - seconds) / 60) : 0;
  }

  /** Takes the record's zoned time, if that shows its usual timestamp to be in another zone than was assumed. */
  private takeZoned(wall: number): void {
    const offset = offsetBetween(wall, this.spare);
    if (offset === undefined || offset === this.zone * 60) return;
    this.time = this.spare.moment(this.spare.wallSeconds(this.spare.year), this.localZone);
    this.zone = offset / 60;
  }

  private resolveOther({ match, anchor, zone: stated }: OwnTimestamp): void {
    const { timestamp, spare, timing } = this;
    const zone = stated ?? (timing.isUtc ? this.localZone : this.context.zone);
    let wall = this.otherWall(timestamp, zone);
    // Of the ways to read 03/04, the one that is nearest to the other lines is right.
    for (const format of match.shape.readings) {
      if (format === match.format || !format.read(spare, timestamp.bytes, match.start, timestamp.limit)) continue;
      const rival = this.otherWall(spare, zone);
      if (this.hasLast && Math.abs(rival - this.latest) < Math.abs(wall - this.latest)) wall = rival;
    }
    this.setTime(wall, zone, this.hasLast ? this.latest - years.DISORDER_SECONDS : Number.NEGATIVE_INFINITY);
    this.lastOther = this.time;
    if (this.hasPlace) return;
    // One place cannot describe a time whose date or zone is under another key.
    const isApart = anchor.kind !== 'column' && (stated !== undefined || !/%d|dd|epoch/.test(match.format.text));
    if (isApart) return;
    // The sample had no timestamps, so this one is taken for the usual kind.
    this.lock({ reading: match.format.text, anchor });
    this.leads = timing.leads = [];
    this.last = this.time;
    this.lastOther = Number.NaN;
  }

  private otherWall(timestamp: Timestamp, zone: Zone): number {
    if (timestamp.epoch !== ABSENT || timestamp.year !== ABSENT) return timestamp.wallSeconds(timestamp.year);
    const { latest } = this;
    if (timestamp.day === ABSENT) return dayNear(timestamp, latest, zone, OTHER_SAME_DAY_SECONDS);
    const byAge = years.yearByAge(timestamp, this.context.modified);
    if (!this.hasLast) return timestamp.wallSeconds(byAge);
    return timestamp.wallSeconds(
      years.yearNear(timestamp, latest) ?? Math.min(years.nearestYear(timestamp, latest), byAge),
    );
  }

  private yearNear(last: number): number {
    const likely = this.timestamp.wallSeconds(this.lastYear);
    return Math.abs(likely - last) < years.NEAR_SECONDS && this.hasLast ? likely : this.otherYearNear(last);
  }

  private otherYearNear(last: number): number {
    const { timestamp, run } = this;
    const latest = this.timing.isYearGiven
      ? Number.POSITIVE_INFINITY
      : years.yearByAge(timestamp, this.context.modified);
    const near = this.hasLast ? years.yearNear(timestamp, last) : undefined;
    this.lastYear = near ?? (run ? Math.min(years.yearAfterGap(timestamp, last, run), latest) : latest);
    return timestamp.wallSeconds(this.lastYear);
  }
}

export function locatorOf({ anchor, reading }: TimestampPlace): Locator {
  return new Locator(anchor, new TimeFormat(reading));
}

/** The offset, in seconds, of the zone in which `wall` is the moment that `zoned` gives, if there is such a zone. */
export function offsetBetween(wall: number, zoned: Timestamp): number | undefined {
  if (zoned.epoch === ABSENT && (zoned.offset === NO_OFFSET || zoned.ambiguousZone !== '')) return undefined;
  const difference = wall - (zoned.epoch === ABSENT ? zoned.wallSeconds(zoned.year) - zoned.offset : zoned.epoch);
  return zoneOffsetNear(difference);
}

/** A time of day alone is on the day of the one before, or on the next if it is more than `leeway` earlier. */
function dayNear(timestamp: Timestamp, last: number, zone: Zone, leeway: number): number {
  const lastWall = timestamp.offset === NO_OFFSET ? zone.toWall(last) : last + timestamp.offset;
  const ahead = (((timestamp.secondOfDay - lastWall) % SECONDS_PER_DAY) + SECONDS_PER_DAY) % SECONDS_PER_DAY;
  return Math.round(lastWall + ahead - (ahead > SECONDS_PER_DAY - leeway ? SECONDS_PER_DAY : 0));
}
