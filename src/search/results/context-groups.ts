/** Puts each match among its neighbours in its own file, as `grep -C` does. */

import { groupBy } from '../../base/group-by.js';
import { ORIGIN, parseOrigin } from '../../fields/computed-fields.js';
import { EventCursor } from '../../fields/event-fields.js';
import { type RequiredFields, requiring } from '../../spl/rows/required-fields.js';
import { keepRow, type Row } from '../../spl/rows/row.js';
import type { StoredBucket } from '../../store/catalog/snapshot.js';
import { SourceRun } from '../../store/read/source-run.js';
import type { QueryContext } from '../query-context.js';
import { CONTEXT, ResultPage } from './result-page.js';

/** Overlapping groups are joined only within one batch of matches, which bounds the memory used. */
const MAX_BATCH_BYTES = 32 * 1024 * 1024;
const MAX_PAGE_ROWS = 1000;
const MAX_BUSY_SOURCES = 16;

/** Consecutive events of one source, by their numbers in it. */
interface Group {
  readonly run: SourceRun;
  readonly from: number;
  to: number;
  /** The position of the group's first match among the results. */
  rank: number;
  readonly matches: Map<number, Row>;
}

/** Groups come in the order of the results. Within a group, the events are in the order of their file. */
export async function* withContext(
  context: QueryContext,
  pages: AsyncIterable<ResultPage>,
  count: number,
  fields: RequiredFields,
): AsyncGenerator<ResultPage> {
  const groups = new ContextGroups(context, count, fields);
  let batch: Row[] = [];
  let bytes = 0;
  for await (const page of pages) {
    for (const row of page.rows(requiring([ORIGIN], fields))) {
      batch.push(row);
      bytes += keepRow(row);
    }
    if (bytes < MAX_BATCH_BYTES) continue;
    yield* groups.pages(batch);
    [batch, bytes] = [[], 0];
  }
  yield* groups.pages(batch);
}

class ContextGroups {
  private readonly runs = new Map<string, SourceRun>();
  private readonly makeRow: (event: EventCursor) => Row;
  /** The sources whose slices are held in memory. */
  private readonly busy = new Set<SourceRun>();

  constructor(
    private readonly context: QueryContext,
    private readonly count: number,
    fields: RequiredFields,
  ) {
    this.makeRow = context.fields.rowMaker(fields);
  }

  async *pages(matches: readonly Row[]): AsyncGenerator<ResultPage> {
    const origins = matches.map((row) => parseOrigin(row.get(ORIGIN)));
    for (const row of matches) row.delete(ORIGIN);
    const bySource = groupBy(origins.keys(), (rank) => `${origins[rank]?.index} ${origins[rank]?.sourceId}`);

    const byRank: (Group | Row)[] = [...matches];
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
      for (const group of await this.groupsOf(run, placed, matches)) byRank[group.rank] = group;
    }
    for (const part of byRank) {
      if (part instanceof Map) yield pageOf([part], true);
      else if (part) yield* this.pagesOf(part);
    }
  }

  private async groupsOf(
    run: SourceRun,
    placed: { number: number; rank: number }[],
    matches: readonly Row[],
  ): Promise<Group[]> {
    const groups: Group[] = [];
    let [lastNumber, from, to] = [Number.NEGATIVE_INFINITY, 0, 0];
    for (const { number, rank } of placed.sort((a, b) => a.number - b.number)) {
      // Matches that are close share their neighbours, which are not walked again.
      const isWithin = number - lastNumber <= this.count;
      if (!isWithin) from = await run.numberBeyond(number, -this.count);
      to = isWithin ? await run.numberBeyond(to, number - lastNumber) : await run.numberBeyond(number, this.count);
      lastNumber = number;
      let group = groups.at(-1);
      if (!group || from > group.to + 1) {
        group = { run, from, to, rank, matches: new Map() };
        groups.push(group);
      }
      group.to = to;
      group.rank = Math.min(group.rank, rank);
      group.matches.set(number, matches[rank]);
    }
    return groups;
  }

  private async *pagesOf({ run, from, to, matches }: Group): AsyncGenerator<ResultPage> {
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
      yield pageOf(rows, start === from);
    }
  }

  private async runOf(key: string, index: string, sourceId: string): Promise<SourceRun> {
    const { store } = this.context;
    const inIndex = (): StoredBucket[] => store.buckets().filter((stored) => stored.index === index);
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

function pageOf(rows: Row[], startsGroup: boolean): ResultPage {
  return Object.assign(new ResultPage(rows), { startsGroup });
}
