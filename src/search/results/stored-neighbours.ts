/** Finds the neighbours of matches in a store. */

import type { Origin } from '../../fields/computed-fields.js';
import { EventCursor } from '../../fields/event-fields.js';
import type { Row } from '../../spl/rows/row.js';
import { SourceRun } from '../../store/read/source-run.js';
import type { Neighbours } from '../api.js';
import type { StoreView } from '../store-view.js';
import type { GroupFinder, Match, RowGroup } from './row-group.js';

const MAX_PAGE_ROWS = 1000;
const MAX_BUSY_SOURCES = 16;

/** Consecutive events of one source, by their numbers in it. */
interface Span {
  readonly from: number;
  to: number;
  rank: number;
  readonly matches: Map<number, Row>;
}

export class StoredNeighbours implements GroupFinder {
  private readonly runs = new Map<string, SourceRun>();
  /** The sources whose slices are held in memory. */
  private readonly busy = new Set<SourceRun>();

  constructor(
    private readonly store: StoreView,
    private readonly counts: Neighbours,
    private readonly makeRow: (event: EventCursor) => Row,
  ) {}

  async groupsOf(bySource: ReadonlyMap<string, readonly Match[]>): Promise<RowGroup[]> {
    const groups: RowGroup[] = [];
    for (const [key, matches] of bySource) {
      const run = this.use(await this.runOf(key, matches[0].origin));
      const placed: { number: number; match: Match }[] = [];
      for (const match of matches) {
        const number = await run.numberAt(match.origin);
        match.isPlaced = number !== undefined;
        if (number !== undefined) placed.push({ number, match });
      }
      for (const span of await this.spansOf(run, placed))
        groups.push({ rank: span.rank, pages: () => this.pagesOf(run, span) });
    }
    return groups;
  }

  private async spansOf(run: SourceRun, placed: { number: number; match: Match }[]): Promise<Span[]> {
    const { before, after } = this.counts;
    const spans: Span[] = [];
    let [lastNumber, from, to] = [Number.NEGATIVE_INFINITY, 0, 0];
    for (const { number, match } of placed.sort((a, b) => a.number - b.number)) {
      // Matches that are close share their neighbours, which are not walked again.
      const distance = number - lastNumber;
      if (distance > before) from = await run.numberBeyond(number, -before);
      to = distance <= after ? await run.numberBeyond(to, distance) : await run.numberBeyond(number, after);
      lastNumber = number;
      let span = spans.at(-1);
      if (!span || from > span.to + 1) {
        span = { from, to, rank: match.rank, matches: new Map() };
        spans.push(span);
      }
      span.to = to;
      span.rank = Math.min(span.rank, match.rank);
      span.matches.set(number, match.row);
    }
    return spans;
  }

  private async *pagesOf(run: SourceRun, { from, to, matches }: Span): AsyncGenerator<Row[]> {
    this.use(run);
    for (let start = from; start <= to; start += MAX_PAGE_ROWS) {
      const rows: Row[] = [];
      for (let number = start; number <= Math.min(to, start + MAX_PAGE_ROWS - 1); number++) {
        const match = matches.get(number);
        const found = match ? undefined : await run.eventAt(number);
        if (match) rows.push(match);
        if (found) rows.push(this.makeRow(new EventCursor(found.slice, found.stored.index).moveTo(found.i)));
      }
      yield rows;
    }
  }

  private async runOf(key: string, { index, sourceId }: Origin): Promise<SourceRun> {
    const { store } = this;
    const run =
      this.runs.get(key) ?? (await SourceRun.open(store.files, await store.bucketsOfSource(index, sourceId), sourceId));
    this.runs.set(key, run);
    return run;
  }

  private use(run: SourceRun): SourceRun {
    if (!this.busy.has(run) && this.busy.size >= MAX_BUSY_SOURCES) {
      for (const other of this.busy) other.rest();
      this.busy.clear();
    }
    this.busy.add(run);
    return run;
  }
}
