/** Runs a search whose matches all go into an aggregate, so that their order does not matter. */

import type { CountPushdown } from '../../bucket/reader.js';
import type { Counter } from '../../spl/command.js';
import type { BucketReport } from '../funnel.js';
import { keepsAll } from '../prune/index-query.js';
import type { BucketScan } from './scan.js';
import { MAX_TASK_SLICES } from './scanner.js';

/** With a counter, whatever the catalog or the postings can count exactly is never read. */
export async function foldMatches(sweep: BucketScan, counter: Counter | undefined): Promise<void> {
  const underWay = new Set<Promise<unknown>>();
  let slicesSoFar = 0;
  const narrow = sweep.inTurn(sweep.reports, async (report) =>
    isCountedWhole(sweep, report, counter) ? undefined : sweep.narrow(report, absorber(sweep, report, counter)),
  );
  for (const [i, report] of sweep.reports.entries()) {
    const candidates = await narrow(report);
    if (!candidates) continue;
    const { slices } = candidates;
    slicesSoFar += slices.length;
    // The buckets to come are taken to be like those so far.
    if (slices.length > 0) await sweep.runner.expect((slicesSoFar * sweep.reports.length) / (i + 1));
    for (let first = 0; first < slices.length; first += MAX_TASK_SLICES) {
      const { run } = await sweep.start(report, candidates, slices.slice(first, first + MAX_TASK_SLICES));
      underWay.add(run);
      run.then(
        () => underWay.delete(run),
        () => {},
      );
    }
  }
  await Promise.all(underWay);
}

/** Counts the bucket from the catalog alone, if it can. */
export function isCountedWhole(sweep: BucketScan, report: BucketReport, counter: Counter | undefined): boolean {
  const { bucket, index } = report.stored;
  const { need, isExact } = sweep.plan.narrowingFor(index);
  if (!isExact || !keepsAll(need)) return false;
  return absorber(sweep, report, counter)?.(bucket.earliest, bucket.latest, bucket.events) ?? false;
}

/** The index still counts the events that a search must pass over, so a bucket with any is read. */
function absorber(
  { plan, funnel, isScan }: BucketScan,
  report: BucketReport,
  counter: Counter | undefined,
): CountPushdown | undefined {
  if (!counter || isScan) return undefined;
  if (report.stored.superseded.length > 0 || report.stored.bucket.state === 'frozen') return undefined;
  return (earliest, latest, count) => {
    if (earliest < plan.range.earliest || latest >= plan.range.latest || !counter.isOneBin(earliest, latest))
      return false;
    counter.add(earliest, count);
    funnel.add({ matched: count });
    funnel.settle(report, 'searched');
    return true;
  };
}
