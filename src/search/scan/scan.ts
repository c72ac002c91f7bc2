/** One pass of a plan over the buckets. It prunes each entry when it is reached, and hands out slices as tasks. */

import { reasonAndRemedy } from '../../base/errors.js';
import { isFrozen } from '../../bucket/bucket.js';
import type { CountPushdown } from '../../bucket/reader.js';
import type { Counter } from '../../spl/command.js';
import { sampleOf } from '../../store/catalog/entry.js';
import { entryOf, isStoredBucket, type StoredEntry, withBucket } from '../../store/catalog/snapshot.js';
import { type BucketReport, FROZEN, type Funnel, type Report, readCounts, unavailable } from '../funnel.js';
import type { Plan } from '../plan.js';
import { keepsAll, keepsNone } from '../prune/index-query.js';
import {
  type CandidateSlice,
  type Candidates,
  type PruneOptions,
  pruneBucket,
  pruneByPlan,
} from '../prune/prune-bucket.js';
import { type ManifestInScan, type ManifestOptions, ManifestScan, type Unpruned } from './manifest-scan.js';
import { prefetching } from './prefetch.js';
import { type Runner, type SliceTask, sliceBytesOf, slicesFor, type TaskResult } from './task.js';

export interface ScanOptions extends ManifestOptions {
  readonly runner: Runner;
}

/** Gives the slices of a bucket that can match, or undefined if the whole bucket is skipped. */
export type Pruner = (report: BucketReport) => Promise<Candidates | undefined>;

/** The text in a task that returns no matches: enough to repay the trip to a worker, and little enough to share out. */
const AGGREGATE_TASK_BYTES = 6 * 1024 * 1024;

const SKIPS = { time: 'skippedByTime', filter: 'skippedByFilter', lexicon: 'skippedByLexicon' } as const;

export class BucketScan {
  /** The given entries that overlap the time range. */
  readonly top: Unpruned;
  readonly manifests: ManifestScan;
  readonly runner: Runner;
  readonly plan: Plan;
  readonly funnel: Funnel;

  constructor(
    entries: readonly StoredEntry[],
    protected readonly options: ScanOptions,
  ) {
    ({ runner: this.runner, plan: this.plan, funnel: this.funnel } = options);
    this.manifests = new ManifestScan(options);
    // The buckets of an index that the query excludes are not even counted as skipped.
    this.top = this.manifests.admit(
      entries.filter((stored) => !keepsNone(this.plan.pruningFor(stored, true).indexQuery)),
    );
  }

  /** Gives a pruner for these buckets, which must be asked for in about this order. */
  prefetching(reports: readonly BucketReport[], prune: Pruner = (report) => this.prune(report)): Pruner {
    return prefetching(
      reports.filter(({ stored }) => stored.bucket.state === 'remote'),
      prune,
    );
  }

  /** Feeds every match to the aggregate, in any order. With a counter, what the index can count is never read. */
  async aggregate(counter: Counter | undefined): Promise<void> {
    const isUncounted = ({ stored, report }: ManifestInScan): boolean =>
      !this.countFromCatalog(report, stored, counter);
    for await (const reports of this.manifests.batches(this.top, isUncounted))
      await this.aggregateBuckets(
        reports.filter((report) => !this.countFromCatalog(report, report.stored, counter)),
        counter,
      );
  }

  protected async aggregateBuckets(reports: readonly BucketReport[], counter: Counter | undefined): Promise<void> {
    const { runner } = this;
    const inFlight = new Set<Promise<unknown>>();
    let bytesSoFar = 0;
    const prune = this.prefetching(reports, (report) =>
      this.prune(report, this.countPushdown(report, report.stored, counter)),
    );
    for (const [i, report] of reports.entries()) {
      const candidates = await prune(report);
      if (!candidates) continue;
      const { slices } = candidates;
      const sliceBytes = sliceBytesOf(report.stored.bucket);
      const perTask = slicesFor(AGGREGATE_TASK_BYTES, report.stored.bucket);
      bytesSoFar += slices.length * sliceBytes;
      for (let first = 0; first < slices.length; first += perTask) {
        // The estimate assumes that the remaining buckets are like those so far.
        await runner.expect((slices.length - first) * sliceBytes + (bytesSoFar / (i + 1)) * (reports.length - i - 1));
        const { result } = await this.start(report, candidates, slices.slice(first, first + perTask));
        inFlight.add(result);
        // A task that fails stays in the set, so that its error is thrown below.
        result.then(() => inFlight.delete(result)).catch(() => {});
      }
    }
    await Promise.all(inFlight);
  }

  /** Starts a task, and resolves once it has been handed over. `result` then gives its matches. */
  async start(
    report: BucketReport,
    { events, isExact }: Candidates,
    slices: readonly CandidateSlice[],
    window?: SliceTask['window'],
  ): Promise<{ result: Promise<TaskResult> }> {
    const { funnel, runner, signal } = this.options;
    signal?.throwIfAborted();
    funnel.record(report, { outcome: 'searched' });
    const started = await runner.start({ stored: report.stored, slices, events, isExact, window });
    const result = started.result.then((found) => {
      funnel.add(found.counts, found.termsHit);
      if (found.failures.length > 0) funnel.record(report, found.failures[0]);
      return found;
    });
    result.catch(() => {});
    return { result };
  }

  protected prune(report: BucketReport, pushdown?: CountPushdown): Promise<Candidates | undefined> {
    const { files, plan, scan, funnel, signal, warn } = this.options;
    const { stored } = report;
    signal?.throwIfAborted();
    return withBucket(files, stored, async (reader) => {
      const slowedBy: string[] = [];
      const options: Omit<PruneOptions, 'pruning'> = {
        range: plan.range,
        pushdown,
        onSlowed: (damage) => slowedBy.push(reasonAndRemedy(damage)),
        onLost: (error) => funnel.record(report, unavailable(error)),
        warn,
      };
      const pruned = await (scan
        ? pruneBucket(reader, stored, { ...options, pruning: undefined })
        : pruneByPlan(reader, stored, plan, options));
      // Otherwise a missing disk would give a warning for each of its buckets, besides the one error.
      if (report.outcome !== 'unavailable') for (const message of slowedBy) warn(message);
      funnel.add(readCounts(reader));
      if (!pruned.skippedBy) return pruned;
      if (pruned.skippedBy === 'frozen') funnel.record(report, FROZEN);
      else if (report.outcome !== 'searched')
        funnel.record(report, { outcome: SKIPS[pruned.skippedBy], reason: pruned.reason });
      return undefined;
    });
  }

  /** Counts an entry whose events all match without opening it. Returns whether it could. */
  private countFromCatalog(report: Report, stored: StoredEntry, counter: Counter | undefined): boolean {
    const { earliest, latest, events } = entryOf(stored);
    const { indexQuery, isExact } = this.plan.pruningFor(stored, true);
    if (!isExact || !keepsAll(indexQuery)) return false;
    return this.countPushdown(report, stored, counter)?.(earliest, latest, events) ?? false;
  }

  /** The index's counts include hidden events, so an entry that may have any must be read. */
  private countPushdown(report: Report, stored: StoredEntry, counter: Counter | undefined): CountPushdown | undefined {
    const { plan, funnel, scan } = this.options;
    const hidesAny = stored.tombstones.length > 0 || (isStoredBucket(stored) && stored.seen);
    if (!counter || scan || hidesAny || isFrozen(sampleOf(entryOf(stored)))) return undefined;
    return (earliest, latest, count) => {
      if (earliest < plan.range.earliest || latest >= plan.range.latest || !counter.isOneBin(earliest, latest))
        return false;
      counter.add(earliest, count);
      funnel.add({ matched: count });
      funnel.record(report, { outcome: 'searched' });
      return true;
    };
  }
}
