/** Runs a search whose matches all go into an aggregate, so that their order does not matter. */

import { countRange } from '../bucket/event-set.js';
import type { SlicePlace } from '../bucket/journal.js';
import { mayHold, type Span } from '../events/span.js';
import type { Counter } from '../spl/command.js';
import type { BucketReport } from './funnel.js';
import type { Candidates } from './narrow.js';
import { keepsAll } from './need.js';
import { MAX_TASK_SLICES, type Sweep } from './sweep.js';

/** With a counter, whatever the catalog or the postings can count exactly is never read. */
export async function foldMatches(sweep: Sweep, counter: Counter | undefined): Promise<void> {
  const counting = counter && !sweep.isScan ? new Counting(sweep, counter) : undefined;
  const underWay = new Set<Promise<unknown>>();
  let slicesSoFar = 0;
  for (const [i, report] of sweep.reports.entries()) {
    const candidates = counting?.countedWhole(report) ? undefined : await sweep.narrow(report);
    if (!candidates) continue;
    const slices = candidates.slices.filter((slice) => !counting?.countedSlice(report, candidates, slice));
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

class Counting {
  constructor(
    private readonly sweep: Sweep,
    private readonly counter: Counter,
  ) {}

  countedWhole(report: BucketReport): boolean {
    const { bucket, index } = report.stored;
    const { need, isExact } = this.sweep.plan.narrowingFor(index);
    return isExact && keepsAll(need) && this.counted(report, bucket, bucket.events);
  }

  countedSlice(report: BucketReport, { events, isExact }: Candidates, slice: SlicePlace): boolean {
    return (
      isExact &&
      this.counted(
        report,
        slice,
        events ? countRange(events, slice.firstEvent, slice.firstEvent + slice.events) : slice.events,
      )
    );
  }

  private counted(report: BucketReport, span: Span, count: number): boolean {
    const { plan, funnel } = this.sweep;
    const isWithinRange = span.earliest >= plan.range.earliest && span.latest < plan.range.latest;
    if (!isWithinRange || !this.counter.isOneBin(span.earliest, span.latest)) return false;
    if (report.stored.superseded.some((id) => mayHold(span, id))) return false;
    this.counter.add(span.earliest, count);
    funnel.add({ matched: count });
    funnel.settle(report, 'searched');
    return true;
  }
}
