/** Does one task of a search: turns some slices of one bucket into a partial result. It runs in any thread. */

import type { FileSystem } from '../../base/file-system.js';
import { nextEvent } from '../../bucket/event-set.js';
import type { Slice, SliceInfo } from '../../bucket/reader.js';
import { EventBatch, type Events } from '../../event/events.js';
import { EventCursor } from '../../fields/event-fields.js';
import type { Clause } from '../../match/clause.js';
import { compileMatcher, type Matcher } from '../../match/matcher.js';
import type { Aggregate, Counter, Environment, Step, StreamingStage } from '../../spl/command.js';
import type { TimeRange } from '../../spl/context.js';
import type { RequiredFields } from '../../spl/rows/required-fields.js';
import { keepRow, type Row } from '../../spl/rows/row.js';
import { chainStages, startStages } from '../../spl/runtime/run.js';
import { isHidden, type StoredBucket, withBucket } from '../../store/catalog/snapshot.js';
import { noCounts, readCounts, type ScanCounts, unavailable, type Verdict } from '../funnel.js';
import type { Candidates } from '../prune/prune-bucket.js';
import type { AddedFields } from './added-fields.js';
import { FieldReaders } from './field-readers.js';
import { type Direction, sortedNumbers } from './order.js';

export interface ScanPlan {
  readonly clause: Clause;
  readonly range: TimeRange;
  readonly direction: Direction;
  /** The fields to extract from each event for the pushed-down steps. */
  readonly required: RequiredFields;
  readonly added: AddedFields;
}

/** About a megabyte of text: enough to repay the trip to a worker, and small enough to share out evenly. */
export const MAX_TASK_SLICES = 16;

/** Some of a bucket's candidates. */
export interface SliceTask extends Candidates {
  readonly stored: StoredBucket;
}

/** Matches in order: `order` lists their numbers in `events`, and in `rows` if commands have made rows of them. */
export interface Run {
  readonly index: string;
  readonly events: Events;
  readonly order: Uint32Array;
  readonly rows?: readonly Row[];
  readonly bytes: number;
}

export interface TaskResult {
  readonly counts: ScanCounts;
  /** One for each slice that could not be read. */
  readonly failures: readonly Verdict[];
  /** The entries of the list of terms that the matches have. */
  readonly termsHit: ReadonlySet<string>;
  /** Absent if nothing matched, or if the matches went into the aggregate. */
  readonly run?: Run;
}

/** Decoding a whole slice at once pays when more than this many of its events are read. */
const MANY_EVENTS = 24;

export class Scanner {
  aggregate: Aggregate | undefined;
  private readonly matches: Matcher<EventCursor>;
  private readonly makeRow: (event: EventCursor) => Row;

  private constructor(
    private readonly files: FileSystem,
    private readonly plan: ScanPlan,
    readonly stages: readonly StreamingStage[],
    private readonly startAggregate: () => Aggregate | undefined,
    private readonly fields: FieldReaders,
  ) {
    this.aggregate = startAggregate();
    this.matches = compileMatcher(plan.clause, fields);
    this.makeRow = fields.rowMaker(plan.required);
  }

  /** The steps are streaming ones, and then perhaps a mergeable one. */
  static async start(
    files: FileSystem,
    plan: ScanPlan,
    steps: readonly Step[],
    environment: Environment,
    fields = new FieldReaders(plan.added),
  ): Promise<Scanner> {
    const stages = await startStages(steps, environment);
    const last = steps.at(-1)?.command;
    const startAggregate = (): Aggregate | undefined =>
      last?.kind === 'mergeable' ? last.start(environment) : undefined;
    return new Scanner(files, plan, stages, startAggregate, fields);
  }

  /** Gives the aggregate's state, and starts an empty one. */
  takeState(): unknown {
    const state = this.aggregate?.state();
    this.aggregate = this.startAggregate();
    return state;
  }

  /** Present if matches can be counted without being read. */
  get counter(): Counter | undefined {
    return this.stages.length === 0 ? this.aggregate?.counter : undefined;
  }

  async scan(task: SliceTask): Promise<TaskResult> {
    const counts = noCounts();
    const slices = await withBucket(this.files, task.stored, async (reader) => {
      const read = await reader.readSlices(task.slices);
      Object.assign(counts, readCounts(reader));
      return read;
    });

    const termsHit = new Set<string>();
    const { list } = this.fields;
    const eachMatch = (use: (event: EventCursor) => void): void => {
      const noteAndUse = (event: EventCursor): void => {
        for (const entry of list?.foundIn(event.text) ?? []) termsHit.add(entry);
        use(event);
      };
      slices.forEach((slice, i) => {
        if (!(slice instanceof Error)) this.scanSlice(task, task.slices[i], slice, counts, list ? noteAndUse : use);
      });
    };
    return {
      counts,
      failures: slices.flatMap((slice) => (slice instanceof Error ? [unavailable(slice)] : [])),
      termsHit,
      run: this.aggregate
        ? this.aggregateMatches(eachMatch, this.aggregate)
        : this.collect(eachMatch, task.stored.index),
    };
  }

  private scanSlice(
    task: SliceTask,
    info: SliceInfo,
    slice: Slice,
    counts: ScanCounts,
    use: (event: EventCursor) => void,
  ): void {
    const { earliest, latest } = this.plan.range;
    const isWithinRange = info.earliest >= earliest && info.latest < latest;
    const hidesSome = task.stored.tombstones.length > 0 || task.stored.seen !== undefined;
    const event = new EventCursor(slice, task.stored.index);
    let examined = 0;
    const { events } = task;
    const { firstEvent } = info;
    for (let i = 0; i < slice.count; i++) {
      if (events) i = nextEvent(events, firstEvent + i, firstEvent + slice.count) - firstEvent;
      if (i >= slice.count) break;
      if (!isWithinRange && (slice.times[i] < earliest || slice.times[i] >= latest)) continue;
      if (hidesSome && isHidden(task.stored, slice.writers[i], slice.sequences[i])) continue;
      if (++examined === MANY_EVENTS) event.expectMany();
      event.moveTo(i);
      if (!task.isExact && !this.matches(event)) continue;
      counts.matched++;
      use(event);
    }
    counts.examined += examined;
    if (slice.isInflated) {
      counts.inflated++;
      counts.inflatedBytes += slice.rawBytes;
    }
  }

  private aggregateMatches(eachMatch: (use: (event: EventCursor) => void) => void, aggregate: Aggregate): undefined {
    const { direction } = this.plan;
    const rank: [number, number, number, number] = [0, 0, 0, 0];
    const feed = chainStages(this.stages, (row) => {
      rank[3]++;
      aggregate.add(row, rank);
    });
    eachMatch((event) => {
      const { events, i } = event;
      rank[0] = events.times[i] * direction;
      rank[1] = events.writers[i] * direction;
      rank[2] = events.sequences[i] * direction;
      rank[3] = 0;
      feed(this.makeRow(event));
    });
    return undefined;
  }

  private collect(eachMatch: (use: (event: EventCursor) => void) => void, index: string): Run | undefined {
    const batch = new EventBatch();
    const rows: Row[] | undefined = this.stages.length > 0 ? [] : undefined;
    let rowBytes = 0;
    let current: EventCursor;
    const feed = chainStages(this.stages, (row) => {
      batch.addWithoutText(current.events, current.i);
      rowBytes += keepRow(row);
      rows?.push(row);
    });
    eachMatch((event) => {
      current = event;
      if (rows) feed(this.makeRow(event));
      else batch.addCopy(event.events, event.i);
    });
    if (batch.count === 0) return undefined;
    const events = batch.seal();
    return {
      index,
      events,
      order: sortedNumbers(events, this.plan.direction),
      rows,
      bytes: batch.memoryBytes + rowBytes,
    };
  }
}
