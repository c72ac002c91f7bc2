/** Gathers a page of rows, and emits partial pages while the search is slow. */

import { detached } from '../../base/text.js';
import { eventNames, ownMessage } from '../../formats/json/headline.js';
import { JsonLayer } from '../../formats/json/layer.js';
import { ParsedEvent } from '../../formats/parsed-event.js';
import { combine } from '../../match/clause.js';
import type { Pipeline } from '../../spl/command.js';
import { keptValue, type Row, textOf, type Value } from '../../spl/rows/row.js';
import { findTimestamps } from '../../time/shapes.js';
import { Timestamp } from '../../time/timestamp.js';
import { countOf, extentOf, type Funnel } from '../funnel.js';
import { hintsOf } from '../plan.js';
import { pruningOf } from '../prune/clause-query.js';
import { type IndexQuery, queryText } from '../prune/index-query.js';
import type { QueryContext } from '../query-context.js';
import type { FoundRow, FunnelPicture, Page, RowPosition } from './requests.js';

const PART_MILLISECONDS = 80;
/** The limit for `_raw`, and again for the other fields together. It bounds the memory of the UI's pages. */
const MAX_ROW_CHARACTERS = 16_000;
const MAX_TIMESTAMP_CHARACTERS = 64;
/** The dashes of a request that has no user go with its timestamp. */
const ACCESS_STAMP = /^(\S+ (?=- - \[)|\S+ \S+ \S+ )(?:- - )?\[\d\d\/\w{3}\/[\d:]{13} [+-]\d{4}\] /;

export class PageMaker {
  private rows: FoundRow[] = [];
  private count = 0;
  private emittedAt = performance.now();
  private picture: (() => FunnelPicture) | undefined;

  constructor(
    private readonly context: QueryContext,
    private readonly limit: number,
    private readonly emit?: (part: Page) => void,
  ) {
    context.funnel.onVerdict = () => this.emitIfDue();
  }

  get isFull(): boolean {
    return this.count >= this.limit;
  }

  includeFunnel({ filter, steps }: Pipeline): void {
    const clause = combine('and', [...(filter ? [filter.clause] : []), ...hintsOf(steps)]);
    const probed = new Set(probedParts(pruningOf(clause, this.context.fields).indexQuery).map(queryText));
    this.picture = () => pictureOf(this.context.funnel, probed);
  }

  add(place: RowPosition, row: Row): void {
    this.count++;
    this.rows.push(foundRow(place, row, this.limit === 1 ? Number.POSITIVE_INFINITY : MAX_ROW_CHARACTERS));
  }

  finish(isEnd: boolean, columns?: readonly string[]): Page {
    const { funnel, warnings } = this.context;
    funnel.end();
    return { ...this.take(), isEnd, columns, warnings: [...warnings], loss: [...funnel.failures.keys()][0] };
  }

  private emitIfDue(): void {
    if (!this.emit || performance.now() - this.emittedAt < PART_MILLISECONDS) return;
    if (this.picture || this.rows.length > 0) this.emit(this.take());
    this.emittedAt = performance.now();
  }

  private take(): Page {
    return { rows: this.rows.splice(0), isEnd: false, funnel: this.picture?.(), warnings: [] };
  }
}

export function foundRow(place: RowPosition, row: Row, budget: number): FoundRow {
  const fields: [string, Value][] = [];
  let left = budget;
  let isCut = false;
  for (const [name, value] of row) {
    const text = textOf(value);
    // JSON has no infinity.
    const whole = typeof value === 'number' && !Number.isFinite(value) ? text : value;
    // Short values may overspend the budget by as much again, so that one long value does not hide the others.
    const maxLength = name === '_raw' ? budget : Math.max(left, 200);
    if (name !== '_raw') left -= name.length + Math.min(text.length, maxLength);
    isCut ||= text.length > maxLength || left < -budget;
    if (left >= -budget)
      fields.push([name, keptValue(text.length > maxLength ? `${text.slice(0, maxLength)}…` : whole)]);
  }
  const raw = textOf(row.get('_raw') ?? '');
  return { place, fields, stamp: stampOf(raw), headline: headlineOf(raw), isCut };
}

function headlineOf(raw: string): string[] | undefined {
  if (!/^\{\s*"/.test(raw) || !raw.trimEnd().endsWith('}')) return undefined;
  const [layer] = new ParsedEvent(raw).layers();
  if (!(layer instanceof JsonLayer)) return undefined;
  const message = layer.message() ?? ownMessage(raw);
  return (message === undefined ? (eventNames(raw) ?? []) : [message.slice(0, MAX_ROW_CHARACTERS)]).map(detached);
}

function stampOf(raw: string): FoundRow['stamp'] {
  const [whole, before] = ACCESS_STAMP.exec(raw.slice(0, 2 * MAX_TIMESTAMP_CHARACTERS)) ?? [];
  if (whole) return [before.length, whole.length];
  const length = timestampLength(raw);
  return length > 0 ? [0, length] : undefined;
}

function timestampLength(raw: string): number {
  const bytes = Buffer.from(raw.slice(0, MAX_TIMESTAMP_CHARACTERS));
  const start = raw.startsWith('[') ? 1 : 0;
  const [first] = findTimestamps(new Timestamp(), bytes, 0, start + 1, bytes.length);
  if (first?.start !== start) return 0;
  const text = bytes.toString('utf8', 0, first.end);
  const gap = (start ? /^\] */ : /^(?:[ \t]+|,(?!\d))/).exec(raw.slice(text.length, MAX_TIMESTAMP_CHARACTERS));
  return gap ? text.length + gap[0].length : 0;
}

/** The parts of an index query that a Bloom filter can rule out by itself. */
function probedParts(indexQuery: IndexQuery): IndexQuery[] {
  if (indexQuery.kind === 'and') return indexQuery.operands.flatMap(probedParts);
  const terms = indexQuery.kind === 'or' ? indexQuery.operands : [indexQuery];
  return terms.every(({ kind }) => kind === 'term') ? [indexQuery] : [];
}

function pictureOf(funnel: Funnel, probed: ReadonlySet<string>): FunnelPicture {
  const reports = funnel.oldestFirst;
  return {
    ids: reports.map((report) => ('stored' in report ? report.stored.bucket.id : '')),
    times: reports.map((report) => extentOf(report).earliest),
    ends: reports.map((report) => extentOf(report).latest),
    sizes: reports.map((report) => extentOf(report).rawBytes),
    lengths: reports.map(countOf),
    outcomes: reports.map(({ outcome }) => outcome),
    reasons: reports.map(({ reason = '' }) => reason),
    falsePositives: reports.flatMap(({ outcome, reason = '' }, i) =>
      outcome === 'skippedByLexicon' && probed.has(reason) ? [i] : [],
    ),
    stats: funnel.stats,
  };
}
