/** Keeps count of what a search skipped and what it read. */

import type { ReadCounts } from '../bucket/files.js';
import type { StoredBucket } from '../store/catalog/snapshot.js';
import type { BucketOutcome, SearchStats } from './options.js';

export interface BucketReport {
  readonly stored: StoredBucket;
  outcome: BucketOutcome;
  /** The term that ruled it out, or what is wrong with it. */
  reason?: string;
}

export interface Tally {
  inflated: number;
  inflatedBytes: number;
  examined: number;
  matched: number;
  bytesRead: number;
  remoteRequests: number;
  remoteBytes: number;
}

export const emptyTally = (): Tally => ({
  inflated: 0,
  inflatedBytes: 0,
  examined: 0,
  matched: 0,
  bytesRead: 0,
  remoteRequests: 0,
  remoteBytes: 0,
});

export function tallyOfReads({ bytesRead, traffic }: ReadCounts): Partial<Tally> {
  return { bytesRead, remoteRequests: traffic?.requests ?? 0, remoteBytes: traffic?.bytes ?? 0 };
}

/** Stands among the losses for every frozen bucket that may hold a match. */
export const FROZEN_LOSS = 'Frozen buckets may hold this; "logidx thaw QUERY" restores them.';

/** Begins the loss of a cluster's node that cannot learn of new buckets. */
export const STALE_LOSS = 'The newest events may be missing.';

export type FunnelState = Pick<Funnel, 'reports' | 'tally' | 'losses' | 'hits'>;

/** `performance` takes a millisecond to load. */
const uptimeMilliseconds = (): number => process.uptime() * 1000;

export class Funnel {
  readonly reports: BucketReport[] = [];
  readonly tally = emptyTally();
  /** What could not be read. If there is any, the answer is incomplete. */
  readonly losses = new Set<string>();
  /** The entries of the list of terms that some match has. */
  readonly hits = new Set<string>();
  private readonly startedAt = uptimeMilliseconds();
  private endedAt: number | undefined;

  enter(stored: StoredBucket): BucketReport {
    const report: BucketReport = { stored, outcome: 'notNeeded' };
    this.reports.push(report);
    return report;
  }

  settle(report: BucketReport, outcome: BucketOutcome, reason?: string): void {
    if (report.outcome === 'unavailable') return;
    report.outcome = outcome;
    report.reason = reason;
    if (outcome === 'unavailable' && reason) this.losses.add(reason);
  }

  add(tally: Partial<Tally>): void {
    for (const name of Object.keys(tally) as (keyof Tally)[]) this.tally[name] += tally[name] ?? 0;
  }

  state(): FunnelState {
    return { reports: this.reports, tally: this.tally, losses: this.losses, hits: this.hits };
  }

  /** Takes in the funnel of a search that ran in another thread. */
  adopt({ reports, tally, losses, hits }: FunnelState): void {
    for (const entry of hits) this.hits.add(entry);
    for (const report of reports) this.reports.push(report);
    for (const loss of losses) this.losses.add(loss);
    this.add(tally);
  }

  end(): void {
    this.endedAt ??= uptimeMilliseconds();
  }

  /** The frozen buckets that may hold a match. Subsearches may each have met the same one. */
  get frozen(): StoredBucket[] {
    const met = this.reports.filter(({ reason }) => reason === FROZEN_LOSS);
    return [...new Map(met.map(({ stored }) => [stored.folder, stored])).values()];
  }

  get rawBytes(): number {
    return this.reports.reduce((sum, { stored }) => sum + stored.bucket.rawBytes, 0);
  }

  get stats(): SearchStats {
    const { reports, tally } = this;
    const buckets = {
      total: reports.length,
      skippedByTime: 0,
      skippedByFilter: 0,
      skippedByLexicon: 0,
      searched: 0,
      notNeeded: 0,
      unavailable: 0,
    };
    let slices = 0;
    let events = 0;
    for (const { outcome, stored } of reports) {
      buckets[outcome]++;
      slices += stored.bucket.slices;
      events += stored.bucket.events - stored.superseded.length;
    }
    return {
      buckets,
      slices: { total: slices, inflated: tally.inflated },
      events: { total: events, examined: tally.examined, matched: tally.matched },
      bytesRead: tally.bytesRead,
      remote: { requests: tally.remoteRequests, bytes: tally.remoteBytes },
      milliseconds: Math.round((this.endedAt ?? uptimeMilliseconds()) - this.startedAt),
    };
  }
}
