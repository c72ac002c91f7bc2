/** Scans a block by its columns. It rebuilds only the events that the matcher must judge, or whose text is wanted. */

import type { ColumnBlock } from '../../bucket/columns.js';
import {
  addEvent,
  allEvents,
  countEvents,
  difference,
  type EventSet,
  intersection,
  isEmpty,
  listEvents,
  noEvents,
} from '../../bucket/event-set.js';
import type { BucketReader, Slice, SliceInfo } from '../../bucket/reader.js';
import type { RegexWords } from '../../fields/regex-subject.js';
import type { ScanCounts } from '../funnel.js';
import type { CandidateSlice } from '../prune/prune-bucket.js';
import type { RowFilter } from '../prune/row-filter.js';
import { BlockFilter } from './block-filter.js';
import { BlockRows } from './block-rows.js';
import { ClauseTests } from './clause-tests.js';
import type { FieldReaders } from './field-readers.js';
import type { MatchSink } from './match-sink.js';
import { compareKeys, moveToEvent, type SortKey, sortedNumbers } from './order.js';
import { ScanLookUps } from './scan-look-up.js';
import type { Rest, ScanPlan, SliceTask } from './task.js';
import { visibilityTest } from './visibility.js';

/** The part of a block that was left to be read as events. */
export interface Rebuilt {
  readonly slice: Slice;
  readonly rows: EventSet;
  /** The rows that are known to match. */
  readonly passed: EventSet;
}

export class BlockScanner {
  private readonly tests: ClauseTests;
  private readonly lookUps = new ScanLookUps();
  private readonly rows: BlockRows | undefined;

  /** `regex` describes the only use that the commands make of `_raw`, if that is known. */
  constructor(
    private readonly plan: ScanPlan,
    fields: FieldReaders,
    regex: RegexWords | undefined,
  ) {
    this.tests = new ClauseTests(plan.clause, fields);
    // A list of terms is looked for in each match's text.
    this.rows = fields.list ? undefined : BlockRows.of(plan.required, fields, regex);
  }

  /** Gives the sink what the columns can answer. It reads all that it needs first, so that damage adds nothing. */
  async scan(
    block: ColumnBlock,
    reader: BucketReader,
    task: SliceTask,
    info: CandidateSlice,
    sink: MatchSink,
    counts: ScanCounts,
  ): Promise<{ rebuilt?: Rebuilt; rest?: Rest }> {
    const { index } = task.stored;
    const filter = new BlockFilter(
      block,
      index,
      this.lookUps.forBlock(reader, info),
      this.tests,
      !(sink.needsRows && this.rows),
    );
    const verdicts = await filter.apply(info.filter as RowFilter, await this.visibleRows(block, task, info));
    const { rows: possible, rest } = await this.inWindow(block, verdicts.possible, task);
    const passed = intersection(possible, verdicts.passed);
    const proved = sink.needsRows && !isEmpty(passed) ? await this.rows?.read(filter, passed) : undefined;
    const others = proved ? difference(possible, proved.rows) : possible;
    const slice = !isEmpty(others) ? await block.events(others) : undefined;

    const answered = proved ? countEvents(proved.rows) : 0;
    if (this.rows && proved && answered > 0) {
      if (sink.addBatch && this.rows.canRepeat) sink.addBatch(this.rows.distinct(block, proved));
      else await this.rows.each(block, index, proved, sink.add);
    }
    counts.examined += answered;
    counts.matched += answered;
    return { rebuilt: slice && { slice, rows: others, passed }, rest };
  }

  private async visibleRows(block: ColumnBlock, { stored }: SliceTask, info: SliceInfo): Promise<EventSet> {
    const isVisible = visibilityTest(stored, this.plan.range, info);
    if (!isVisible) return allEvents(block.count);
    const events = await block.events();
    const rows = noEvents(block.count);
    for (let i = 0; i < block.count; i++) if (isVisible(events, i)) addEvent(rows, i);
    return rows;
  }

  /** Keeps the candidates that the task's window takes, in the search's order. */
  private async inWindow(
    block: ColumnBlock,
    all: EventSet,
    { window }: SliceTask,
  ): Promise<{ rows: EventSet; rest?: Rest }> {
    if (!window || (!window.from && countEvents(all) <= window.take)) return { rows: all };
    const { direction } = this.plan;
    const events = await block.events();
    const order = sortedNumbers(events, direction, listEvents(all, block.count));
    const keyAt = (position: number): SortKey => {
      const key: SortKey = { time: 0, writer: 0, sequence: 0 };
      moveToEvent(key, events, order[position], direction);
      return key;
    };
    const { from } = window;
    const found = from ? order.findIndex((_, position) => compareKeys(keyAt(position), from) >= 0) : 0;
    const start = found < 0 ? order.length : found;
    const end = start + window.take;
    const rows = noEvents(block.count);
    for (const row of order.subarray(start, end)) addEvent(rows, row);
    return end >= order.length ? { rows } : { rows, rest: { first: keyAt(end), taken: end } };
  }
}
