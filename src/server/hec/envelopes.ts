/** Reads the JSON envelopes of `/services/collector/event`. */

import { formatBytes } from '../../base/text.js';
import { UNSTAMPED } from '../../events/events.js';
import { nowMicros } from '../../time/calendar.js';
import type { BatchMaker, Destination } from '../intake/batch-maker.js';
import { MAX_POSTED_EVENT_BYTES } from '../limits.js';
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
} from './json-scanner.js';
import { checkIndex, type Defaults, fieldsFrom, nameFrom, originFrom, timeFrom, wholeNumberFrom } from './metadata.js';
import type { TimeFinder } from './raw.js';
import { HecRefusal } from './status.js';

/** The members that make an event's stream. The last is a forwarder's, as are `logidx_line` and `logidx_zone`. */
const STREAM_KEYS = ['host', 'source', 'sourcetype', 'index', 'fields', 'logidx_source'] as const;
const KEYS = [...STREAM_KEYS, 'event', 'time', 'logidx_line', 'logidx_zone'] as const;
const QUOTED_KEYS = KEYS.map((key) => Buffer.from(`"${key}"`));
const MAX_LINE = 2 ** 48;
const MINUTES_PER_DAY = 24 * 60;

/** Adds the events to `maker`. At a bad one it throws, and those before it have been added. */
export function readEnvelopes(body: Buffer, defaults: Defaults, maker: BatchMaker, finder?: TimeFinder): void {
  const json = new JsonScanner(body);
  const reader = new EnvelopeReader(json, defaults, maker, finder);
  maker.text.reserve(body.length);
  try {
    while (json.peek() !== END) {
      if (!json.take(OPEN_BRACKET)) {
        reader.read();
        json.take(COMMA);
      } else if (!json.take(CLOSE_BRACKET)) {
        do reader.read();
        while (json.take(COMMA));
        json.expect(CLOSE_BRACKET);
      }
    }
  } catch (error) {
    if (error instanceof HecRefusal) error.eventNumber = maker.count;
    throw error;
  }
}

class EnvelopeReader {
  private readonly receivedAt = nowMicros();
  /** Most envelopes repeat the stream of the one before, which is seen from their bytes without parsing them. */
  private readonly lastBytes: (Buffer | undefined)[] = [];
  private readonly lastValues: unknown[] = [];
  /** A bit for each of `STREAM_KEYS` that the last envelope had. */
  private lastGiven = 0;
  private destination: Destination | undefined;

  constructor(
    private readonly json: JsonScanner,
    private readonly defaults: Defaults,
    private readonly maker: BatchMaker,
    private readonly finder: TimeFinder | undefined,
  ) {}

  read(): void {
    const { json, maker } = this;
    const start = maker.text.length;
    let given = 0;
    let line = 0;
    let zone = UNSTAMPED;
    let hasEvent = false;
    let time: number | undefined;
    json.expect(OPEN_BRACE);
    for (let goesOn = json.peek() !== CLOSE_BRACE; goesOn; goesOn = json.take(COMMA)) {
      const number = this.readKey();
      const key = number < 0 ? undefined : KEYS[number];
      if (key === 'event') {
        maker.text.length = start;
        hasEvent = true;
        this.copyEvent();
      } else if (key === 'time') time = timeFrom(json.numberOrValue());
      else if (key === 'logidx_line') line = wholeNumberFrom(key, json.numberOrValue(), 0, MAX_LINE);
      else if (key === 'logidx_zone')
        zone = wholeNumberFrom(key, json.numberOrValue(), -MINUTES_PER_DAY, MINUTES_PER_DAY);
      else if (key === undefined) json.value();
      else given |= this.readStreamMember(number);
    }
    json.expect(CLOSE_BRACE);

    const bytes = maker.text.length - start;
    if (bytes === 0) throw new HecRefusal(hasEvent ? 'eventBlank' : 'eventRequired');
    if (bytes > MAX_POSTED_EVENT_BYTES)
      throw new HecRefusal('invalidFormat', `An event can have up to ${formatBytes(MAX_POSTED_EVENT_BYTES)}.`);
    if (given !== this.lastGiven || !this.destination) this.destination = this.destinationOf(given);
    this.lastGiven = given;
    time ??= this.defaults.time;
    const found = time === undefined ? this.finder?.find(maker.text.view().subarray(start)) : undefined;
    maker.add(this.destination, start, time ?? found?.time ?? this.receivedAt, found?.zone ?? zone, line);
  }

  /** Its place in `KEYS`, or -1. */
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

  /** A string is kept as its text, and anything else as the JSON that was sent. */
  private copyEvent(): void {
    const { json, maker } = this;
    const start = json.at;
    if (json.peek() === QUOTE) json.copyString(maker.text);
    else if (json.value() !== null) maker.text.append(json.bytes.subarray(start, json.at));
  }

  /** Returns its bit. */
  private readStreamMember(number: number): number {
    const { json } = this;
    const start = json.at;
    const last = this.lastBytes[number];
    if (!(last && json.takeBytes(last) && (json.peek() === COMMA || json.peek() === CLOSE_BRACE))) {
      json.at = start;
      this.lastValues[number] = json.valueAsText();
      this.lastBytes[number] = json.bytes.subarray(start, json.at);
      this.destination = undefined;
    }
    return 1 << number;
  }

  private destinationOf(given: number): Destination {
    const { defaults } = this;
    const [host, source, sourcetype, named, fields, forwarded] = STREAM_KEYS.map((_, i) =>
      given & (1 << i) ? this.lastValues[i] : undefined,
    );
    const origin = originFrom(forwarded);
    const stream = {
      sourceId: origin?.id ?? '',
      source: nameFrom('source', source) ?? defaults.source,
      host: nameFrom('host', host) ?? defaults.host ?? defaults.peer,
      sourcetype: nameFrom('sourcetype', sourcetype) ?? defaults.sourcetype ?? 'httpevent',
      table: origin?.table,
      fields: fieldsFrom(fields),
    };
    const index = nameFrom('index', named)?.toLowerCase() ?? defaults.index;
    checkIndex(index, defaults);
    return this.maker.destination(index, stream);
  }
}
