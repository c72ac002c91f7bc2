/** A timeline holds a state for each cell of a time axis. Timelines that share an axis end up with the same bins. */

import { ENTRY_BYTES, type Mergeable, type ReducerContext } from './reducer.js';
import type { TimeAxis } from './time-axis.js';

export interface Timeline<Cell> {
  /** The axis's level when these cells were made. If the axis is now coarser, they must be regrouped. */
  level: number;
  /** The cells, keyed by start time. */
  cells: Map<number, Cell>;
}

export class Timelines<Cell> implements Mergeable<Timeline<Cell>> {
  constructor(
    private readonly axis: TimeAxis,
    private readonly inner: Mergeable<Cell>,
    private readonly memory: ReducerContext['memory'],
    /** Whether empty bins will be shown too. If so, a range with too many bins is rejected early. */
    private readonly isContinuous = true,
  ) {
    if (isContinuous) axis.refuseTooMany();
  }

  create(): Timeline<Cell> {
    this.memory.add(4 * ENTRY_BYTES);
    return { level: this.axis.level, cells: new Map() };
  }

  cellAt(timeline: Timeline<Cell>, micros: number): Cell {
    const { axis } = this;
    const start = axis.cellStartOf(micros);
    if (timeline.level < axis.level) {
      timeline.cells = this.regrouped(timeline, (time) => axis.cellAround(time)[0]);
      timeline.level = axis.level;
    }
    let cell = timeline.cells.get(start);
    if (cell === undefined) {
      if (this.isContinuous) axis.refuseTooMany();
      this.memory.add(ENTRY_BYTES);
      cell = this.inner.create();
      timeline.cells.set(start, cell);
    }
    return cell;
  }

  merge(timeline: Timeline<Cell>, other: Timeline<Cell>): void {
    this.axis.coarsen(other.level);
    for (const [start, cell] of other.cells) this.inner.merge(this.cellAt(timeline, start), cell);
  }

  /** Returns the cells, keyed by bin index. Nothing may be added to the timeline afterwards. */
  finish(timeline: Timeline<Cell>): Map<number, Cell> {
    const { bins } = this.axis;
    timeline.cells = this.regrouped(timeline, (time) => bins.startOf(bins.indexOf(time)));
    return new Map(Array.from(timeline.cells, ([start, cell]) => [bins.indexOf(start), cell]));
  }

  private regrouped({ cells }: Timeline<Cell>, startOf: (micros: number) => number): Map<number, Cell> {
    const merged = new Map<number, Cell>();
    for (const [time, cell] of cells) {
      const start = startOf(time);
      const held = merged.get(start);
      if (held === undefined) merged.set(start, cell);
      else this.inner.merge(held, cell);
    }
    return merged;
  }
}
