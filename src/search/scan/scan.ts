/** One pass of a plan over the buckets: narrows each when it is reached, and hands out its slices as tasks. */

import { reasonAndRemedy } from '../../base/errors.js';
import type { FileSystem } from '../../base/file-system.js';
import type { CountPushdown, SliceInfo } from '../../bucket/reader.js';
import type { Counter } from '../../spl/command.js';
import { type StoredBucket, withBucket } from '../../store/catalog/snapshot.js';
import { type BucketReport, FROZEN_LOSS, type Funnel, tallyOfReads } from '../funnel.js';
import type { Plan } from '../plan.js';
import { keepsNone } from '../prune/index-query.js';
import { type Candidates, narrowBucket, overlaps } from '../prune/prune-bucket.js';
import { foldMatches } from './aggregate.js';
import type { Run } from './scanner.js';
import { REMOTE_WIDTH, type Runner } from './task-runner.js';

export interface ScanOptions {
  readonly files: FileSystem;
  readonly plan: Plan;
  readonly scan: boolean;
  readonly funnel: Funnel;
  readonly runner: Runner;
  readonly signal: AbortSignal | undefined;
  warn(message: string): void;
}

const SKIPS = { time: 'skippedByTime', filter: 'skippedByFilter', lexicon: 'skippedByLexicon' } as const;

export class BucketScan {
  /** The buckets that the time range leaves. */
  readonly reports: BucketReport[] = [];
  readonly runner: Runner;
  readonly plan: Plan;
  readonly funnel: Funnel;

  constructor(
    buckets: readonly StoredBucket[],
    protected readonly options: ScanOptions,
  ) {
    ({ runner: this.runner, plan: this.plan, funnel: this.funnel } = options);
    for (const stored of buckets) {
      // An index that the query leaves out is no part of the search at all.
      if (keepsNone(this.plan.narrowingFor(stored.index).need)) continue;
      const report = this.funnel.enter(stored);
      if (overlaps(stored.bucket, this.plan.range)) this.reports.push(report);
      else this.funnel.settle(report, 'skippedByTime');
    }
  }

  get isScan(): boolean {
    return this.options.scan;
  }

  /** Undefined if the bucket is skipped. */
  narrow(report: BucketReport, absorb?: CountPushdown): Promise<Candidates | undefined> {
    const { files, plan, scan, funnel, signal, warn } = this.options;
    const { stored } = report;
    signal?.throwIfAborted();
    return withBucket(files, stored, async (reader) => {
      const slowedBy: string[] = [];
      const narrowed = await narrowBucket(reader, stored, {
        range: plan.range,
        narrowing: scan ? undefined : plan.narrowingFor(stored.index),
        absorb,
        onSlowed: (damage) => slowedBy.push(reasonAndRemedy(damage)),
        onLost: ({ message }) => funnel.settle(report, 'unavailable', message),
      });
      // A disk that is away would otherwise give a warning for each of its buckets, besides the one error.
      if (report.outcome !== 'unavailable') for (const message of slowedBy) warn(message);
      funnel.add(tallyOfReads(reader));
      if (!narrowed.skippedBy) return narrowed;
      if (narrowed.skippedBy === 'frozen') funnel.settle(report, 'unavailable', FROZEN_LOSS);
      else if (report.outcome !== 'searched') funnel.settle(report, SKIPS[narrowed.skippedBy], narrowed.reason);
      return undefined;
    });
  }

  /**
   * Gives a function that narrows the buckets, which must be asked for in about this order. Each remote one takes
   * several round trips, so the next few are begun early: more of them, the further the search has gone.
   */
  inTurn(
    reports: readonly BucketReport[],
    narrow: (report: BucketReport) => Promise<Candidates | undefined> = (report) => this.narrow(report),
  ): (report: BucketReport) => Promise<Candidates | undefined> {
    const waiting = new Set(reports.filter(({ stored }) => stored.bucket.state === 'remote'));
    if (waiting.size === 0) return narrow;
    const begun = new Map<BucketReport, Promise<Candidates | undefined>>();
    let taken = 0;
    return (report) => {
      const result = begun.get(report) ?? narrow(report);
      if (begun.delete(report) || waiting.delete(report)) taken++;
      for (const next of waiting) {
        if (begun.size >= Math.min(taken - 1, REMOTE_WIDTH)) break;
        waiting.delete(next);
        const early = narrow(next);
        // A search that stops early never asks for it.
        early.catch(() => {});
        begun.set(next, early);
      }
      return result;
    };
  }

  /** Gives every match to the aggregate. */
  fold(counter: Counter | undefined): Promise<void> {
    return foldMatches(this, counter);
  }

  /** Resolves once the task is under way. */
  async start(
    report: BucketReport,
    { events, isExact }: Candidates,
    slices: readonly SliceInfo[],
  ): Promise<{ run: Promise<Run | undefined> }> {
    const { funnel, runner, signal } = this.options;
    signal?.throwIfAborted();
    funnel.settle(report, 'searched');
    const { result } = await runner.start({ stored: report.stored, slices, events, isExact });
    const run = result.then(({ tally, losses, hits, run }) => {
      for (const entry of hits) funnel.hits.add(entry);
      funnel.add(tally);
      if (losses.length > 0) funnel.settle(report, 'unavailable', losses[0]);
      return run;
    });
    run.catch(() => {});
    return { run };
  }
}
