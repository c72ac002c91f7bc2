/** Time zones. Offsets come from `Intl`, which is far too slow to ask for each event, so they are cached. */

import { LogidxError } from '../base/errors.js';
import { dayNumber, SECONDS_PER_DAY } from './calendar.js';

const MAX_CACHED = 100_000;
/** Clocks change on a quarter of an hour. */
const CHANGE_STEP_SECONDS = 900;
const FIXED_OFFSET = /^(?:utc|gmt|z)?(?:([+-])(\d{1,2}):?([0-5]\d)?)?$/i;

export class Zone {
  private readonly offsets = new Map<number, number>();
  private steadyDay = Number.NaN;
  private steadyOffset = 0;

  /** `name` is what `zoneNamed` takes to make this zone again, in another thread for example. */
  constructor(
    readonly name: string | undefined,
    private readonly lookUp: (epochSeconds: number) => number,
  ) {}

  /** Seconds ahead of UTC at this moment. */
  offsetAt(epochSeconds: number): number {
    const dayStart = Math.floor(epochSeconds / SECONDS_PER_DAY) * SECONDS_PER_DAY;
    const offset = this.cached(dayStart);
    if (offset === this.cached(dayStart + SECONDS_PER_DAY)) return offset;
    return this.cached(Math.floor(epochSeconds / CHANGE_STEP_SECONDS) * CHANGE_STEP_SECONDS);
  }

  toWall(epochSeconds: number): number {
    return epochSeconds + this.offsetAt(epochSeconds);
  }

  /**
   * The moment at which clocks here show `wallSeconds`. For a repeated hour it gives the first one, unless that is
   * before `notBefore`. A time that the clocks skipped is read as if they had not yet changed.
   */
  toEpoch(wallSeconds: number, notBefore = Number.NEGATIVE_INFINITY): number {
    const day = Math.floor(wallSeconds / SECONDS_PER_DAY);
    if (day === this.steadyDay) return wallSeconds - this.steadyOffset;
    const before = this.cached((day - 1) * SECONDS_PER_DAY);
    const after = this.cached((day + 2) * SECONDS_PER_DAY);
    if (before === after) {
      this.steadyDay = day;
      this.steadyOffset = before;
      return wallSeconds - before;
    }
    const fitsBefore = this.offsetAt(wallSeconds - before) === before;
    const fitsAfter = this.offsetAt(wallSeconds - after) === after;
    return wallSeconds - (fitsAfter && (!fitsBefore || wallSeconds - before < notBefore) ? after : before);
  }

  /** Whether the clocks keep one offset on this day and the days beside it. */
  isSteadyAt(wallSeconds: number): boolean {
    this.toEpoch(wallSeconds);
    return Math.floor(wallSeconds / SECONDS_PER_DAY) === this.steadyDay;
  }

  /** The zone's name for people. */
  get label(): string {
    return this.name ?? new Intl.DateTimeFormat().resolvedOptions().timeZone ?? 'local time';
  }

  private cached(epochSeconds: number): number {
    let offset = this.offsets.get(epochSeconds);
    if (offset === undefined) {
      if (this.offsets.size >= MAX_CACHED) this.offsets.clear();
      offset = this.lookUp(epochSeconds);
      this.offsets.set(epochSeconds, offset);
    }
    return offset;
  }
}

/** Formats are cached, because making one takes as long as reading a small log. */
const formats = new Map<string, Intl.DateTimeFormat>();
const MAX_CACHED_FORMATS = 100;

/** An IANA name or an offset such as +05:30; with no name, the machine's zone. */
export function zoneNamed(name: string | undefined): Zone {
  if (name === undefined || name === 'local') {
    return new Zone(undefined, (seconds) => 0 - Math.round(new Date(seconds * 1000).getTimezoneOffset() * 60));
  }
  const fixed = name === '' ? null : FIXED_OFFSET.exec(name);
  if (fixed && Number(fixed[2] ?? 0) <= 14) {
    const size = Number(fixed[2] ?? 0) * 3600 + Number(fixed[3] ?? 0) * 60;
    return new Zone(name, () => (fixed[1] === '-' ? -size : size));
  }
  const format = formats.get(name) ?? intlFormat(name);
  if (formats.size < MAX_CACHED_FORMATS) formats.set(name, format);
  return new Zone(name, (seconds) => {
    const [month, day, year, hour, minute, second] = (format.format(seconds * 1000).match(/\d+/g) ?? []).map(Number);
    return dayNumber(year, month, day) * SECONDS_PER_DAY + hour * 3600 + minute * 60 + second - seconds;
  });
}

/** A name for the machine's zone that means the same elsewhere. One that has none, as under TZ=EST5, gives its offset. */
export function machineZoneName(): string {
  const { timeZone } = new Intl.DateTimeFormat().resolvedOptions();
  if (timeZone && timeZone !== 'Etc/Unknown') return timeZone;
  const minutes = -new Date().getTimezoneOffset();
  const digits = [Math.floor(Math.abs(minutes) / 60), Math.abs(minutes) % 60].map((n) => String(n).padStart(2, '0'));
  return minutes === 0 ? 'UTC' : `${minutes < 0 ? '-' : '+'}${digits.join(':')}`;
}

function intlFormat(timeZone: string): Intl.DateTimeFormat {
  const date = { year: 'numeric', month: 'numeric', day: 'numeric' } as const;
  const clock = { hour: 'numeric', minute: 'numeric', second: 'numeric' } as const;
  try {
    return new Intl.DateTimeFormat('en-US', { timeZone, hourCycle: 'h23', ...date, ...clock });
  } catch (cause) {
    throw new LogidxError('BAD_OPTION', {
      message: `"${timeZone}" is not a time zone.`,
      remedy: 'Give a name such as UTC or Europe/Berlin, or an offset such as +05:30.',
      cause,
    });
  }
}
