/** The words of a search clause that set its time range: `earliest` and `latest`, and Splunk's older ones. */

import { LogidxError } from '../base/errors.js';
import { addTime, type TimeUnit, timeUnit } from '../time/relative-time.js';
import { strptime } from '../time/strptime.js';
import type { Zone } from '../time/zone.js';
import { type Clause, EVERYTHING, type TimeTest } from './clause.js';
import type { QueryCursor } from './cursor.js';

export interface TimeContext {
  /** Microseconds. */
  readonly now: number;
  readonly zone: Zone;
  /** Returns microseconds, or undefined if the text is not a time. */
  parseTime(text: string): number | undefined;
}

type Bound = TimeTest['bound'];

export const TIME_EXAMPLES =
  'Write a time such as -1h, -1d@d, now, newest-1h, 2026-03-14T09:00:00Z or 03/14/2026:09:00:00.';

const CURRENT = /^(_index_)?(earliest|latest)$/;
const OLD =
  /^(?:(?:start|end)timeu?|timeformat|(?:start|end)?(minutes|hours|days|months)ago|searchtimespan(minutes|hours|days|months))$/;

export const isTimeModifier = (name: string): boolean => CURRENT.test(name);

/** Logs have fields such as `starttime` too. A clause tests one of those if its name is in quotes. */
export const isOldTimeModifier = (name: string): boolean => OLD.test(name);

/** Reads the modifiers of one clause, from left to right, since `timeformat` and the spans depend on their order. */
export class TimeModifiers {
  private format: { readonly text: string; read(text: string): number | undefined } | undefined;
  private last: TimeTest | undefined;
  /** The offsets of a time that was read with no format, and of a format that no time has used. */
  private unformattedAt: number | undefined;
  private unusedFormatAt: number | undefined;
  /** The offset of a span that had no start or end before it, and so counted back from the present. */
  private looseSpanAt: number | undefined;

  constructor(
    private readonly cursor: QueryCursor,
    private readonly context: TimeContext,
  ) {}

  /** `at` is the offset of the value. */
  read(name: string, text: string, at: number): Clause {
    const [, ofIndex, bound] = CURRENT.exec(name) ?? [];
    if (bound) {
      const micros = this.formatted(text) ?? this.context.parseTime(text) ?? this.refuse(name, text, at, TIME_EXAMPLES);
      return ofIndex
        ? { kind: 'time', field: '_indextime', bound: bound as Bound, micros }
        : this.set(bound as Bound, micros);
    }
    if (name === 'timeformat') return this.setFormat(text, at);
    const [, agoUnit, spanUnit] = OLD.exec(name) as RegExpExecArray;
    if (spanUnit) return this.span(name, text, at, spanUnit);
    const micros = agoUnit ? this.moved(this.context.now, -1, name, text, at, agoUnit) : this.absolute(name, text, at);
    return this.set(name.startsWith('end') ? 'latest' : 'earliest', micros);
  }

  /** Refuses a format that came too late, since the day and the month may then have been swapped. */
  end(): void {
    if (this.unusedFormatAt === undefined || this.unformattedAt === undefined) return;
    this.cursor.fail('timeformat applies only to the times after it.', 'Put it first.', this.unusedFormatAt);
  }

  private absolute(name: string, text: string, at: number): number {
    const { context, format } = this;
    if (name.endsWith('u')) {
      const micros = /^\d+(?:\.\d+)?$/.test(text) ? context.parseTime(text) : undefined;
      return micros ?? this.refuse(name, text, at, 'Give seconds since 1970.');
    }
    if (format) return this.formatted(text) ?? this.refuse(name, text, at, `The timeformat is "${format.text}".`);
    this.unformattedAt = at;
    return (
      context.parseTime(text) ?? this.refuse(name, text, at, 'Write 03/14/2026:09:00:00, or put timeformat= first.')
    );
  }

  private formatted(text: string): number | undefined {
    this.unusedFormatAt = undefined;
    return this.format?.read(text);
  }

  private setFormat(text: string, at: number): Clause {
    const advice = 'Use strptime directives, as in "%d/%m/%Y %H:%M".';
    if (!text.includes('%')) this.refuse('timeformat', text, at, advice);
    try {
      this.format = { text, read: strptime(text, this.context.now, this.context.zone, false) };
    } catch (error) {
      if (!(error instanceof LogidxError)) throw error;
      this.cursor.fail(error.message, advice, at);
    }
    this.unusedFormatAt = at;
    return EVERYTHING;
  }

  /** A span gives the other end of the range, from the nearest start or end on its left. */
  private span(name: string, text: string, at: number, unit: string): Clause {
    const { last } = this;
    if (last?.bound === 'earliest') return this.set('latest', this.moved(last.micros, 1, name, text, at, unit));
    const start = this.set('earliest', this.moved(last?.micros ?? this.context.now, -1, name, text, at, unit));
    if (!last) this.looseSpanAt = at;
    return start;
  }

  private moved(from: number, sign: number, name: string, text: string, at: number, unit: string): number {
    const count = /^\d{1,9}$/.test(text) ? Number(text) : undefined;
    const micros =
      count === undefined ? Number.NaN : addTime(from, sign * count, timeUnit(unit) as TimeUnit, this.context.zone);
    return Math.abs(micros) <= Number.MAX_SAFE_INTEGER
      ? micros
      : this.refuse(name, text, at, `Give a whole number of ${unit}.`);
  }

  private set(bound: Bound, micros: number): TimeTest {
    if (this.looseSpanAt !== undefined)
      this.cursor.fail('A span counts from the start or end before it.', 'Put it after that time.', this.looseSpanAt);
    this.last = { kind: 'time', field: '_time', bound, micros };
    return this.last;
  }

  private refuse(name: string, text: string, at: number, remedy: string): never {
    if (isTimeModifier(name)) this.cursor.fail(`"${text}" is not a time that ${name} can take.`, remedy, at);
    const asField = `To test a field of that name, put the name in quotes: "${name}"=...`;
    return this.cursor.fail(`The time modifier ${name} cannot take "${text}".`, `${remedy} ${asField}`, at);
  }
}
