/** The fields of a stored event: its default fields, its indexed fields, and those extracted from its text. */

import { isAscii } from 'node:buffer';
import { asBuffer } from '../base/bytes.js';
import { groupBy } from '../base/group-by.js';
import { type Events, eventText, type Stream, streamOf } from '../event/events.js';
import type { Shortcut } from '../formats/format.js';
import type { FieldSink, FieldValue } from '../formats/layer.js';
import { LEVEL_BY_WORD, type Level, SCALES, type Scale } from '../formats/level/names.js';
import { hasEscapes, ParsedEvent, presenceTest } from '../formats/parsed-event.js';
import type { SourceFormats } from '../formats/source-formats.js';
import { MICROS_PER_SECOND } from '../time/calendar.js';
import { COMPUTED_FIELDS } from './computed-fields.js';
import { BUILT_IN_FORMATS, type StreamFormats } from './stream-formats.js';

/** A field's value. A number is equivalent to its decimal text, and saves parsing that again. */
export type Value = FieldValue | number;

let stamps = 0;

/** Points at one event after another, and makes a string of its text only when asked. */
export class EventCursor {
  i = 0;
  /** Differs for each event that any cursor has pointed at, so that a reader can keep what it has worked out. */
  stamp = ++stamps;
  private madeText: string | undefined;
  /** All the events' text as one string, if it is ASCII: cutting that up is quicker than decoding each event. */
  private allText: string | undefined;
  private decodesAll = false;
  private anyHasEscapes: boolean | undefined;
  private lastParsed: ParsedEvent | undefined;

  constructor(
    readonly events: Events,
    readonly index: string,
  ) {}

  /** Decodes all the events at once. The texts are then slices that keep the whole alive, so do not keep them. */
  expectMany(): void {
    this.decodesAll = true;
  }

  moveTo(i: number): this {
    this.i = i;
    this.stamp = ++stamps;
    this.madeText = undefined;
    this.lastParsed = undefined;
    return this;
  }

  /** Reads another text as though the present event had it. */
  withText(text: string): this {
    this.madeText = text;
    this.lastParsed = undefined;
    return this;
  }

  get text(): string {
    const { events, i } = this;
    if (this.decodesAll) {
      this.decodesAll = false;
      const bytes = asBuffer(events.text).subarray(0, events.offsets[events.count]);
      if (isAscii(bytes)) this.allText = bytes.toString('latin1');
    }
    this.madeText ??= this.allText?.slice(events.offsets[i], events.offsets[i + 1] - 1) ?? eventText(events, i);
    return this.madeText;
  }

  /** Whether the text has a colour code or a `\u`. Most slices have none, which one search of them shows. */
  get hasEscapes(): boolean {
    const { text, allText } = this;
    if (allText !== undefined) this.anyHasEscapes ??= hasEscapes(allText);
    return this.anyHasEscapes !== false && hasEscapes(text);
  }

  get stream(): Stream {
    return streamOf(this.events, this.i);
  }

  /** The event's layers, which are kept so that all the fields of one search share a single parse. */
  parsed(formats: StreamFormats): ParsedEvent {
    const ofSource = formats.of(this.stream);
    if (this.lastParsed?.formats !== ofSource) this.lastParsed = new ParsedEvent(this.text, ofSource);
    return this.lastParsed;
  }
}

export type EventFieldReader = (event: EventCursor) => Value | undefined;

/** Every event has these, but `_level` only if it declares one. An own field of such a name is `extracted_NAME`. */
const DEFAULT_FIELDS = new Map<string, (event: EventCursor, formats: StreamFormats) => Value | undefined>([
  ['_time', ({ events, i }) => events.times[i] / MICROS_PER_SECOND],
  ['_raw', (event) => event.text],
  ['_line', ({ events, i }) => events.lines[i]],
  ['host', (event) => event.stream.host],
  ['source', (event) => event.stream.source],
  ['sourcetype', (event) => event.stream.sourcetype],
  ['index', (event) => event.index],
  ['_level', levelOf],
]);

/** The indexed fields in which a sender may give the level: as one of its words, or as a number on a scale. */
export const INDEXED_LEVELS: readonly (readonly [field: string, scale?: Scale])[] = [
  ['level'],
  ['severity'],
  ['otel.log.severity.number', SCALES.openTelemetry],
  ['otel.log.severity.text'],
];

function levelOf(event: EventCursor, formats: StreamFormats): Level | undefined {
  const { stream } = event;
  return (stream.fields && indexedLevel(stream)) ?? event.parsed(formats).level();
}

export function indexedLevel(stream: Stream): Level | undefined {
  for (const [name, scale = LEVEL_BY_WORD] of INDEXED_LEVELS) {
    const value = indexedValue(stream, name);
    const level = typeof value === 'string' ? scale.get(value.toLowerCase()) : undefined;
    if (level) return level;
  }
  return undefined;
}

export const DEFAULT_FIELD_NAMES: readonly string[] = [...DEFAULT_FIELDS.keys()];

/** The default fields that are terms in the lexicon. */
export const STREAM_FIELDS = ['host', 'source', 'sourcetype'] as const;

const COLLISION_PREFIX = 'extracted_';

/** The name that a search uses for one of the event's own fields. */
export function visibleName(own: string): string {
  return DEFAULT_FIELDS.has(own) ? COLLISION_PREFIX + own : own;
}

export function ownName(name: string): string {
  const bare = name.slice(COLLISION_PREFIX.length);
  return name.startsWith(COLLISION_PREFIX) && DEFAULT_FIELDS.has(bare) ? bare : name;
}

export function eventFieldReader(name: string, formats = BUILT_IN_FORMATS): EventFieldReader {
  const readDefault = DEFAULT_FIELDS.get(name);
  if (readDefault) return (event) => readDefault(event, formats);
  const own = ownName(name);
  const readOwn = ownFieldReader(own, formats);
  if (name === 'level') return (event) => readOwn(event) ?? levelOf(event, formats);
  const fallback = own === name ? COMPUTED_FIELDS.get(name) : ownFieldReader(name, formats);
  return fallback ? (event) => readOwn(event) ?? fallback(event) : readOwn;
}

function ownFieldReader(name: string, formats: StreamFormats): EventFieldReader {
  const mayHave = presenceTest(name);
  let last: { stream: Stream; source: SourceFormats; indexed?: FieldValue; shortcut?: Shortcut } | undefined;
  return (event) => {
    const { stream } = event;
    if (last?.stream !== stream) {
      const source = formats.of(stream);
      last = { stream, source, indexed: indexedValue(stream, name), shortcut: source.shortcut(name) };
    }
    if (last.indexed !== undefined) return last.indexed;
    const quick = last.shortcut && !event.hasEscapes ? last.shortcut(event.text) : undefined;
    if (quick !== undefined) return quick;
    return mayHave(event.text, last.source) || event.hasEscapes ? event.parsed(formats).field(name) : undefined;
  };
}

export function indexedValue(stream: Stream, name: string): FieldValue | undefined {
  const values = stream.fields?.filter((field) => field[0] === name).map((field) => field[1]) ?? [];
  return values.length > 1 ? values : values[0];
}

/** Gives each indexed field once, with all of its values. */
export function allIndexedFields({ fields }: Stream, sink: FieldSink): void {
  for (const [name, pairs] of fields ? groupBy(fields, ([name]) => name) : [])
    sink(name, pairs.length > 1 ? pairs.map(([, value]) => value) : pairs[0][1]);
}

/** Every field of the event but the computed ones, which exist only for a search that names them. */
export function allEventFields(event: EventCursor, formats: StreamFormats): Map<string, Value> {
  const fields = new Map<string, Value>();
  for (const [name, read] of DEFAULT_FIELDS) {
    const value = read(event, formats);
    if (value !== undefined) fields.set(name, value);
  }
  const add = (own: string, value: FieldValue): void => {
    const name = visibleName(own);
    if (!fields.has(name)) fields.set(name, value);
  };
  allIndexedFields(event.stream, add);
  event.parsed(formats).all(add);
  const level = fields.get('_level');
  if (level !== undefined) add('level', level as Level);
  return fields;
}
