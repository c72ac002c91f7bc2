/**
 * Finds the year of a date that names none.
 *
 * A date that is close to the one before it takes its year from it. A larger jump is a *gap*. In a log that is in
 * order, time goes forward across a gap, so a step back in the calendar is a new year.
 */

import { MICROS_PER_DAY, MICROS_PER_SECOND, SECONDS_PER_DAY, yearOf } from '../../time/calendar.js';
import type { Timestamp } from '../../time/timestamp.js';

type Dated = Pick<Timestamp, 'wallSeconds'>;

/** The run of lines since the last gap. Its length counts changes of time, so rereading a line does not add to it. */
export interface Run {
  length: number;
  /** The run that the log may return to, if this one is only a few stray lines. */
  before?: { readonly seconds: number; readonly length: number };
}

/** Dates with no year that are this close in the calendar are taken to be this close in time too. */
export const NEAR_SECONDS = 45 * SECONDS_PER_DAY;
/** Lines may be written a little out of order. */
export const DISORDER_SECONDS = 60;
/** A run's length is counted up to this. Stray lines are at most half as many as the run before them. */
export const LONG_RUN = 10;
/** Hardly any gap is this close to a whole year. */
const RETURN_SECONDS = 2 * SECONDS_PER_DAY;
/** A leap year, so that every day is valid. */
export const STAND_IN_YEAR = 2000;

/** The year that puts the date close to a known time, if one does. */
export function yearNear(date: Dated, seconds: number, reach = NEAR_SECONDS): number | undefined {
  const year = latestYearUpTo(date, seconds + reach);
  return date.wallSeconds(year) > seconds - reach ? year : undefined;
}

/** The latest year that does not put the date more than a day after the file was last written. */
export function yearByAge(date: Dated, modified: number): number {
  return latestYearUpTo(date, (modified + MICROS_PER_DAY) / MICROS_PER_SECOND);
}

export function nearestYear(date: Dated, seconds: number): number {
  return latestYearUpTo(date, seconds + 183 * SECONDS_PER_DAY);
}

/** The year of the first date after a gap. `run`, which ended at `last`, becomes the run that this date starts. */
export function yearAfterGap(date: Dated, last: number, run: Run): number {
  const { before, length } = run;
  const returned = yearOfReturn(date, run);
  if (returned !== undefined || !isStray(run)) run.before = { seconds: last, length };
  run.length = returned === undefined ? 0 : (before?.length ?? 0);
  return returned ?? latestYearUpTo(date, last) + 1;
}

/** The year of the first of a sample's dates, if they are in order. The last cannot be later than the file's age. */
export function firstYearInOrder(dates: readonly Dated[], modified: number): number | undefined {
  if (!isInOrder(dates)) return undefined;
  const run: Run = { length: 1 };
  const years = [STAND_IN_YEAR];
  let runStart = 0;
  for (let i = 1; i < dates.length; i++) {
    const last = dates[i - 1].wallSeconds(years[i - 1]);
    const near = yearNear(dates[i], last);
    // Runs that take turns are from clocks that disagree.
    if (near === undefined && !isStray(run) && yearOfReturn(dates[i], run) !== undefined) return undefined;
    if (near === undefined) runStart = i;
    years.push(near ?? yearAfterGap(dates[i], last, run));
    if (run.length < LONG_RUN && dates[i].wallSeconds(years[i]) !== last) run.length++;
  }
  // The last line or two are strays if the file was written when the run before them ended.
  const endsWithStray =
    isStray(run) &&
    dates.length - runStart <= 2 &&
    yearNear(dates[runStart - 1], modified / MICROS_PER_SECOND) !== undefined;
  const end = endsWithStray ? runStart - 1 : dates.length - 1;
  return yearByAge(dates[end], modified) - (years[end] - STAND_IN_YEAR);
}

/** The same for dates in no order: each that follows a gap is as late as the file's age allows. */
export function firstYearByAge(dates: readonly Dated[], modified: number): number {
  let year = yearByAge(dates[dates.length - 1], modified);
  for (let i = dates.length - 2; i >= 0; i--)
    year = yearNear(dates[i], dates[i + 1].wallSeconds(year)) ?? yearByAge(dates[i], modified);
  return year;
}

/** Whether time mostly goes forward. Gaps count only if there are no short steps, since a gap could go either way. */
function isInOrder(dates: readonly Dated[]): boolean {
  const steps = dates.slice(1).map((date, i) => {
    const last = dates[i].wallSeconds(STAND_IN_YEAR);
    return date.wallSeconds(nearestYear(date, last)) - last;
  });
  const short = steps.filter((step) => step !== 0 && Math.abs(step) < NEAR_SECONDS);
  const judged = short.length > 0 ? short : steps;
  const isBack = (step: number): boolean => step < 0;
  const isFarBack = (step: number): boolean => step < -DISORDER_SECONDS;
  return judged.filter(isBack).length * 2 <= judged.length && judged.filter(isFarBack).length * 4 <= judged.length;
}

function isStray({ before, length }: Run): boolean {
  return before !== undefined && length * 2 <= before.length;
}

function yearOfReturn(date: Dated, run: Run): number | undefined {
  return run.before && yearNear(date, run.before.seconds, isStray(run) ? NEAR_SECONDS : RETURN_SECONDS);
}

function latestYearUpTo(date: Dated, seconds: number): number {
  const year = yearOf(seconds);
  return date.wallSeconds(year) > seconds ? year - 1 : year;
}
