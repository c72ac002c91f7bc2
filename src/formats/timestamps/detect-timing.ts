/** Works out, from a sample, how to read a source's times, and says what it had to guess. */

import { dayNumber, isoTime, MICROS_PER_DAY, MICROS_PER_SECOND, SECONDS_PER_DAY } from '../../time/calendar.js';
import { ABSENT, NO_OFFSET, Timestamp } from '../../time/timestamp.js';
import { type Zone, zoneNamed } from '../../time/zone.js';
import type { ByteRange, RecordShape } from '../source.js';
import type { Anchor, TimestampPlace } from './anchor.js';
import { type Candidate, rankCandidates } from './candidates.js';
import { locatorOf, type Timing, yearByAge, yearNear } from './clock.js';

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
  /** The parts of the timing that the format defines. */
  readonly known?: Partial<Timing>;
}

export interface DetectedTiming {
  readonly timing: Timing;
  readonly guesses: string[];
  /** Whether more of the source might decide the order of day and month. */
  readonly isOrderGuessed: boolean;
}

export function detectTiming(input: TimingInput): DetectedTiming {
  const { records } = input;
  const guesses: string[] = [];
  const given = input.timeFormat === undefined ? undefined : givenPlace(input.timeFormat, records);
  if (input.timeFormat !== undefined && !given)
    guesses.push(`No line fits the time format "${input.timeFormat}", so it was not used.`);

  const candidates = given || input.known?.place ? [] : rankCandidates(records, input.layout, input.modified);
  const [date, clock] = ['date', 'clock'].map((holds) => candidates.find((candidate) => candidate.holds === holds));
  const isSplit = date && clock && (candidates[0] === date || candidates[0] === clock);
  const dated = isSplit ? date : candidates.at(0);
  const chosen = dated && chooseReading(dated, input);
  const detected = isSplit ? { reading: clock.shape.readings[0].text, anchor: clock.anchor } : chosen?.place;
  const place = given ?? input.known?.place ?? detected;
  if (!place) {
    guesses.push("No timestamps were found, so events have the file's modification time, or a pipe's time of reading.");
    return { timing: { ...input.known }, guesses, isOrderGuessed: false };
  }
  if (chosen?.guess) guesses.push(chosen.guess);

  const datePlace = isSplit ? chosen?.place : undefined;
  const [first] = timestampsOf(datePlace ?? place, records, 1);
  const ownZone = first && zoneAfter(first);
  const isYearGiven = input.year !== undefined || undefined;
  const timing: Timing = { ...input.known, place, datePlace, isYearGiven, zone: ownZone?.name };
  if (first) {
    const hasYear = first.year !== ABSENT || first.epoch !== ABSENT;
    const wall = hasYear ? first.wallSeconds(first.year) : firstWall(timestampsOf(place, records), input, guesses);
    timing.last = first.moment(wall, ownZone ?? input.zone);
    if (first.epoch === ABSENT && first.offset === NO_OFFSET && !timing.isUtc && !ownZone && input.tz === undefined) {
      guesses.push(`Times name no zone, and were read as ${input.zone.label}. Change that with --tz.`);
    }
    if (first.ambiguousZone)
      guesses.push(
        `${first.ambiguousZone} names several zones. It was read as the local one if that fits, else as the commonest. Change that with --tz.`,
      );
  }
  return { timing, guesses, isOrderGuessed: chosen?.guess !== undefined };
}

/** PHP and Java can write a zone's full name after the time. */
function zoneAfter({ bytes, at, limit }: Timestamp): Zone | undefined {
  const name = /^[ []([A-Z][a-z]+\/[A-Z][\w/-]+)/.exec(bytes.toString('latin1', at, Math.min(at + 40, limit)))?.[1];
  return name && Intl.supportedValuesOf('timeZone').includes(name) ? zoneNamed(name) : undefined;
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

function timestampsOf(place: TimestampPlace, records: readonly ByteRange[], most = records.length): Timestamp[] {
  const locator = locatorOf(place);
  const timestamps: Timestamp[] = [];
  let timestamp = new Timestamp();
  for (const { bytes, start, end } of records) {
    if (!locator.locate(timestamp, bytes, start, end)) continue;
    if (timestamps.push(timestamp) >= most) break;
    timestamp = new Timestamp();
  }
  return timestamps;
}

/** Decides whether 03/04 is in March or April: by a day above 12, by which part counts up, or by the file's age. */
function chooseReading({ shape, anchor }: Candidate, input: TimingInput): { place: TimestampPlace; guess?: string } {
  const { records, modified } = input;
  if (shape.readings.length === 1) return { place: { reading: shape.readings[0].text, anchor } };
  const written = modified / MICROS_PER_SECOND;
  let options = shape.readings.map(({ text }) => {
    const place = { reading: text, anchor };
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

/** The wall seconds of the first of some timestamps that lack a year, or a date altogether. */
function firstWall(timestamps: readonly Timestamp[], input: TimingInput, guesses: string[]): number {
  const { name, modified, zone, year: givenYear } = input;
  const [first] = timestamps;
  const last = timestamps[timestamps.length - 1];
  if (first.day !== ABSENT) {
    // Works backwards from the last line, which cannot be later than the file's modification time.
    let year = yearByAge(last, modified);
    for (let i = timestamps.length - 2; i >= 0; i--)
      year = yearNear(timestamps[i], timestamps[i + 1].wallSeconds(year)) ?? yearByAge(timestamps[i], modified);
    if (givenYear === undefined)
      guesses.push(
        `Dates name no year, and were taken to start in ${year}, from the file's age. Change that with --year.`,
      );
    return first.wallSeconds(givenYear ?? year);
  }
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
