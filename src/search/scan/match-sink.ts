/** Takes the matches of one task: through the pushed-down commands into the aggregate, or into a run of results. */

import { EventBatch } from '../../event/events.js';
import type { EventCursor } from '../../fields/event-fields.js';
import type { Aggregate, StreamingStage } from '../../spl/command.js';
import { keepRow, type Row } from '../../spl/rows/row.js';
import { type RowBatch, rowAt } from '../../spl/rows/row-batch.js';
import { chainStages } from '../../spl/runtime/run.js';
import { type Direction, sortedNumbers } from './order.js';
import type { Run } from './task.js';

export interface MatchSink {
  /** Whether `add` must be given each event's row. */
  readonly needsRows: boolean;
  add(event: EventCursor, row: Row | undefined): void;
  /** Present if one row can stand for several events. */
  readonly addBatch?: (batch: RowBatch) => void;
  /** Undefined if nothing matched, or if the matches went into the aggregate. */
  finish(): Run | undefined;
}

/** `isRepeatable` says that the commands give the same result whenever they are given the same row. */
export function aggregateSink(
  stages: readonly StreamingStage[],
  aggregate: Aggregate,
  direction: Direction,
  isRepeatable: boolean,
): MatchSink {
  const rank: [number, number, number, number] = [0, 0, 0, 0];
  let repeats = 1;
  const feed = chainStages(stages, (row) => {
    rank[3]++;
    aggregate.add(row, rank, repeats);
  });
  const addRepeated = (row: Row, times: number): void => {
    repeats = times;
    feed(row);
  };
  const addBatch = (batch: RowBatch): void => {
    if (stages.length === 0 && aggregate.addBatch?.(batch)) return;
    for (let i = 0; i < batch.weights.length; i++) addRepeated(rowAt(batch, i), batch.weights[i]);
  };
  const needsRank = !aggregate.takesRepeats;
  return {
    needsRows: true,
    add({ events, i }, row) {
      if (needsRank) {
        rank[0] = events.times[i] * direction;
        rank[1] = events.writers[i] * direction;
        rank[2] = events.sequences[i] * direction;
        rank[3] = 0;
      }
      addRepeated(row as Row, 1);
    },
    addBatch: isRepeatable && aggregate.takesRepeats ? addBatch : undefined,
    finish: () => undefined,
  };
}

export function runSink(stages: readonly StreamingStage[], index: string, direction: Direction): MatchSink {
  const batch = new EventBatch();
  const rows: Row[] | undefined = stages.length > 0 ? [] : undefined;
  let rowBytes = 0;
  let current: EventCursor;
  const feed = chainStages(stages, (row) => {
    batch.addWithoutText(current.events, current.i);
    rowBytes += keepRow(row);
    rows?.push(row);
  });
  return {
    needsRows: rows !== undefined,
    add(event, row) {
      current = event;
      if (rows) feed(row as Row);
      else batch.addCopy(event.events, event.i);
    },
    finish() {
      if (batch.count === 0) return undefined;
      const events = batch.seal();
      return { index, events, order: sortedNumbers(events, direction), rows, bytes: batch.memoryBytes + rowBytes };
    },
  };
}
