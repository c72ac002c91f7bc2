/**
 * Collects records that come in labelled groups, as OTLP's and Loki's do, into batches.
 *
 * Invariant: a record is stored or counted as rejected, and its fault never costs another record. Only a blank line is
 * neither, as in a file.
 */

import { formatBytes, formatCount } from '../../../base/text.js';
import { NO_TIMESTAMP } from '../../../event/events.js';
import { nowMicros } from '../../../time/calendar.js';
import { errorText, HttpError } from '../../http-error.js';
import type { Batch } from '../../intake/batch.js';
import { BatchMaker, type Destination, MAX_NAME_BYTES, throwTooLarge } from '../../intake/batch-maker.js';
import { type Defaults, indexDenial } from '../../intake/defaults.js';
import { fieldsFrom } from '../../intake/indexed-fields.js';
import { type Alteration, cutName } from '../../intake/sanitize.js';
import { MAX_MALFORMED_RECORDS, MAX_REQUEST_EVENTS, MAX_REQUEST_STREAMS } from '../../limits.js';
import { parseQuotingNumbers } from '../json-scanner.js';
import { Malformed, type Members, objectOf } from './members.js';
import type { RecordTime } from './record-time.js';

/** A request may have a resource and a scope for each of its records. */
const MAX_GROUPS = 2 * MAX_REQUEST_EVENTS;
/** In UTF-8, one UTF-16 code unit can take three bytes. */
const MAX_BYTES_PER_UNIT = 3;

/** A group's labels by name. Their numbers are strings. */
export type Labels = Record<string, unknown>;

/** What a protocol makes of a group's labels. The request's defaults fill in what is absent. */
export interface StreamNames {
  readonly index?: string;
  readonly host?: string;
  readonly source?: string;
  readonly sourcetype?: string;
  readonly fields: Labels;
}

export interface RecordEvent extends RecordTime {
  readonly text: string;
}

export interface Rejections {
  readonly count: number;
  /** Why the first of them was rejected. */
  readonly reason: string;
}

export interface ParsedRecords {
  readonly batches: readonly Batch[];
  readonly altered: ReadonlyMap<Alteration, number>;
  readonly rejected?: Rejections;
}

/** Where a group's records go, or why they go nowhere. */
type Route = { readonly destination: Destination; readonly alterations: readonly Alteration[] } | Malformed;

export class RecordBatcher {
  private readonly maker: BatchMaker;
  private readonly receivedAt = nowMicros();
  private readonly altered = new Map<Alteration, number>();
  /** Some senders repeat the labels for every record. */
  private readonly routes = new Map<Members, Route>();
  private labels: Members | Malformed = '';
  private route: Route | undefined;
  private labelBytes = 0;
  private groups = 0;
  private records = 0;
  private failures = 0;
  private rejected: Rejections | undefined;

  constructor(
    expectedBytes: number,
    private readonly defaults: Defaults & { readonly sourcetype: string },
    private readonly namesOf: (labels: Labels) => StreamNames,
  ) {
    this.maker = new BatchMaker(expectedBytes);
  }

  /** The records that `readItems` adds get the group's labels, after those of the groups around it. */
  group(readLabels: () => Members, readItems: () => void): void {
    if (++this.groups > MAX_GROUPS) throwTooLarge(`more than ${formatCount(MAX_GROUPS)} groups of records`);
    const outer = this.labels;
    if (typeof outer === 'string') this.labels = this.orMalformed(() => outer + readLabels());
    this.route = undefined;
    readItems();
    this.labels = outer;
    this.route = undefined;
  }

  add(read: () => RecordEvent): void {
    if (++this.records > MAX_REQUEST_EVENTS) throwTooLarge(`more than ${formatCount(MAX_REQUEST_EVENTS)} events`);
    this.route ??= typeof this.labels === 'string' ? this.routeOf(this.labels) : this.labels;
    const { route, maker } = this;
    const event = route instanceof Malformed ? route : this.orMalformed(read);
    if (event instanceof Malformed) {
      this.rejected = { count: (this.rejected?.count ?? 0) + 1, reason: this.rejected?.reason ?? errorText(event) };
      return;
    }
    if (event.text === '' || route instanceof Malformed) return;
    const { text } = maker;
    const start = text.length;
    if (start + event.text.length * MAX_BYTES_PER_UNIT > text.bytes.length) text.reserve(Buffer.byteLength(event.text));
    text.length += text.bytes.write(event.text, start);
    if (maker.addSplitting(route.destination, start, event.time ?? this.receivedAt, NO_TIMESTAMP, 0))
      this.countAlteration('long_event');
    if (event.invalidTime) this.countAlteration('time');
    for (const alteration of route.alterations) this.countAlteration(alteration);
  }

  finish(): ParsedRecords {
    return { batches: this.maker.batches(), altered: this.altered, rejected: this.rejected };
  }

  private orMalformed<T>(read: () => T): T | Malformed {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof Malformed)) throw error;
      if (++this.failures <= MAX_MALFORMED_RECORDS) return error;
      throw new HttpError(400, `Over ${formatCount(MAX_MALFORMED_RECORDS)} records are malformed.`, errorText(error));
    }
  }

  private countAlteration(alteration: Alteration): void {
    this.altered.set(alteration, (this.altered.get(alteration) ?? 0) + 1);
  }

  private routeOf(labels: Members): Route {
    // An outer group's labels are sent once, but are looked up for each group within it.
    this.labelBytes += labels.length;
    if (this.labelBytes > MAX_NAME_BYTES)
      throwTooLarge(`names and fields that come to over ${formatBytes(MAX_NAME_BYTES)}`);
    const route = this.routes.get(labels) ?? this.newRoute(labels);
    // Labels that differ may still give one stream, or none, so the limit on streams does not bound this map.
    if (this.routes.size < MAX_REQUEST_STREAMS) this.routes.set(labels, route);
    return route;
  }

  private newRoute(labels: Members): Route {
    const { defaults } = this;
    const names = this.namesOf(parseQuotingNumbers(objectOf(labels)) as Labels);
    const index = names.index?.toLowerCase() ?? defaults.index;
    const denial = indexDenial(index, defaults);
    if (denial) return new Malformed('Incorrect index.', denial);
    const altered = new Set<Alteration>();
    // An empty label means none, and as an indexed field it would hide the line's own field of that name.
    const fields = fieldsFrom(names.fields, altered).filter(([, value]) => value !== '');
    const destination = this.maker.destination(index, {
      sourceId: '',
      source: cutName(names.source ?? defaults.source, altered),
      host: cutName(names.host ?? defaults.host ?? defaults.peer, altered),
      sourcetype: cutName(names.sourcetype ?? defaults.sourcetype, altered),
      fields: fields.length > 0 ? fields : undefined,
    });
    return { destination, alterations: [...altered] };
  }
}

/** The value of the first of these labels that has some text. */
export function firstLabel(labels: Labels, ...names: readonly string[]): string | undefined {
  return names.map((name) => labels[name]).find((value): value is string => typeof value === 'string' && value !== '');
}

/** Shippers that read files or containers may keep a line's ending, which an ingest would not. */
export function withoutLineEnd(line: string): string {
  return line.endsWith('\n') ? line.slice(0, line.endsWith('\r\n') ? -2 : -1) : line;
}
