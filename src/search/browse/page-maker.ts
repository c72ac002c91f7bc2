/** Gathers a page of rows, and tells what it has so far while the search is slow. */

import { combine } from '../../match/clause.js';
import type { Pipeline } from '../../spl/environment.js';
import { keptValue, type Row, textOf, type Value } from '../../spl/rows/row.js';
import { findTimestamps } from '../../time/shapes.js';
import { Timestamp } from '../../time/timestamp.js';
import type { Funnel } from '../funnel.js';
import { hintsOf } from '../plan.js';
import { narrowingOf } from '../prune/clause-query.js';
import { type IndexQuery, needText } from '../prune/index-query.js';
import type { Session } from '../session.js';
import type { FoundRow, FunnelPicture, Page, Place } from './backend.js';

const PART_MILLISECONDS = 80;
/** For `_raw`, and again for the other fields together. It bounds the memory of whoever holds a few pages. */
const MAX_ROW_CHARACTERS = 16_000;
const MAX_STAMP_CHARACTERS = 64;

export class PageMaker {
  private rows: FoundRow[] = [];
  private count = 0;
  private toldAt = performance.now();
  private picture: (() => FunnelPicture) | undefined;

  constructor(
    private readonly session: Session,
    private readonly limit: number,
    private readonly tell?: (part: Page) => void,
  ) {
    // No timer would do: a search that only probes filters never yields to the event loop.
    const { funnel } = session;
    const settle = funnel.settle.bind(funnel);
    funnel.settle = (...verdict) => {
      settle(...verdict);
      this.tellIfDue();
    };
  }

  get isFull(): boolean {
    return this.count >= this.limit;
  }

  includeFunnel({ filter, steps }: Pipeline): void {
    const clause = combine('and', [...(filter ? [filter.clause] : []), ...hintsOf(steps)]);
    const probed = new Set(probedParts(narrowingOf(clause, this.session.fields).need).map(needText));
    this.picture = () => pictureOf(this.session.funnel, probed);
  }

  add(place: Place, row: Row): void {
    this.count++;
    this.rows.push(foundRow(place, row, this.limit === 1 ? Number.POSITIVE_INFINITY : MAX_ROW_CHARACTERS));
  }

  finish(isEnd: boolean, columns?: readonly string[]): Page {
    const { funnel, warnings } = this.session;
    funnel.end();
    return { ...this.take(), isEnd, columns, warnings: [...warnings], loss: [...funnel.losses][0] };
  }

  private tellIfDue(): void {
    if (!this.tell || performance.now() - this.toldAt < PART_MILLISECONDS) return;
    if (this.picture || this.rows.length > 0) this.tell(this.take());
    this.toldAt = performance.now();
  }

  private take(): Page {
    return { rows: this.rows.splice(0), isEnd: false, funnel: this.picture?.(), warnings: [] };
  }
}

function foundRow(place: Place, row: Row, budget: number): FoundRow {
  const fields: [string, Value][] = [];
  let left = budget;
  let isCut = false;
  for (const [name, value] of row) {
    const text = textOf(value);
    // Short values still pass once the budget is spent, up to as much again, so a long one hides no other.
    const room = name === '_raw' ? budget : Math.max(left, 200);
    if (name !== '_raw') left -= name.length + Math.min(text.length, room);
    isCut ||= text.length > room || left < -budget;
    if (left >= -budget) fields.push([name, keptValue(text.length > room ? `${text.slice(0, room)}…` : value)]);
  }
  return { place, fields, stampLength: stampLength(textOf(row.get('_raw') ?? '')), isCut };
}

function stampLength(raw: string): number {
  const bytes = Buffer.from(raw.slice(0, MAX_STAMP_CHARACTERS));
  const start = raw.startsWith('[') ? 1 : 0;
  const [first] = findTimestamps(new Timestamp(), bytes, 0, start + 1, bytes.length);
  if (first?.start !== start) return 0;
  const text = bytes.toString('utf8', 0, first.end);
  const gap = (start ? /^\] */ : /^(?:[ \t]+|,(?!\d))/).exec(raw.slice(text.length, MAX_STAMP_CHARACTERS));
  return gap ? text.length + gap[0].length : 0;
}

/** The parts of a need that a filter can rule out by itself. */
function probedParts(need: IndexQuery): IndexQuery[] {
  if (need.kind === 'and') return need.operands.flatMap(probedParts);
  const terms = need.kind === 'or' ? need.operands : [need];
  return terms.every(({ kind }) => kind === 'term') ? [need] : [];
}

function pictureOf(funnel: Funnel, probed: ReadonlySet<string>): FunnelPicture {
  const reports = funnel.reports.toSorted((a, b) => a.stored.bucket.earliest - b.stored.bucket.earliest);
  return {
    ids: reports.map(({ stored }) => stored.bucket.id),
    times: reports.map(({ stored }) => stored.bucket.earliest),
    sizes: reports.map(({ stored }) => stored.bucket.rawBytes),
    outcomes: reports.map(({ outcome }) => outcome),
    reasons: reports.map(({ reason = '' }) => reason),
    falsePositives: reports.flatMap(({ outcome, reason = '' }, i) =>
      outcome === 'skippedByLexicon' && probed.has(reason) ? [i] : [],
    ),
    stats: funnel.stats,
  };
}
