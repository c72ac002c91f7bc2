/** Puts each match among its neighbours in its own file, as `grep -C` does. */

import { ORIGIN, parseOrigin } from '../../fields/computed-fields.js';
import { EventCursor } from '../../fields/event-fields.js';
import { type RequiredFields, requiring } from '../../spl/rows/required-fields.js';
import { keepRow, type Row } from '../../spl/rows/row.js';
import { SourceRun } from '../../store/read/source-run.js';
import type { Session } from '../session.js';
import { CONTEXT, PassagePage, ResultPage } from './result-page.js';

/** Passages are merged within a batch of matches, which bounds what is held. */
const MAX_BATCH_BYTES = 32 * 1024 * 1024;
const MAX_PAGE_ROWS = 1000;
const MAX_BUSY_SOURCES = 16;

/** Consecutive events of one source, by their numbers in it. */
interface Passage {
  readonly run: SourceRun;
  readonly from: number;
  to: number;
  /** The place among the results of its first match. */
  rank: number;
  readonly matches: Map<number, Row>;
}

/** Passages come in the order of the results, and each reads downwards. `fields` are those wanted of each event. */
export async function* withContext(
  session: Session,
  pages: AsyncIterable<ResultPage>,
  count: number,
  fields: RequiredFields,
): AsyncGenerator<ResultPage> {
  const context = new Context(session, count, fields);
  let batch: Row[] = [];
  let bytes = 0;
  for await (const page of pages) {
    for (const row of page.rows(requiring([ORIGIN], fields))) {
      batch.push(row);
      bytes += keepRow(row);
    }
    if (bytes < MAX_BATCH_BYTES) continue;
    yield* context.pages(batch);
    [batch, bytes] = [[], 0];
  }
  yield* context.pages(batch);
}

class Context {
  private readonly runs = new Map<string, SourceRun>();
  private readonly makeRow: (event: EventCursor) => Row;
  /** Those whose slices are in memory. */
  private readonly busy = new Set<SourceRun>();

  constructor(
    private readonly session: Session,
    private readonly count: number,
    fields: RequiredFields,
  ) {
    this.makeRow = session.fields.rowMaker(fields);
  }

  async *pages(matches: readonly Row[]): AsyncGenerator<ResultPage> {
    const bySource = new Map<string, number[]>();
    const origins = matches.map((row) => parseOrigin(row.get(ORIGIN)));
    origins.forEach((origin, rank) => {
      matches[rank].delete(ORIGIN);
      const key = origin ? `${origin.index} ${origin.sourceId}` : '';
      if (!bySource.get(key)?.push(rank)) bySource.set(key, [rank]);
    });

    const byRank: (Passage | Row)[] = [...matches];
    for (const [key, ranks] of bySource) {
      const origin = origins[ranks[0]];
      if (!origin) continue;
      const run = this.use(await this.runOf(key, origin.index, origin.sourceId));
      const placed: { number: number; rank: number }[] = [];
      for (const rank of ranks) {
        const number = await run.numberAt(origins[rank] ?? origin);
        if (number !== undefined) placed.push({ number, rank });
      }
      for (const { rank } of placed) delete byRank[rank];
      for (const passage of await this.passagesOf(run, placed, matches)) byRank[passage.rank] = passage;
    }
    for (const part of byRank) {
      if (part instanceof Map) yield new PassagePage([part]);
      else if (part) yield* this.pagesOf(part);
    }
  }

  private async passagesOf(
    run: SourceRun,
    placed: { number: number; rank: number }[],
    matches: readonly Row[],
  ): Promise<Passage[]> {
    const passages: Passage[] = [];
    let [lastNumber, from, to] = [Number.NEGATIVE_INFINITY, 0, 0];
    for (const { number, rank } of placed.sort((a, b) => a.number - b.number)) {
      // Matches that are close share their neighbours, which are not walked again.
      const isWithin = number - lastNumber <= this.count;
      if (!isWithin) from = await run.numberBeyond(number, -this.count);
      to = isWithin ? await run.numberBeyond(to, number - lastNumber) : await run.numberBeyond(number, this.count);
      lastNumber = number;
      let passage = passages.at(-1);
      if (!passage || from > passage.to + 1) {
        passage = { run, from, to, rank, matches: new Map() };
        passages.push(passage);
      }
      passage.to = to;
      passage.rank = Math.min(passage.rank, rank);
      passage.matches.set(number, matches[rank]);
    }
    return passages;
  }

  private async *pagesOf({ run, from, to, matches }: Passage): AsyncGenerator<ResultPage> {
    this.use(run);
    for (let start = from; start <= to; start += MAX_PAGE_ROWS) {
      const rows: Row[] = [];
      for (let number = start; number <= Math.min(to, start + MAX_PAGE_ROWS - 1); number++) {
        const match = matches.get(number);
        const found = match ? undefined : await run.eventAt(number);
        if (match) rows.push(match);
        if (found)
          rows.push(
            this.makeRow(new EventCursor(found.slice, found.stored.index).moveTo(found.i)).set(CONTEXT, 'true'),
          );
      }
      yield start === from ? new PassagePage(rows) : new ResultPage(rows);
    }
  }

  private async runOf(key: string, index: string, sourceId: string): Promise<SourceRun> {
    const { store, buckets } = this.session;
    const inIndex = (): typeof buckets => buckets.filter((stored) => stored.index === index);
    const run = this.runs.get(key) ?? (await SourceRun.open(store.files, inIndex(), sourceId));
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
