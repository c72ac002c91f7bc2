/** Pages through the events before and after one event in its source. */

import { MAX_EVENT_LINES } from '../../event/limits.js';
import { EventCursor } from '../../fields/event-fields.js';
import { type Clause, combine } from '../../match/clause.js';
import { ALL_FIELDS } from '../../spl/rows/required-fields.js';
import { eventsAtLines, type FoundEvent } from '../../store/read/source-events.js';
import type { QueryContext } from '../query-context.js';
import type { PageMaker } from './page-maker.js';
import { matchesFrom } from './paging.js';
import { isBeyond } from './position.js';
import type { NeighboursRequest, Page } from './requests.js';

type LineReader = (firstLine: number, lastLine: number) => Promise<FoundEvent[]>;

export async function neighboursPage(
  context: QueryContext,
  request: NeighboursRequest,
  maker: PageMaker,
): Promise<Page> {
  const { after, direction, limit } = request;
  const origin = await findEvent(context, request);
  if (!origin) return maker.finish(true);
  const buckets = await context.store.bucketsOfSource(origin.index, origin.stream.sourceId);
  const read: LineReader = (firstLine, lastLine) =>
    eventsAtLines(context.store.files, buckets, { sourceId: origin.stream.sourceId, firstLine, lastLine });
  const makeRow = context.fields.rowMaker(ALL_FIELDS);
  const from = after?.[0] ?? (direction === 1 ? 0 : await lastLineOf(read, request.line));
  // The second try reaches past the longest possible event.
  for (const reach of [limit * 2, MAX_EVENT_LINES * 2]) {
    const found = (await (direction === 1 ? read(from, from + reach) : read(from - reach, from)))
      .map((event) => ({ ...event, place: placeInSource(event.slice, event.i) }))
      .filter(({ place }) => isBeyond(place, request));
    for (const { slice, i, place } of (direction === 1 ? found : found.reverse()).slice(0, limit)) {
      maker.add(place, makeRow(new EventCursor(slice, origin.index).moveTo(i)));
    }
    if (found.length > 0) return maker.finish(false);
  }
  return maker.finish(true);
}

/** A line at or a little after the last event's, found by doubling and then halving the step. */
async function lastLineOf(read: LineReader, known: number): Promise<number> {
  const goesOn = async (line: number): Promise<boolean> => (await read(line, line + MAX_EVENT_LINES)).length > 0;
  let [line, step] = [known, MAX_EVENT_LINES];
  for (; await goesOn(line + step); step *= 2) line += step;
  for (step /= 2; step >= MAX_EVENT_LINES; step /= 2) if (await goesOn(line + step)) line += step;
  return line + MAX_EVENT_LINES;
}

function placeInSource({ lines, writers, sequences }: EventCursor['events'], i: number): number[] {
  return [lines[i], writers[i], sequences[i], 0];
}

/** Finds the event, to learn its source id. The source's name will not do, as rotation gives it to another file. */
async function findEvent(context: QueryContext, request: NeighboursRequest): Promise<EventCursor | undefined> {
  const { host, source, line, time } = request;
  const tests = Object.entries({ host, source, _line: String(line) }).map(
    ([field, value]): Clause => ({ kind: 'field', field, comparison: '=', value, matchCase: false }),
  );
  const range = { earliest: time, latest: time + 1 };
  for await (const page of matchesFrom(context, combine('and', tests), range, { direction: 1 })) return page.event(0);
  return undefined;
}
