/** Counts what a search skipped, what it read, and what it could not read. */

import type { LogidxError } from '../base/errors.js';
import type { ReadCounts } from '../bucket/files.js';
import type { Totals } from '../store/catalog/entry.js';
import type { StoredBucket } from '../store/catalog/snapshot.js';
import { ArchivedObject } from '../store/tiers/s3/archived-object.js';
import type { FunnelSummary } from './api.js';
import type { BucketOutcome, SearchStats } from './options.js';

export interface Verdict {
  outcome: BucketOutcome;
  /** The term that ruled the bucket out, or the reason why it is unavailable. */
  reason?: string;
  /** Present if the bucket is unavailable. */
  failure?: FailureKind;
}

export interface BucketReport extends Verdict {
  readonly stored: StoredBucket;
}

/** On buckets that were judged together: those of an unopened manifest, or neighbours that one has ruled out. */
export interface GroupReport extends Verdict {
  readonly totals: Totals;
}

export type Report = BucketReport | GroupReport;

export const extentOf = (report: Report): Omit<Totals, 'buckets'> =>
  'totals' in report ? report.totals : report.stored.bucket;

export const countOf = (report: Report): number => ('totals' in report ? report.totals.buckets : 1);

/** Chooses the remedy. `archived` is S3 Glacier, and `stale` is a cluster node that may not know the newest buckets. */
export type FailureKind = 'unreadable' | 'archived' | 'frozen' | 'stale';

export const FROZEN: Readonly<Verdict> = {
  outcome: 'unavailable',
  reason: 'Frozen buckets may hold this; "logidx thaw QUERY" restores them.',
  failure: 'frozen',
};

export function unavailable(error: LogidxError): Verdict {
  const failure = error instanceof ArchivedObject ? 'archived' : 'unreadable';
  return { outcome: 'unavailable', reason: error.message, failure };
}

export const noCounts = () => ({
  inflated: 0,
  inflatedBytes: 0,
  examined: 0,
  matched: 0,
  bytesRead: 0,
  remoteRequests: 0,
  remoteBytes: 0,
});

export type ScanCounts = ReturnType<typeof noCounts>;

export function readCounts({ bytesRead, traffic }: ReadCounts): Partial<ScanCounts> {
  return { bytesRead, remoteRequests: traffic?.requests ?? 0, remoteBytes: traffic?.bytes ?? 0 };
}

/** Used in place of `performance.now`, because `performance` takes a millisecond to load. */
const uptimeMilliseconds = (): number => process.uptime() * 1000;

export class Funnel {
  readonly reports: BucketReport[] = [];
  readonly groups = new Set<GroupReport>();
  readonly counts = noCounts();
  /** The partial failures, by their messages. The answer is incomplete if there are any. */
  readonly failures = new Map<string, FailureKind>();
  /** The entries of the list of terms that were found in a match. */
  readonly termsHit = new Set<string>();
  /** Called after each verdict. A search that only probes filters never yields, so a timer cannot report on it. */
  onVerdict: (() => void) | undefined;
  private readonly startedAt = uptimeMilliseconds();
  private endedAt: number | undefined;

  addBucket(stored: StoredBucket): BucketReport {
    const report: BucketReport = { stored, outcome: 'notNeeded' };
    this.reports.push(report);
    return report;
  }

  addGroup(totals: Totals): GroupReport {
    const report: GroupReport = { totals, outcome: 'notNeeded' };
    this.groups.add(report);
    return report;
  }

  /** A bucket that is unavailable stays so, even if the rest of it is searched. */
  record(report: Report, { outcome, reason, failure }: Verdict): void {
    if (report.outcome !== 'unavailable') {
      Object.assign(report, { outcome, reason, failure });
      if (reason && failure) this.failures.set(reason, failure);
    }
    this.onVerdict?.();
  }

  add(counts: Partial<ScanCounts>, termsHit: Iterable<string> = []): void {
    for (const name of Object.keys(counts) as (keyof ScanCounts)[]) this.counts[name] += counts[name] ?? 0;
    for (const term of termsHit) this.termsHit.add(term);
  }

  /** Stops the clock. */
  end(): void {
    this.endedAt ??= uptimeMilliseconds();
  }

  /** The frozen buckets that may hold a match, each once, although several subsearches may have reported it. */
  get frozen(): StoredBucket[] {
    const reports = this.reports.filter(({ failure }) => failure === 'frozen');
    return [...new Map(reports.map(({ stored }) => [stored.folder, stored])).values()];
  }

  get oldestFirst(): Report[] {
    return [...this.reports, ...this.groups].sort((a, b) => extentOf(a).earliest - extentOf(b).earliest);
  }

  summary(): FunnelSummary {
    const reports = this.oldestFirst;
    const buckets = reports.map(extentOf);
    const latest = buckets.reduce((most, bucket) => Math.max(most, bucket.latest), Number.NEGATIVE_INFINITY);
    return {
      outcomes: reports.map(({ outcome }) => outcome),
      lengths: reports.map(countOf),
      period: buckets.length > 0 ? [buckets[0].earliest, latest] : undefined,
      rawBytes: buckets.reduce((sum, { rawBytes }) => sum + rawBytes, 0),
      inflatedBytes: this.counts.inflatedBytes,
    };
  }

  get stats(): SearchStats {
    const { reports, counts } = this;
    const buckets = {
      total: 0,
      skippedByTime: 0,
      skippedByFilter: 0,
      skippedByLexicon: 0,
      searched: 0,
      notNeeded: 0,
      unavailable: 0,
    };
    let slices = 0;
    let events = 0;
    for (const report of [...reports, ...this.groups]) {
      buckets.total += countOf(report);
      buckets[report.outcome] += countOf(report);
      slices += extentOf(report).slices;
      events += extentOf(report).events - ('stored' in report ? report.stored.tombstones.length : 0);
    }
    return {
      buckets,
      slices: { total: slices, inflated: counts.inflated },
      events: { total: events, examined: counts.examined, matched: counts.matched },
      bytesRead: counts.bytesRead,
      remote: { requests: counts.remoteRequests, bytes: counts.remoteBytes },
      milliseconds: Math.round((this.endedAt ?? uptimeMilliseconds()) - this.startedAt),
    };
  }
}
