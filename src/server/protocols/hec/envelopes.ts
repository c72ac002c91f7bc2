/**
 * Reads the JSON envelopes of `/services/collector/event`.
 *
 * An odd event is altered so that it can be stored. Reading stops at the first envelope that cannot be stored at all.
 * The protocol requires that, because a client resends everything after `invalid-event-number`.
 */

import { NO_TIMESTAMP } from '../../../event/events.js';
import { nowMicros } from '../../../time/calendar.js';
import { isInTimeRange } from '../../../time/event-range.js';
import type { BatchMaker, Destination } from '../../intake/batch-maker.js';
import { type Defaults, indexDenial } from '../../intake/defaults.js';
import { fieldsFrom, fitField } from '../../intake/indexed-fields.js';
import { type Alteration, cutName, INVALID_TIME } from '../../intake/sanitize.js';
import { timeFrom } from '../epoch-time.js';
import {
  CLOSE_BRACE,
  CLOSE_BRACKET,
  COLON,
  COMMA,
  END,
  JsonScanner,
  OPEN_BRACE,
  OPEN_BRACKET,
  QUOTE,
} from '../json-scanner.js';
import { isAbsent, originFrom, wholeNumberFrom } from './members.js';
import type { TimeFinder } from './raw.js';
import { type BadEvent, HecError } from './status.js';

/** The members that define an event's stream. Only a logidx forwarder sends those whose names start with `logidx_`. */
const STREAM_KEYS = ['host', 'source', 'sourcetype', 'index', 'fields', 'logidx_source'] as const;
const KEYS = [...STREAM_KEYS, 'event', 'time', 'logidx_line', 'logidx_zone'] as const;
const QUOTED_KEYS = KEYS.map((key) => Buffer.from(`"${key}"`));
const FIELDS = STREAM_KEYS.indexOf('fields');
const MAX_DATE_LENGTH = 64;
const MAX_LINE = 2 ** 48;
const MINUTES_PER_DAY = 24 * 60;

export interface EnvelopeOptions {
  readonly defaults: Defaults;
  readonly finder?: TimeFinder;
  /** Whether to look for a timestamp in the text of an event that has no `time`. */
  readonly findsTimes?: boolean;
  /** Present if the body is the `rest` that an earlier call left unread. */
  readonly position?: Position;
}

/** A point between two envelopes, with the `number` of envelopes before it. */
interface Position {
  readonly number: number;
  readonly isInArray: boolean;
}

export interface EnvelopeResult {
  /** The envelope at which reading stopped. */
  readonly badEvent?: BadEvent;
  /** How many events were altered in each way. */
  readonly altered: ReadonlyMap<Alteration, number>;
  /** What was left unread because the batches were full. */
  readonly rest?: { readonly body: Uint8Array; readonly position: Position };
}

/** Adds the events to `maker`, until it is full. */
export function readEnvelopes(body: Buffer, maker: BatchMaker, options: EnvelopeOptions): EnvelopeResult {
  maker.text.reserve(body.length);
  const errorAt = (byte: number): HecError =>
    new HecError('invalidFormat', `The body is not JSON objects, one after another, at byte ${byte}.`);
  return new EnvelopeReader(new JsonScanner(body, errorAt), maker, options).readAll();
}

/** Where the events of a stream go, and what was changed in their names and fields. */
interface Route {
  readonly destination: Destination;
  readonly alterations: readonly Alteration[];
}

class EnvelopeReader {
  private readonly receivedAt = nowMicros();
  /** Most envelopes repeat the previous one's stream. Comparing the members' bytes shows that without parsing them. */
  private readonly lastBytes: (Buffer | undefined)[] = [];
  private readonly lastValues: unknown[] = [];
  /** A bit for each of `STREAM_KEYS` that the last envelope had. */
  private lastGiven = 0;
  private route: Route | undefined;
  private count: number;
  private readonly altered = new Map<Alteration, number>();

  constructor(
    private readonly json: JsonScanner,
    private readonly maker: BatchMaker,
    private readonly options: EnvelopeOptions,
  ) {
    this.count = options.position?.number ?? 0;
  }

  readAll(): EnvelopeResult {
    const { json, maker, altered } = this;
    let isInArray = this.options.position?.isInArray ?? false;
    while (json.peek() !== END || isInArray) {
      if (json.take(isInArray ? CLOSE_BRACKET : OPEN_BRACKET)) {
        isInArray = !isInArray;
        continue;
      }
      if (maker.isFull && json.peek() !== END)
        return { altered, rest: { body: json.bytes.subarray(json.at), position: { number: this.count, isInArray } } };
      const textBytes = maker.text.length;
      try {
        this.read();
      } catch (error) {
        if (!(error instanceof HecError)) throw error;
        maker.text.length = textBytes;
        return { altered, badEvent: { kind: error.kind, detail: error.detail, eventNumber: this.count } };
      }
      json.take(COMMA);
      this.count++;
    }
    return { altered };
  }

  private read(): void {
    const { json, maker } = this;
    const { defaults, finder, findsTimes } = this.options;
    const start = maker.text.length;
    let given = 0;
    let line = 0;
    let zone = NO_TIMESTAMP;
    let hasEvent = false;
    let time: number | undefined;
    let oddTime: string | undefined;
    json.expect(OPEN_BRACE);
    for (let hasMember = json.peek() !== CLOSE_BRACE; hasMember; hasMember = json.take(COMMA)) {
      const number = this.readKey();
      const key = number < 0 ? undefined : KEYS[number];
      if (key === 'event') {
        maker.text.length = start;
        hasEvent = true;
        this.copyEvent();
      } else if (key === 'time') {
        const from = json.at;
        const value = json.numberOrValue();
        time = timeFrom(value);
        if (time === undefined && !isAbsent(value))
          oddTime = typeof value === 'string' ? value : json.bytes.toString('utf8', from, json.at);
      } else if (key === 'logidx_line') line = wholeNumberFrom(json.numberOrValue(), 0, MAX_LINE) ?? 0;
      else if (key === 'logidx_zone')
        zone = wholeNumberFrom(json.numberOrValue(), -MINUTES_PER_DAY, MINUTES_PER_DAY) ?? NO_TIMESTAMP;
      else if (key === undefined) json.value();
      else given |= this.readStreamMember(number);
    }
    json.expect(CLOSE_BRACE);

    // Splunk too answers 200 to an envelope with only fields, which is how metrics are sent.
    const fields = !hasEvent && given & (1 << FIELDS) && this.lastValues[FIELDS];
    if (fields && typeof fields === 'object' && Object.keys(fields).length > 0)
      maker.text.append(this.lastBytes[FIELDS] as Buffer);
    if (maker.text.length === start) throw new HecError(hasEvent ? 'eventBlank' : 'eventRequired');

    let found = oddTime === undefined ? undefined : this.dateIn(oddTime);
    const invalidTime = found ? undefined : oddTime;
    if (!found) time ??= defaults.time;
    if (time === undefined && findsTimes) found ??= finder?.find(maker.text.view().subarray(start));

    if (given !== this.lastGiven) this.route = undefined;
    this.lastGiven = given;
    const route = (invalidTime === undefined && this.route) || this.routeOf(given, invalidTime);
    this.route = invalidTime === undefined ? route : undefined;
    for (const alteration of route.alterations) this.countAlteration(alteration);
    time ??= found?.time ?? this.receivedAt;
    if (maker.addSplitting(route.destination, start, time, found?.zone ?? zone, line))
      this.countAlteration('long_event');
  }

  private dateIn(text: string): ReturnType<TimeFinder['find']> {
    const isLikeDate = text.length <= MAX_DATE_LENGTH && text.includes(':');
    const found = isLikeDate ? this.options.finder?.find(Buffer.from(text)) : undefined;
    return found && isInTimeRange(found.time) ? found : undefined;
  }

  private countAlteration(alteration: Alteration): void {
    this.altered.set(alteration, (this.altered.get(alteration) ?? 0) + 1);
  }

  /** Reads a member's key and colon. Returns the key's position in `KEYS`, or -1 if it is unknown. */
  private readKey(): number {
    const { json } = this;
    if (json.peek() !== QUOTE) json.fail();
    let number = 0;
    while (number < KEYS.length && !json.takeBytes(QUOTED_KEYS[number])) number++;
    if (number === KEYS.length) number = (KEYS as readonly unknown[]).indexOf(json.value());
    json.expect(COLON);
    json.peek();
    return number;
  }

  /** Copies `event` to the batch: a string as its unescaped text, and any other value as the JSON that was sent. */
  private copyEvent(): void {
    const { json, maker } = this;
    const start = json.at;
    if (json.peek() === QUOTE) json.copyString(maker.text);
    else if (json.value() !== null) maker.text.append(json.bytes.subarray(start, json.at));
  }

  /** Reads the value of `STREAM_KEYS[number]`, and returns that key's bit for `lastGiven`. */
  private readStreamMember(number: number): number {
    const { json } = this;
    const start = json.at;
    const last = this.lastBytes[number];
    if (!(last && json.takeBytes(last) && (json.peek() === COMMA || json.peek() === CLOSE_BRACE))) {
      json.at = start;
      this.lastValues[number] = json.valueAsText();
      this.lastBytes[number] = json.bytes.subarray(start, json.at);
      this.route = undefined;
    }
    return 1 << number;
  }

  private routeOf(given: number, invalidTime?: string): Route {
    const { defaults } = this.options;
    const altered = new Set<Alteration>();
    const memberAt = (i: number): unknown => (given & (1 << i) ? this.lastValues[i] : undefined);
    const [host, source, sourcetype, named] = STREAM_KEYS.slice(0, FIELDS).map((_, i) => {
      const value = memberAt(i);
      return isAbsent(value)
        ? undefined
        : cutName(String(typeof value === 'object' ? this.lastBytes[i] : value), altered);
    });
    const index = named?.toLowerCase() ?? defaults.index;
    const reason = indexDenial(index, defaults);
    if (reason) throw new HecError('incorrectIndex', reason);

    const origin = originFrom(memberAt(STREAM_KEYS.indexOf('logidx_source')));
    const fields = fieldsFrom(memberAt(FIELDS), altered);
    if (invalidTime !== undefined) fields.push(fitField(INVALID_TIME, invalidTime, altered.add('time')));
    const destination = this.maker.destination(index, {
      sourceId: origin?.id ?? '',
      source: source ?? defaults.source,
      host: host ?? defaults.host ?? defaults.peer,
      sourcetype: sourcetype ?? defaults.sourcetype ?? 'httpevent',
      table: origin?.table,
      fields: fields.length > 0 ? fields : undefined,
    });
    return { destination, alterations: [...altered] };
  }
}
