/** Alters odd events so that they can be stored. Rejecting one would lose it, because senders do not retry a 400. */

import { LINE_FEED } from '../../base/bytes.js';
import { formatBytes, formatCount } from '../../base/text.js';
import { MAX_JSON_DEPTH } from '../../formats/json/fields.js';
import { MAX_EVENT_FIELDS, MAX_FIELD_LENGTH, MAX_NAME_LENGTH, MAX_POSTED_EVENT_BYTES } from '../limits.js';
import type { Metrics } from '../metrics.js';

/** The limit on a field's name and value in UTF-8, where one UTF-16 code unit can take three bytes. */
export const MAX_FIELD_BYTES = 3 * MAX_FIELD_LENGTH;
export const EXTRA_FIELDS = 'extra_fields';
export const INVALID_TIME = 'invalid_time';
export const UNNAMED_FIELD = 'unnamed';

/** Each key is a `reason` label of `logidx_altered_events_total`, and each value is a phrase for the log. */
export const ALTERATIONS = {
  long_event: `an event of over ${formatBytes(MAX_POSTED_EVENT_BYTES)} was split`,
  long_name: `a host, source, source type or field name was cut to ${formatCount(MAX_NAME_LENGTH)} characters`,
  long_field: `an indexed field was cut to ${formatCount(MAX_FIELD_BYTES)} bytes`,
  many_fields: `indexed fields after the first ${formatCount(MAX_EVENT_FIELDS)} were put together in ${EXTRA_FIELDS}`,
  deep_field: `indexed fields nested over ${MAX_JSON_DEPTH} deep were left out`,
  field_name: `an indexed field with no name was called ${UNNAMED_FIELD}, or a NUL in a name became "_"`,
  time: `a time that is not one from 1940 to 2199 was put in ${INVALID_TIME}, and the event has that of its arrival`,
} as const;

export type Alteration = keyof typeof ALTERATIONS;

export function cutName(name: string, altered: Set<Alteration>): string {
  if (name.length <= MAX_NAME_LENGTH) return name;
  altered.add('long_name');
  return name.slice(0, MAX_NAME_LENGTH).replace(/[\ud800-\udbff]$/, '');
}

/** Splits after a line or a word if possible, so that every word can still be found, and else between characters. */
export function* splitLongEvent(text: Buffer): Generator<Buffer> {
  let rest = text;
  while (rest.length > MAX_POSTED_EVENT_BYTES) {
    const half = MAX_POSTED_EVENT_BYTES / 2;
    const window = rest.subarray(half, MAX_POSTED_EVENT_BYTES);
    const gap = [LINE_FEED, ' ', ','].map((separator) => window.lastIndexOf(separator)).find((at) => at >= 0);
    let end = gap === undefined ? MAX_POSTED_EVENT_BYTES : half + gap + 1;
    while (end > half && (rest[end] & 0xc0) === 0x80) end--;
    yield rest.subarray(0, end);
    rest = rest.subarray(end);
  }
  yield rest;
}

/** Adds the number of events that were altered in each way to the metrics, and logs each way. */
export function reportAlterations(
  counts: ReadonlyMap<Alteration, number>,
  sender: string,
  { metrics, log }: { readonly metrics: Metrics; log(message: string): void },
): void {
  for (const [reason, count] of counts) {
    metrics.alteredEvents.inc({ reason }, count);
    log(`In events from ${sender}, ${ALTERATIONS[reason]}.`);
  }
}
