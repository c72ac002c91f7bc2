/**
 * Gives a page of a search's results, from any position and in either direction. Nothing is kept between pages.
 *
 * Invariant: pages that follow one another give every row once. A time alone could not say where to go on, since any
 * number of events can share one, so an event's position includes its id.
 */

import type { Bounds } from '../../event/bounds.js';
import type { EventCursor } from '../../fields/event-fields.js';
import { type Clause, combine } from '../../match/clause.js';
import type { Pipeline, SearchClause } from '../../spl/command.js';
import type { TimeRange } from '../../spl/context.js';
import type { Row } from '../../spl/rows/row.js';
import { chainStages, requiredFieldsOf, startStages } from '../../spl/runtime/run.js';
import { resolveSubsearches } from '../../spl/runtime/subsearch.js';
import { entryOf } from '../../store/catalog/snapshot.js';
import { Execution, environmentOf } from '../execution.js';
import { planSearch } from '../planner.js';
import type { QueryContext } from '../query-context.js';
import type { MatchPage } from '../scan/page.js';
import type { PageMaker } from './page-maker.js';
import { isBeyond } from './position.js';
import type { Page, Paging, RowPosition } from './requests.js';

export async function timelinePage(
  context: QueryContext,
  { filter, steps }: Pipeline,
  paging: Paging,
  maker: PageMaker,
): Promise<Page> {
  const clause = await resolveSubsearches(filter as SearchClause, environmentOf(context));
  const plan = planSearch(context, clause, steps);
  const stages = await startStages(steps, environmentOf(context, plan.range));
  const made: Row[] = [];
  const feed = chainStages(stages, (row) => made.push(row));
  const makeRow = context.fields.rowMaker(requiredFieldsOf(steps));

  for await (const page of matchesFrom(context, combine('and', [plan.clause, ...plan.hints]), plan.range, paging)) {
    const lastRow = paging.direction * Number.MAX_SAFE_INTEGER;
    if (!isBeyond(placeOf(page.event(page.length - 1), lastRow), paging)) continue;
    for (let i = 0; i < page.length; i++) {
      const event = page.event(i);
      if (!isBeyond(placeOf(event, lastRow), paging)) continue;
      feed(makeRow(event));
      const rows = [...made.splice(0).entries()];
      for (const [number, row] of paging.direction === 1 ? rows : rows.reverse()) {
        const place = placeOf(event, number);
        if (isBeyond(place, paging)) maker.add(place, row);
        if (maker.isFull) return maker.finish(false);
      }
    }
  }
  return maker.finish(true);
}

/** The key ends with the row's number, because a command can make several rows of one event. */
function placeOf({ events, i }: EventCursor, row: number): RowPosition {
  return [events.times[i], events.writers[i], events.sequences[i], row];
}

/** The matches from the time of `paging.after` on. The first few may share that time, and sort before it. */
export async function* matchesFrom(
  context: QueryContext,
  clause: Clause,
  range: TimeRange,
  paging: Omit<Paging, 'limit'>,
): AsyncGenerator<MatchPage> {
  const { after, direction } = paging;
  const earliest = after && direction === 1 ? Math.max(range.earliest, after[0]) : range.earliest;
  const latest = after && direction === -1 ? Math.min(range.latest, after[0] + 1) : range.latest;
  if (earliest >= latest) return;
  // `earliest=0` means all time. With no such bound, the request's range would apply again where the query undid it.
  const isUndone = !Number.isFinite(earliest) && Number.isFinite(context.settings.requested.earliest);
  const ends = { earliest: isUndone ? 0 : earliest, latest };
  const bounds = (['earliest', 'latest'] as const)
    .map((bound) => ({ kind: 'time', field: '_time', bound, micros: ends[bound] }) as const)
    .filter(({ micros }) => Number.isFinite(micros));
  const filter = { clause: combine('and', [clause, ...bounds]), subsearches: [] };
  const entries = context.store.entries().filter((stored) => isBeyond(farEndOf(entryOf(stored), direction), paging));
  for await (const page of new Execution(context, { filter, steps: [] }, direction, { entries }).pages())
    yield page.content as MatchPage;
}

function farEndOf(bounds: Bounds, direction: number): RowPosition {
  return direction === 1
    ? [bounds.latest, bounds.maxWriter, bounds.maxSequence, Number.MAX_SAFE_INTEGER]
    : [bounds.earliest, bounds.minWriter, bounds.minSequence, -1];
}

/** Pages through rows that commands have ordered, by running the search again and dropping the rows before the page. */
export async function numberedPage(
  context: QueryContext,
  pipeline: Pipeline,
  paging: Paging,
  maker: PageMaker,
): Promise<Page> {
  const { after, direction, limit } = paging;
  const execution = new Execution(context, pipeline, -1);
  const latest: [number, Row][] = [];
  let number = -1;
  const wanted = direction === 1 ? (after?.[0] ?? -1) + limit + 2 : after && after[0] + 1;
  reading: for await (const page of execution.pages(undefined, wanted)) {
    for (const row of page.rows()) {
      number++;
      if (direction === -1 && after && number >= after[0]) break reading;
      if (direction === -1) latest.push([number, row]);
      else if (maker.isFull) return maker.finish(false, execution.columns);
      else if (isBeyond([number], paging)) maker.add([number], row);
    }
    latest.splice(0, latest.length - limit);
  }
  const kept = latest.slice(-limit);
  for (const [place, row] of kept.toReversed()) maker.add([place], row);
  return maker.finish(kept.length === 0 || kept[0][0] === 0, execution.columns);
}
