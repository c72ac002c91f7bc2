/** Splunk's further default fields. Each is worked out when a search names it, unless the event has its own. */

import { requirePackage } from '../base/package.js';
import { type Events, NO_TIMESTAMP, type Stream } from '../event/events.js';
import { DAY_NAMES, MICROS_PER_SECOND, MONTH_NAMES, type WallClock, wallClock } from '../time/calendar.js';
import { findTimestamps } from '../time/shapes.js';
import { ABSENT, Timestamp } from '../time/timestamp.js';

/** The part of an `EventCursor` that these fields read. */
type StoredEvent = Readonly<{ events: Events; i: number; index: string; text: string; stream: Stream }>;
type ComputedField = (event: StoredEvent) => string | number | undefined;

const MAX_PUNCT_LENGTH = 50;

let machineName: string | undefined;

export function thisMachine(): string {
  machineName ??= requirePackage<typeof import('node:os')>('node:os').hostname();
  return machineName;
}

/** The date and time of day in the zone of the event's own timestamp. */
function clockAsWritten({ events, i }: StoredEvent): WallClock | undefined {
  const zone = events.zones[i];
  return zone === NO_TIMESTAMP ? undefined : wallClock(events.times[i] / MICROS_PER_SECOND + zone * 60);
}

function datePart(read: (clock: WallClock) => string | number): ComputedField {
  return (event) => {
    const clock = clockAsWritten(event);
    return clock && read(clock);
  };
}

/** A timestamp's position is not stored, so this finds the first timestamp that shows the event's time. */
function timestampPlace(event: StoredEvent): { start: number; end: number } | undefined {
  const clock = clockAsWritten(event);
  if (!clock) return undefined;
  const bytes = Buffer.from(event.text);
  const timestamp = new Timestamp();
  const seconds = Math.floor(event.events.times[event.i] / MICROS_PER_SECOND);
  const secondOfDay = clock.hour * 3600 + clock.minute * 60 + clock.second;
  for (const { start, end } of findTimestamps(timestamp, bytes, 0, bytes.length, bytes.length)) {
    if (timestamp.epoch === ABSENT ? timestamp.secondOfDay === secondOfDay : timestamp.epoch === seconds)
      return { start, end };
  }
  return undefined;
}

function punctuation({ text }: StoredEvent): string {
  return text
    .replace(/[^!-/:-@[-`{-~ \t]/g, '')
    .slice(0, MAX_PUNCT_LENGTH)
    .replaceAll(' ', '_')
    .replaceAll('\t', 't');
}

/** A hidden field that identifies a row's event, so that its neighbours can be found after other commands. */
export const ORIGIN = '_origin';

export interface Origin {
  readonly line: number;
  readonly sequence: number;
  readonly index: string;
  readonly sourceId: string;
}

function originOf({ events, i, index, stream }: StoredEvent): string {
  return `${events.lines[i]} ${events.sequences[i]} ${index} ${stream.sourceId}`;
}

export function parseOrigin(value: unknown): Origin | undefined {
  const [, line, sequence, index, sourceId] = /^(\d+) (\d+) (\S+) (.*)$/.exec(String(value)) ?? [];
  return sourceId === undefined ? undefined : { line: Number(line), sequence: Number(sequence), index, sourceId };
}

export const COMPUTED_FIELDS: ReadonlyMap<string, ComputedField> = new Map<string, ComputedField>([
  [ORIGIN, originOf],
  ['_indextime', ({ events, i }) => events.indexTimes[i]],
  ['linecount', ({ text }) => text.split('\n').length],
  ['splunk_server', thisMachine],
  ['punct', punctuation],
  ['date_second', datePart(({ second }) => second)],
  ['date_minute', datePart(({ minute }) => minute)],
  ['date_hour', datePart(({ hour }) => hour)],
  ['date_mday', datePart(({ day }) => day)],
  ['date_wday', datePart(({ weekday }) => DAY_NAMES[weekday].toLowerCase())],
  ['date_month', datePart(({ month }) => MONTH_NAMES[month - 1].toLowerCase())],
  ['date_year', datePart(({ year }) => year)],
  ['date_zone', ({ events, i }) => (events.zones[i] === NO_TIMESTAMP ? undefined : events.zones[i])],
  ['timestartpos', (event) => timestampPlace(event)?.start],
  ['timeendpos', (event) => timestampPlace(event)?.end],
]);
