/** Works out, from a sample, how to read a source's times, and says what it had to guess. */

import { dayNumber, isoTime, MICROS_PER_DAY, MICROS_PER_SECOND, SECONDS_PER_DAY } from '../../time/calendar.js';
import { isInCroatian } from '../../time/months.js';
import { TimeFormat } from '../../time/time-format.js';
import { ABSENT, NO_OFFSET, Timestamp } from '../../time/timestamp.js';
import { type Zone, zoneNamed } from '../../time/zone.js';
import type { ByteRange, RecordShape } from '../source.js';
import { type Candidate, newCandidate, rankCandidates } from './candidates.js';
import { locatorOf, type Timing } from './clock.js';
import { findStatedZone, nameOf, type TimedRecord } from './detect-zone.js';
import { initialOf, isMentionedAt } from './header.js';
import { findOwnTimestamp } from './own-timestamp.js';
import type { Anchor, TimestampPlace } from './place.js';
import { anchorOfField, candidateOfField } from './time-field.js';
import { firstYearByAge, firstYearInOrder, nearestYear, yearByAge } from './years.js';

export interface TimingInput {
  readonly name: string;
  readonly layout: RecordShape;
  /** In order: the source's first records, then some from all through it. */
  readonly records: readonly ByteRange[];
  /** When the source was last written, in microseconds. */
  readonly modified: number;
  /** The zone that the user named, if any. `zone` is that one, or else the machine's. */
  readonly tz?: string;
  readonly zone: Zone;
  readonly year?: number;
  readonly timeFormat?: string;
  readonly timeField?: string;
  /** The source's first lines, among which is any header of a table. */
  readonly top?: readonly ByteRange[];
  /** The parts of the timing that the format defines. */
  readonly known?: Partial<Timing>;
}

export interface DetectedTiming {
  readonly timing: Timing;
  readonly guesses: string[];
  /** Whether more of the source might decide the order of day and month. */
  readonly isOrderGuessed: boolean;
}

type Timed = Omit<TimedRecord, 'wall'>;

interface Places {
  readonly place: TimestampPlace;
  readonly datePlace?: TimestampPlace;
  /** What to say if the order of day and month was guessed. */
  readonly guess?: string;
}

/** This many records are enough to find where the zone is stated, and whether timestamps stand in headers. */
const RECORDS_TO_JUDGE = 32;

const NOT_CROATIAN =
  'The months "lip", "srp" and "lis" were read as Polish or Czech. If they are Croatian, give --time-format with %{hr} for the month.';

export function detectTiming(input: TimingInput): DetectedTiming {
  const { records, known, layout } = input;
  const guesses: string[] = [];
  const given = givenPlaces(input, guesses);
  const places = given ?? (known?.place ? { place: known.place } : detectedPlaces(input));
  if (!places) {
    guesses.push("No timestamps were found, so events have the file's modification time, or a pipe's time of reading.");
    return { timing: { ...known }, guesses, isOrderGuessed: false };
  }
  const { place, datePlace, guess } = places;
  if (guess) guesses.push(guess);

  const isYearGiven = input.year !== undefined || undefined;
  const leads = leadsOf(place, input);
  const skipsMentions = leads !== undefined;
  const timed = timedRecords(places, records, skipsMentions, RECORDS_TO_JUDGE);
  const timing: Timing = { ...known, place, datePlace, isYearGiven, leads };
  const isOrderGuessed = guess !== undefined;
  if (timed.length === 0) return { timing, guesses, isOrderGuessed };

  const first = timed[0].timestamp;
  let wall = first.wallSeconds(first.year);
  if (first.year === ABSENT && first.epoch === ABSENT) {
    const all = timedRecords(places, records, skipsMentions).map(({ timestamp }) => timestamp);
    wall = first.day === ABSENT ? firstOfClocks(all, input, guesses) : firstOfDates(all, timing, input, guesses);
  }
  const lacksZone = first.epoch === ABSENT && first.offset === NO_OFFSET;
  // A user who names both the field and its zone has said all that there is to say.
  const isZoneGiven = given !== undefined && input.timeField !== undefined && input.tz !== undefined;
  const stated =
    lacksZone && !isZoneGiven
      ? findStatedZone(
          datePlace ? [place, datePlace] : [place],
          withWalls(timed, wall),
          layout,
          input.top ?? [],
          input.zone,
        )
      : undefined;
  Object.assign(timing, stated);
  timing.last = first.moment(wall, stated?.zone ? zoneNamed(stated.zone) : input.zone);
  const isShown = timing.offset !== undefined;
  timing.sharesOffset = (isShown && lacksZone && input.tz === undefined) || undefined;
  if (!timing.sharesOffset || input.zone.toEpoch(wall) === wall - (timing.offset ?? 0)) timing.offset = undefined;

  if (lacksZone && !timing.isUtc && !stated && !isShown && input.tz === undefined)
    guesses.push(`Times name no zone, and were read as ${input.zone.label}. Change that with --tz.`);
  if (stated?.zoneAnchor)
    guesses.push(
      `Times were read in the zone that "${nameOf(stated.zoneAnchor, layout)}" gives. To use another, give both --time-field and --tz.`,
    );
  if (first.ambiguousZone)
    guesses.push(
      `${first.ambiguousZone} names several zones. It was read as the local one if that fits, else as the commonest. Change that with --tz.`,
    );
  return { timing, guesses, isOrderGuessed };
}

/** The places that the user's field and format give, if any record fits them. */
function givenPlaces(input: TimingInput, guesses: string[]): Places | undefined {
  const { timeField, timeFormat: reading, records, layout } = input;
  const anchor =
    timeField !== undefined && reading !== undefined
      ? anchorOfField(timeField, new TimeFormat(reading), records, layout)
      : undefined;
  if (anchor && reading !== undefined) return { place: { reading, anchor } };

  const named = timeField === undefined ? undefined : candidateOfField(timeField, records, layout);
  if (timeField !== undefined && !named)
    guesses.push(
      `No record has a time in the field "${timeField}", so it was not used. Check its name${reading === undefined ? ', or give its format with --time-format' : ' and the time format'}.`,
    );
  const place = reading === undefined || named ? undefined : givenPlace(reading, records);
  if (reading !== undefined && !place) guesses.push(`No line fits the time format "${reading}", so it was not used.`);
  if (!named) return place && { place };
  // The field may hold only the date or only the time of day.
  return placesOf([named, ...rankCandidates(records, layout, input.modified)], input);
}

function detectedPlaces(input: TimingInput): Places | undefined {
  const { records, layout, modified } = input;
  const candidates = rankCandidates(records, layout, modified);
  if (candidates.length > 0) return placesOf(candidates, input);
  // No one shape and place is common, but the lines may be of many formats.
  const timestamp = new Timestamp();
  const own = (layout.kind === 'text' ? records.slice(0, 4 * RECORDS_TO_JUDGE) : []).flatMap(
    ({ bytes, start, end }) => {
      const found = findOwnTimestamp(timestamp, bytes, start, end);
      return found?.isSure ? newCandidate({ ...found, placePenalty: 0 }, timestamp, start) : [];
    },
  );
  return own.length > 1 ? placesOf(own.slice(0, 1), input) : undefined;
}

function placesOf(candidates: readonly Candidate[], input: TimingInput): Places {
  const [date, clock] = ['date', 'clock'].map((holds) => candidates.find((candidate) => candidate.holds === holds));
  if (!date || !clock || (candidates[0] !== date && candidates[0] !== clock))
    return chooseReading(candidates[0], input);
  const { place: datePlace, guess } = chooseReading(date, input);
  return { place: { reading: clock.shape.readings[0].text, anchor: clock.anchor }, datePlace, guess };
}

/** How the usual lines start. Undefined if their timestamps stand in prose, as in `Job started at TIME`. */
function leadsOf(place: TimestampPlace, { records, layout }: TimingInput): number[] | undefined {
  if (place.anchor.kind === 'path' || place.anchor.kind === 'field' || layout.kind === 'cells') return undefined;
  const timed = timedRecords({ place }, records, false, RECORDS_TO_JUDGE);
  const plain = timed.filter((record) => !isMention(record, place));
  // Mentions may outnumber the lines that they belong to, but they do not come first.
  if (plain[0] !== timed[0] || plain.length * 4 <= timed.length) return undefined;
  const leads = plain.map(({ bytes, start }) => initialOf(bytes[start]));
  return [...new Set(leads)].filter((lead, i) => i === 0 || leads.filter((other) => other === lead).length > 2);
}

function isMention({ bytes, start, timestamp }: Timed, { anchor }: TimestampPlace): boolean {
  return anchor.kind !== 'json' && isMentionedAt(bytes, start, timestamp.start, anchor.kind === 'after');
}

function timedRecords(
  { place, datePlace }: Places,
  records: readonly ByteRange[],
  skipsMentions = false,
  most = records.length,
): Timed[] {
  const [locator, dateLocator] = [locatorOf(place), datePlace && locatorOf(datePlace)];
  const timed: Timed[] = [];
  const date = new Timestamp();
  let timestamp = new Timestamp();
  for (const { bytes, start, end } of records) {
    const record = locator.locate(timestamp, bytes, start, end) && { bytes, start, end, timestamp };
    if (!record || (skipsMentions && isMention(record, place))) continue;
    if (dateLocator?.locate(date, bytes, start, end)) timestamp.takeDate(date);
    if (timed.push(record) >= most) break;
    timestamp = new Timestamp();
  }
  return timed;
}

/** Gives the records their wall seconds. One that lacks a year or a date is taken to be near the first. */
function withWalls(timed: readonly Timed[], firstWall: number): TimedRecord[] {
  return timed.map((record) => {
    const { timestamp } = record;
    const year = timestamp.year === ABSENT ? nearestYear(timestamp, firstWall) : timestamp.year;
    const sinceFirst = timestamp.secondOfDay - timed[0].timestamp.secondOfDay;
    return { ...record, wall: timestamp.day === ABSENT ? firstWall + sinceFirst : timestamp.wallSeconds(year) };
  });
}

/** The column where the user's format fits most lines, or anywhere in a line if no one column does. */
function givenPlace(reading: string, records: readonly ByteRange[]): TimestampPlace | undefined {
  const columns = Array.from({ length: 8 }, (_, number): Anchor => ({ kind: 'column', number }));
  const anchors: Anchor[] = [...columns, { kind: 'anywhere' }];
  const counts = anchors.map((anchor) => timestampsOf({ reading, anchor }, records.slice(0, 100)).length);
  const most = Math.max(...counts);
  const enough = counts[0] > 0 ? most / 2 : most;
  return most === 0 ? undefined : { reading, anchor: anchors[counts.findIndex((count) => count >= enough)] };
}

function timestampsOf(place: TimestampPlace, records: readonly ByteRange[]): Timestamp[] {
  return timedRecords({ place }, records).map(({ timestamp }) => timestamp);
}

/** The ways to read a shape. One with a month's name has another, or a different one, if the name is Croatian. */
function readingsOf({ shape, anchor }: Candidate, records: readonly ByteRange[]): string[] {
  return shape.readings.flatMap(({ text: reading }) => {
    if (!reading.includes('%b')) return reading;
    const ends = [records, records.toReversed()].flatMap((some) =>
      timedRecords({ place: { reading, anchor } }, some, false, 1),
    );
    const text = ends.map(({ bytes, timestamp }) => bytes.toString('utf8', timestamp.start, timestamp.at)).join(' ');
    const croatian = reading.replace('%b', '%{hr}');
    return { yes: [croatian], perhaps: [reading, croatian], no: [reading] }[isInCroatian(text)];
  });
}

/** Decides whether 03/04 is in March or April: by a day above 12, by which part counts up, or by the file's age. */
function chooseReading(candidate: Candidate, input: TimingInput): Places {
  const { records, modified } = input;
  const { anchor } = candidate;
  const readings = readingsOf(candidate, records);
  if (readings.length === 1) return { place: { reading: readings[0], anchor } };
  const written = modified / MICROS_PER_SECOND;
  let options = readings.map((reading) => {
    const place = { reading, anchor };
    const timestamps = timestampsOf(place, records);
    const seconds = timestamps.map((timestamp) =>
      timestamp.wallSeconds(timestamp.year === ABSENT ? yearByAge(timestamp, modified) : timestamp.year),
    );
    const travel = seconds.reduce((sum, second, i) => sum + Math.abs(second - (seconds[i - 1] ?? second)), 0);
    return { place, timestamps, travel, first: seconds[0], age: written - (seconds.at(-1) ?? 0) };
  });
  const keep = (test: (option: (typeof options)[number]) => boolean): void => {
    if (options.some(test)) options = options.filter(test);
  };
  const most = Math.max(...options.map(({ timestamps }) => timestamps.length));
  keep(({ timestamps }) => timestamps.length === most);
  const shortest = Math.min(...options.map(({ travel }) => travel));
  keep(({ travel }) => travel < shortest * 2 + 5 * SECONDS_PER_DAY);
  keep(({ age }) => age > -2 * SECONDS_PER_DAY);
  keep(({ age }) => age < 2 * SECONDS_PER_DAY);
  if (options.every(({ first }) => first === options[0].first)) return { place: options[0].place };

  if (options[1].place.reading === options[0].place.reading.replace('%b', '%{hr}'))
    return { place: options[0].place, guess: NOT_CROATIAN };

  const youngest = Math.min(...options.map(({ age }) => age));
  keep(({ age }) => age < youngest + 365 * SECONDS_PER_DAY);
  const [sample] = options[0].timestamps;
  const isDotted = /\d\.\d\d?\.\d{2,4}\D*\d+:/.test(
    sample.bytes.toString('latin1', Math.max(sample.at - 40, 0), sample.at),
  );
  keep(({ place }) => !isDotted || place.reading.indexOf('%d') < place.reading.indexOf('%m'));
  const { place } = options[0];
  const order = [...place.reading.matchAll(/%(d|m|y|\{year\})/g)]
    .map(([, part]) => ({ d: 'day', m: 'month' })[part] ?? 'year')
    .join('/');
  const guess = `Dates could be read in more than one order, and were read as ${order}. Change that with --time-format.`;
  return { place, guess };
}

/** The wall seconds of the first of some timestamps that lack a year. If they are in order, it tells `timing`. */
function firstOfDates(dates: readonly Timestamp[], timing: Timing, input: TimingInput, guesses: string[]): number {
  if (input.year !== undefined) return dates[0].wallSeconds(input.year);
  const inOrder = firstYearInOrder(dates, input.modified);
  if (inOrder !== undefined) timing.run = { length: 1 };
  const year = inOrder ?? firstYearByAge(dates, input.modified);
  guesses.push(`Dates name no year, and were taken to start in ${year}, from the file's age. Change that with --year.`);
  return dates[0].wallSeconds(year);
}

/** The wall seconds of the first of some timestamps that lack a date. */
function firstOfClocks(timestamps: readonly Timestamp[], input: TimingInput, guesses: string[]): number {
  const { name, modified, zone } = input;
  const [first] = timestamps;
  const last = timestamps[timestamps.length - 1];
  const named = /(?<!\d)(20\d\d)[-_.]?(0[1-9]|1[0-2])[-_.]?([0-2]\d|3[01])(?!.*[/\\])/.exec(name);
  const midnights = timestamps.filter(
    (timestamp, i) => i > 0 && timestamp.secondOfDay < timestamps[i - 1].secondOfDay - 2 * 3600,
  ).length;
  const lastDay = Math.floor((zone.toWall(modified / MICROS_PER_SECOND) + 3600 - last.secondOfDay) / SECONDS_PER_DAY);
  const day = named ? dayNumber(Number(named[1]), Number(named[2]), Number(named[3])) : lastDay - midnights;
  const iso = isoTime(day * MICROS_PER_DAY).slice(0, 10);
  guesses.push(`Times name no date, and were taken to start on ${iso}, from the file's ${named ? 'name' : 'age'}.`);
  return day * SECONDS_PER_DAY + first.secondOfDay;
}
