/**
 * Gives a search's matches in order, reading no more buckets and slices than the reader's progress calls for.
 *
 * Invariant: a match is given only when no unread manifest, bucket or slice could hold one that sorts before it.
 */

import { Heap } from '../../base/heap.js';
import { entryOf, type StoredEntry } from '../../store/catalog/snapshot.js';
import type { BucketReport } from '../funnel.js';
import type { CandidateSlice, Candidates } from '../prune/prune-bucket.js';
import type { ManifestInScan, Opener, Unpruned } from './manifest-scan.js';
import { compareKeys, type Direction, firstKeyOf, type SortKey } from './order.js';
import type { MatchPage } from './page.js';
import { PAGE_MATCHES, RunMerge } from './run-merge.js';
import type { BucketScan, Pruner } from './scan.js';
import { type Run, sliceBytesOf, slicesFor } from './task.js';

/** The text in a task: enough to repay the trip to a worker, and little enough for its matches to wait in memory. */
const MAX_TASK_BYTES = 1024 * 1024;
const MIN_TASK_BYTES = 128 * 1024;
/** A reader that has taken the matches of this much text is likely to want the rest. */
const BYTES_BEFORE_EXPECTING_ALL = 6 * 1024 * 1024;
/** Until a reader has taken `PAGE_MATCHES`, a block gives this many candidates at first, so that a few cost little. */
const FIRST_WINDOW = 256;

/** Something unread: a manifest, a bucket, or the remaining slices of one. */
type Unread = { readonly first: SortKey } & (
  | { readonly kind: 'manifest'; readonly manifest: ManifestInScan; readonly open: Opener }
  | { readonly kind: 'bucket'; readonly report: BucketReport; readonly prune: Pruner }
  | {
      readonly kind: 'slices';
      readonly report: BucketReport;
      readonly candidates: Candidates;
      readonly slices: CandidateSlice[];
      /** For the rest of a single block: how many of its candidates have been read. */
      readonly taken?: number;
    }
);

export class OrderedMatches {
  private readonly unread = new Heap<Unread>((a, b) => compareKeys(a.first, b.first) < 0);
  private readonly inFlight: { readonly first: SortKey; readonly run: Promise<Run | undefined> }[] = [];
  private readonly merge: RunMerge;
  private bytesStarted = 0;
  private matchesGiven = 0;

  constructor(
    private readonly scan: BucketScan,
    private readonly direction: Direction,
    maxWaitingBytes: number | undefined,
  ) {
    this.merge = new RunMerge(direction, maxWaitingBytes);
    this.queue(scan.top);
  }

  private queue({ buckets, manifests }: Unpruned): void {
    const firstOf = ({ stored }: { stored: StoredEntry }): SortKey => firstKeyOf(entryOf(stored), this.direction);
    const inOrder = <T extends { stored: StoredEntry }>(entries: readonly T[]): T[] =>
      entries.toSorted((a, b) => compareKeys(firstOf(a), firstOf(b)));
    const prune = this.scan.prefetching(inOrder(buckets.filter(({ stored }) => stored.bucket.state === 'remote')));
    for (const report of buckets) this.unread.push({ kind: 'bucket', report, prune, first: firstOf(report) });
    const open = this.scan.manifests.prefetching(inOrder(manifests));
    for (const manifest of manifests) this.unread.push({ kind: 'manifest', manifest, open, first: firstOf(manifest) });
  }

  async *pages(): AsyncGenerator<MatchPage> {
    try {
      while (this.unread.top || this.inFlight.length > 0) {
        while (this.unread.top && this.inFlight.length < this.scan.runner.width) {
          await this.readNext();
          // The waiting matches may have been held back only by a bucket that has just been skipped.
          if (this.inFlight.length === 0 && !this.merge.isEmpty) break;
        }
        const run = await this.inFlight.shift()?.run;
        if (run) this.merge.add(run);
        for await (const page of this.merge.takeBefore(this.frontier())) {
          this.matchesGiven += page.length;
          yield page;
        }
      }
    } finally {
      this.merge.close();
    }
  }

  private frontier(): SortKey | undefined {
    const keys = this.inFlight.map(({ first }) => first);
    if (this.unread.top) keys.push(this.unread.top.first);
    return keys.sort(compareKeys)[0];
  }

  private async readNext(): Promise<void> {
    const next = this.unread.pop() as Unread;
    if (next.kind === 'manifest') {
      this.queue(await next.open(next.manifest));
    } else if (next.kind === 'bucket') {
      const candidates = await next.prune(next.report);
      // Sorted in reverse, so that the next slices can be taken cheaply from the end.
      const slices = candidates?.slices.toSorted((a, b) =>
        compareKeys(firstKeyOf(b, this.direction), firstKeyOf(a, this.direction)),
      );
      if (candidates && slices) this.queueSlices(next.report, candidates, slices);
    } else {
      await this.readSlices(next);
    }
  }

  private async readSlices(next: Unread & { kind: 'slices' }): Promise<void> {
    const { report, candidates, taken = 0 } = next;
    const { bucket } = report.stored;
    // Tasks start small, for a reader that wants only the first few matches.
    const count = slicesFor(Math.min(MIN_TASK_BYTES + this.bytesStarted / 2, MAX_TASK_BYTES), bucket);
    const slices = next.slices.splice(-count).reverse();
    const isBlock = slices.length === 1 && slices[0].filter !== undefined;
    const take = this.matchesGiven < PAGE_MATCHES ? Math.max(FIRST_WINDOW, taken * 3) : slices[0].events;
    const share = isBlock ? Math.min(take / slices[0].events, 1) : 1;
    this.bytesStarted += slices.length * sliceBytesOf(bucket) * share;
    const left = (next.slices.length + 1) * sliceBytesOf(bucket) * (this.unread.items.length + 1);
    await this.scan.runner.expect(this.bytesStarted < BYTES_BEFORE_EXPECTING_ALL ? 0 : left);
    // The slices are read in the journal's order, which mostly leaves their events sorted already.
    slices.sort((a, b) => a.firstEvent - b.firstEvent);
    const window = isBlock ? { from: taken > 0 ? next.first : undefined, take } : undefined;
    const { result } = await this.scan.start(report, candidates, slices, window);
    const run = result.then(({ run, rest }) => {
      if (rest) this.unread.push({ kind: 'slices', report, candidates, slices, ...rest });
      return run;
    });
    // Avoids an unhandled rejection if the search stops before it awaits this task.
    run.catch(() => {});
    this.inFlight.push({ first: next.first, run });
    this.queueSlices(report, candidates, next.slices);
  }

  private queueSlices(report: BucketReport, candidates: Candidates, slices: CandidateSlice[]): void {
    if (slices.length === 0) return;
    this.unread.push({
      kind: 'slices',
      report,
      candidates,
      slices,
      first: firstKeyOf(slices[slices.length - 1], this.direction),
    });
  }
}
