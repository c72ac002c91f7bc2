/** Does one task of a search: turns some slices of one bucket into a partial result. It runs in any thread. */

import type { FileSystem } from '../../base/file-system.js';
import { isUnreadable } from '../../bucket/bucket.js';
import { type EventSet, has, nextEvent } from '../../bucket/event-set.js';
import type { BucketReader } from '../../bucket/reader.js';
import type { Events } from '../../event/events.js';
import type { FileEvents } from '../../event/log-files.js';
import { EventCursor } from '../../fields/event-fields.js';
import { compileMatcher, type Matcher } from '../../match/matcher.js';
import type { Aggregate, Counter, Environment, Step, StreamingStage } from '../../spl/command.js';
import type { Row } from '../../spl/rows/row.js';
import { startStages } from '../../spl/runtime/run.js';
import { withBucket } from '../../store/catalog/snapshot.js';
import { noCounts, readCounts, type ScanCounts, unavailable, type Verdict } from '../funnel.js';
import type { CandidateSlice } from '../prune/prune-bucket.js';
import { onlyUseOfRaw } from './block-rows.js';
import { BlockScanner } from './block-scanner.js';
import { FieldReaders } from './field-readers.js';
import { aggregateSink, type MatchSink, runSink } from './match-sink.js';
import type { Rest, ScanPlan, SliceTask, TaskResult } from './task.js';
import { type VisibilityTest, visibilityTest } from './visibility.js';

/** Decoding a whole slice at once pays when more than this many of its events are read. */
const MANY_EVENTS = 24;

/** What a task has found so far. */
interface Found {
  readonly index: string;
  readonly sink: MatchSink;
  readonly counts: ScanCounts;
  readonly failures: Verdict[];
  readonly termsHit: Set<string>;
}

interface Progress extends Found {
  readonly task: SliceTask;
  rest?: Rest;
}

export class Scanner {
  aggregate: Aggregate | undefined;
  private readonly matches: Matcher<EventCursor>;
  private readonly makeRow: (event: EventCursor) => Row;
  private readonly isRepeatable: boolean;
  private blocks: BlockScanner | undefined;

  private constructor(
    private readonly files: FileSystem,
    private readonly plan: ScanPlan,
    readonly stages: readonly StreamingStage[],
    private readonly startAggregate: () => Aggregate | undefined,
    private readonly fields: FieldReaders,
    private readonly steps: readonly Step[],
  ) {
    this.aggregate = startAggregate();
    // Only `random()` gives two results for one row, and `foreach` could spell it from a field's name.
    this.isRepeatable = !steps.some(({ name, text }) => name === 'foreach' || /random\s*\(/i.test(text));
    this.matches = compileMatcher(plan.clause, fields);
    this.makeRow = fields.rowMaker(plan.required);
  }

  /** The steps are streaming ones, and then perhaps a mergeable one. */
  static async start(
    files: FileSystem,
    plan: ScanPlan,
    steps: readonly Step[],
    environment: Environment,
    fields = new FieldReaders(plan.added, environment),
  ): Promise<Scanner> {
    const stages = await startStages(steps, environment);
    const last = steps.at(-1)?.command;
    const startAggregate = (): Aggregate | undefined =>
      last?.kind === 'mergeable' ? last.start(environment) : undefined;
    return new Scanner(files, plan, stages, startAggregate, fields, steps);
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
    const progress: Progress = { ...this.startSink(task.stored.index), task };
    await withBucket(this.files, task.stored, async (reader) => {
      if (task.slices[0].filter) for (const info of task.slices) await this.scanBlock(reader, info, progress);
      else await this.scanSlices(reader, progress);
      Object.assign(progress.counts, readCounts(reader));
    });
    const { sink, counts, failures, termsHit, rest } = progress;
    return { counts, failures, termsHit, rest, run: sink.finish() };
  }

  /** Scans events that are in no bucket. */
  scanBatch({ events, index, candidates }: FileEvents): TaskResult {
    const found = this.startSink(index);
    const { earliest, latest } = this.plan.range;
    this.scanEvents(events, candidates, 0, ({ times }, i) => times[i] >= earliest && times[i] < latest, false, found);
    return { ...found, run: found.sink.finish() };
  }

  private startSink(index: string): Found {
    const { stages, aggregate, plan } = this;
    const sink = aggregate
      ? aggregateSink(stages, aggregate, plan.direction, this.isRepeatable)
      : runSink(stages, index, plan.direction);
    return { index, sink, counts: noCounts(), failures: [], termsHit: new Set() };
  }

  private async scanSlices(reader: BucketReader, progress: Progress): Promise<void> {
    const { task, counts } = progress;
    for (const [i, slice] of (await reader.readSlices(task.slices)).entries()) {
      if (slice instanceof Error) {
        progress.failures.push(unavailable(slice));
        continue;
      }
      const info = task.slices[i];
      const isVisible = visibilityTest(task.stored, this.plan.range, info);
      this.scanEvents(slice, task.events, info.firstEvent, isVisible, task.isExact, progress);
      counts.inflated += Number(slice.isInflated);
      counts.inflatedBytes += slice.isInflated ? slice.rawBytes : 0;
    }
  }

  private async scanBlock(reader: BucketReader, info: CandidateSlice, progress: Progress): Promise<void> {
    const { task, sink, counts } = progress;
    this.blocks ??= new BlockScanner(this.plan, this.fields, onlyUseOfRaw(this.steps));
    try {
      const block = await (reader.openBlock as NonNullable<BucketReader['openBlock']>)(info);
      try {
        const { rebuilt, rest } = await this.blocks.scan(block, reader, task, info, sink, counts);
        if (rebuilt) this.scanEvents(rebuilt.slice, rebuilt.rows, 0, undefined, rebuilt.passed, progress);
        progress.rest = rest;
        if (task.window?.from) return;
        counts.inflated += Math.sign(block.inflatedBytes);
        counts.inflatedBytes += block.inflatedBytes;
      } finally {
        block.close();
      }
    } catch (error) {
      if (!isUnreadable(error)) throw error;
      progress.failures.push(unavailable(error));
    }
  }

  /** The slice's first event is number `first` in `candidates`. `passed` says which candidates need no matcher. */
  private scanEvents(
    slice: Events,
    candidates: EventSet | undefined,
    first: number,
    isVisible: VisibilityTest | undefined,
    passed: EventSet | boolean,
    { index, sink, counts, termsHit }: Found,
  ): void {
    const { list } = this.fields;
    const event = new EventCursor(slice, index);
    let examined = 0;
    for (let i = 0; i < slice.count; i++) {
      if (candidates) i = nextEvent(candidates, first + i, first + slice.count) - first;
      if (i >= slice.count) break;
      if (isVisible && !isVisible(slice, i)) continue;
      if (++examined === MANY_EVENTS) event.expectMany();
      event.moveTo(i);
      if (!(typeof passed === 'boolean' ? passed : has(passed, i)) && !this.matches(event)) continue;
      counts.matched++;
      if (list) for (const entry of list.foundIn(event.text)) termsHit.add(entry);
      sink.add(event, sink.needsRows ? this.makeRow(event) : undefined);
    }
    counts.examined += examined;
  }
}
