/**
 * Collects records that come in labelled groups, as OTLP's and Loki's do, into batches.
 *
 * Invariant: a record is stored or counted as rejected, and its fault never costs another record. Only a blank line is
 * neither, as in a file.
 */

import { formatCount } from '../../../base/text.js';
import { NO_TIMESTAMP } from '../../../event/events.js';
import { nowMicros } from '../../../time/calendar.js';
import { errorText, HttpError } from '../../http-error.js';
import type { Batch } from '../../intake/batch.js';
import { BatchMaker, throwTooLarge } from '../../intake/batch-maker.js';
import type { Defaults } from '../../intake/defaults.js';
import type { Alteration } from '../../intake/sanitize.js';
import { MAX_MALFORMED_RECORDS, MAX_REQUEST_EVENTS } from '../../limits.js';
import type { OwnMembers } from './clashes.js';
import { Malformed, type Members } from './members.js';
import type { RecordTime } from './record-time.js';
import { type LabelRules, type LabelSet, Router } from './router.js';

/** A request may have a resource and a scope for each of its records. */
const MAX_GROUPS = 2 * MAX_REQUEST_EVENTS;
/** In UTF-8, one UTF-16 code unit can take three bytes. */
const MAX_BYTES_PER_UNIT = 3;

export interface RecordEvent extends RecordTime {
  readonly text: string;
  readonly own: OwnMembers;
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

interface Group {
  readonly readLabels: () => Members;
  readonly outer?: Group;
  /** Its labels, or why its records go nowhere. They are read when its first record comes. */
  labels?: LabelSet | Malformed;
}

export const NO_LABELS = (): Members => '';

export class RecordBatcher {
  private readonly maker: BatchMaker;
  private readonly router: Router;
  private readonly receivedAt = nowMicros();
  private readonly altered = new Map<Alteration, number>();
  private open: Group | undefined;
  private lastClosed: Group | undefined;
  private groups = 0;
  private records = 0;
  private failures = 0;
  private rejected: Rejections | undefined;

  constructor(expectedBytes: number, defaults: Defaults & { readonly sourcetype: string }, rules: LabelRules) {
    this.maker = new BatchMaker(expectedBytes);
    this.router = new Router(this.maker, defaults, rules);
  }

  /**
   * The records that `readItems` adds get the group's labels, after those of the groups around it. A call with the same
   * `readLabels` as the one before continues that group, so its labels are not read again.
   */
  group(readLabels: () => Members, readItems: () => void): void {
    if (++this.groups > MAX_GROUPS) throwTooLarge(`more than ${formatCount(MAX_GROUPS)} groups of records`);
    const { open: outer, lastClosed } = this;
    const group =
      lastClosed?.readLabels === readLabels && lastClosed.outer === outer ? lastClosed : { readLabels, outer };
    this.open = group;
    readItems();
    this.open = outer;
    this.lastClosed = group;
  }

  /** Reports a group that cannot be read. It counts as one record, since its records cannot be told apart. */
  skipGroup(fault: Malformed): void {
    this.countFailure(fault);
    this.reject(fault);
  }

  add(read: () => RecordEvent): void {
    if (++this.records > MAX_REQUEST_EVENTS) throwTooLarge(`more than ${formatCount(MAX_REQUEST_EVENTS)} events`);
    const { maker } = this;
    const labels = this.labelsOf(this.open ?? { readLabels: NO_LABELS });
    const event = labels instanceof Malformed ? labels : this.orMalformed(read);
    if (event instanceof Malformed) {
      this.reject(event);
      return;
    }
    if (event.text === '' || labels instanceof Malformed) return;
    const route = this.router.routeOf(labels, event.own);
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

  private labelsOf(group: Group): LabelSet | Malformed {
    if (group.labels) return group.labels;
    const outer = group.outer && this.labelsOf(group.outer);
    group.labels =
      outer instanceof Malformed ? outer : this.orMalformed(() => this.router.labelSet(group.readLabels(), outer));
    return group.labels;
  }

  private orMalformed<T>(read: () => T): T | Malformed {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof Malformed)) throw error;
      this.countFailure(error);
      return error;
    }
  }

  private countFailure(fault: Malformed): void {
    if (++this.failures > MAX_MALFORMED_RECORDS)
      throw new HttpError(400, `Over ${formatCount(MAX_MALFORMED_RECORDS)} records are malformed.`, errorText(fault));
  }

  private reject(fault: Malformed): void {
    this.rejected = { count: (this.rejected?.count ?? 0) + 1, reason: this.rejected?.reason ?? errorText(fault) };
  }

  private countAlteration(alteration: Alteration): void {
    this.altered.set(alteration, (this.altered.get(alteration) ?? 0) + 1);
  }
}

/** Shippers that read files or containers may keep a line's ending, which an ingest would not. */
export function withoutLineEnd(line: string): string {
  return line.endsWith('\n') ? line.slice(0, line.endsWith('\r\n') ? -2 : -1) : line;
}
