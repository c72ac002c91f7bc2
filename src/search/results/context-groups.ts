/** Puts each match among its neighbours in its own file, as `grep -C` does. */

import { groupBy } from '../../base/group-by.js';
import { ORIGIN, parseOrigin } from '../../fields/computed-fields.js';
import type { EventCursor } from '../../fields/event-fields.js';
import { type RequiredFields, requiring } from '../../spl/rows/required-fields.js';
import { keepRow, type Row } from '../../spl/rows/row.js';
import type { Neighbours } from '../api.js';
import { FileNeighbours } from '../files/file-neighbours.js';
import type { QueryContext } from '../query-context.js';
import { CONTEXT, ResultPage } from './result-page.js';
import type { GroupFinder, Match, RowGroup } from './row-group.js';
import { StoredNeighbours } from './stored-neighbours.js';

/** Overlapping groups are joined only within one batch of matches, which bounds the memory used. */
const MAX_BATCH_BYTES = 32 * 1024 * 1024;

/** Groups come in the order of the results. Within a group, the events are in the order of their file. */
export async function* withContext(
  context: QueryContext,
  pages: AsyncIterable<ResultPage>,
  counts: Neighbours,
  fields: RequiredFields,
): AsyncGenerator<ResultPage> {
  const { store, signal } = context;
  const makeRow = context.fields.rowMaker(fields);
  const makeNeighbour = (event: EventCursor): Row => makeRow(event).set(CONTEXT, 'true');
  const finder: GroupFinder = store.logs
    ? new FileNeighbours(store.logs, counts, makeNeighbour, signal)
    : new StoredNeighbours(store, counts, makeNeighbour);
  let batch: Row[] = [];
  let bytes = 0;
  try {
    for await (const page of pages) {
      for (const row of page.rows(requiring([ORIGIN], fields))) {
        batch.push(row);
        bytes += keepRow(row);
      }
      if (bytes < MAX_BATCH_BYTES) continue;
      yield* inGroups(batch, finder, context);
      [batch, bytes] = [[], 0];
    }
    if (batch.length > 0) yield* inGroups(batch, finder, context);
  } finally {
    finder.close?.();
  }
}

async function* inGroups(rows: readonly Row[], finder: GroupFinder, context: QueryContext): AsyncGenerator<ResultPage> {
  const matches = rows.flatMap((row, rank): Match | [] => {
    const origin = parseOrigin(row.get(ORIGIN));
    row.delete(ORIGIN);
    return origin ? { row, origin, rank } : [];
  });
  const groups = await finder.groupsOf(groupBy(matches, ({ origin }) => `${origin.index} ${origin.sourceId}`));
  // A row whose event is not known is a group by itself.
  const byRank: (RowGroup | undefined)[] = rows.map((row, rank) => ({ rank, pages: () => [[row]] }));
  for (const { rank, isPlaced } of matches) if (isPlaced) byRank[rank] = undefined;
  for (const group of groups) byRank[group.rank] = group;
  for (const group of byRank) {
    let startsGroup = true;
    for await (const page of group?.pages() ?? []) {
      yield Object.assign(new ResultPage(page, context), { startsGroup });
      startsGroup = false;
    }
  }
}
