/** Computes one function over a window of rows, for streamstats. The cost per row does not grow with the window. */

import type { Rank } from '../../command.js';
import { keptValue, type Row, type Value } from '../../rows/row.js';
import type { StatsCall } from '../../stats/aggregation.js';
import { Queue } from '../../stats/queue.js';
import {
  ENTRY_BYTES,
  type Reducer,
  type ReducerContext,
  type Running,
  type Single,
  textBytes,
} from '../../stats/reducer.js';
import { STATE_BYTES } from '../../stats/summary.js';

/** A window of values. A row's number is the first element of its rank. */
export interface Window {
  add(value: Single, row: Row, rank: Rank): void;
  /** Removes the rows up to and including this row number. Absent if the window never slides. */
  dropThrough?(number: number): void;
  result(): Value | undefined;
}

export function windowMaker(
  call: StatsCall,
  context: ReducerContext,
  allNumbers: boolean,
  slides: boolean,
): () => Window {
  const reducer = call.reducer(context, allNumbers);
  const { running } = reducer;
  if (running) return () => (slides ? new RemovingWindow(running(), context.memory) : running());
  if (slides) {
    // The window discards states as it slides, so it charges their memory itself and the reducer must not.
    const uncounted = call.reducer({ ...context, memory: { add() {} } }, allNumbers);
    return () => new MergingWindow(uncounted, context.memory);
  }
  return () => {
    const state = reducer.create();
    return { add: (value, row, rank) => reducer.add(state, value, row, rank), result: () => reducer.result(state) };
  };
}

class RemovingWindow implements Window {
  private readonly entries = new Queue<{ readonly number: number; readonly value: Single }>();

  constructor(
    private readonly running: Running,
    private readonly memory: ReducerContext['memory'],
  ) {}

  add(value: Single, _row: Row, rank: Rank): void {
    this.memory.add(ENTRY_BYTES + textBytes(value));
    this.entries.push({ number: rank[0], value: keptValue(value) as Single });
    this.running.add(value);
  }

  dropThrough(number: number): void {
    while ((this.entries.first?.number ?? Infinity) <= number) {
      const { value } = this.entries.shift();
      this.memory.add(-ENTRY_BYTES - textBytes(value));
      this.running.remove(value);
    }
  }

  result(): Value | undefined {
    return this.running.result();
  }
}

interface Entry {
  readonly number: number;
  readonly bytes: number;
  readonly state: unknown;
}

/** A window for functions that cannot remove a value, such as `max`. It is a two-stack queue, which only merges. */
class MergingWindow implements Window {
  /** A stack with the oldest entry on top (last). Each entry's state includes those of the entries below it. */
  private older: Entry[] = [];
  private newer: Entry[] = [];
  private allNewer: unknown;

  constructor(
    private readonly reducer: Reducer,
    private readonly memory: ReducerContext['memory'],
  ) {
    this.allNewer = reducer.create();
  }

  add(value: Single, row: Row, rank: Rank): void {
    const { reducer } = this;
    const entry = { number: rank[0], bytes: ENTRY_BYTES + STATE_BYTES + textBytes(value), state: reducer.create() };
    this.memory.add(entry.bytes);
    reducer.add(entry.state, value, row, rank);
    reducer.merge(this.allNewer, entry.state);
    this.newer.push(entry);
  }

  dropThrough(number: number): void {
    while (((this.older.at(-1) ?? this.newer[0])?.number ?? Infinity) <= number) {
      if (this.older.length === 0) this.turnOver();
      this.memory.add(-(this.older.pop() as Entry).bytes);
    }
  }

  result(): Value | undefined {
    const { reducer, older } = this;
    const state = reducer.create();
    if (older.length > 0) reducer.merge(state, older[older.length - 1].state);
    reducer.merge(state, this.allNewer);
    return reducer.result(state);
  }

  private turnOver(): void {
    const older = this.newer.reverse();
    for (let i = 1; i < older.length; i++) this.reducer.merge(older[i].state, older[i - 1].state);
    this.older = older;
    this.newer = [];
    this.allNewer = this.reducer.create();
  }
}
