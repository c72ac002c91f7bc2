/**
 * Opens the manifests that a scan reaches, and skips what it can of their entries without looking at any one bucket.
 *
 * Invariant: each bucket is counted in exactly one of the funnel's reports, whether or not its manifest is opened.
 */

import { reasonAndRemedy } from '../../base/errors.js';
import type { FileSystem } from '../../base/file-system.js';
import { hasCurrentTerms, isUnreadable } from '../../bucket/bucket.js';
import type { RangeReader } from '../../bucket/files.js';
import { overlaps } from '../../event/bounds.js';
import { totalsOf } from '../../store/catalog/entry.js';
import {
  entriesBelow,
  entryOf,
  isStoredBucket,
  type StoredEntry,
  type StoredManifest,
} from '../../store/catalog/snapshot.js';
import { withManifest } from '../../store/manifests/manifest-files.js';
import { type BucketReport, type Funnel, type GroupReport, readCounts, unavailable, type Verdict } from '../funnel.js';
import type { Plan } from '../plan.js';
import { reasonText } from '../prune/prune-bucket.js';
import { type Sifted, sift } from '../prune/prune-manifest.js';
import { prefetching } from './prefetch.js';

/** Fewer buckets than this are quicker to probe one by one. */
const MIN_BUCKETS_TO_SIFT = 4;
/** Enough buckets to keep every thread and node busy, and few enough to hold in memory. */
const BATCH_BUCKETS = 4096;

const BY_TIME: Verdict = { outcome: 'skippedByTime' };

export interface ManifestOptions {
  readonly files: FileSystem;
  readonly plan: Plan;
  /** Ignores filters and lexicons. */
  readonly scan: boolean;
  readonly funnel: Funnel;
  readonly signal: AbortSignal | undefined;
  warn(message: string): void;
}

export interface ManifestInScan {
  readonly stored: StoredManifest;
  readonly report: GroupReport;
}

/** Entries that may hold a match. */
export interface Unpruned {
  readonly buckets: readonly BucketReport[];
  readonly manifests: readonly ManifestInScan[];
}

export type Opener = (manifest: ManifestInScan) => Promise<Unpruned>;

const NONE: Unpruned = { buckets: [], manifests: [] };

export class ManifestScan {
  constructor(private readonly options: ManifestOptions) {}

  /** Adds entries to the funnel, and skips those outside the time range. */
  admit(entries: readonly StoredEntry[]): Unpruned {
    const { funnel } = this.options;
    const buckets: BucketReport[] = [];
    const manifests: ManifestInScan[] = [];
    for (const stored of entries) {
      const report = isStoredBucket(stored) ? funnel.addBucket(stored) : funnel.addGroup(stored.manifest);
      if (!this.isInRange(stored)) funnel.record(report, BY_TIME);
      else if ('stored' in report) buckets.push(report);
      else manifests.push({ stored: stored as StoredManifest, report });
    }
    return { buckets, manifests };
  }

  /** Gives an opener for these manifests, which must be asked for in about this order. */
  prefetching(manifests: readonly ManifestInScan[]): Opener {
    const remote = manifests.filter(({ stored }) => stored.manifest.home);
    return prefetching(remote, (manifest) => this.open(manifest));
  }

  /** All the buckets that are left in and below `top`. It opens only the manifests that are wanted. */
  async *batches(top: Unpruned, isWanted: (manifest: ManifestInScan) => boolean): AsyncGenerator<BucketReport[]> {
    const batch: BucketReport[] = [];
    for await (const buckets of this.bucketsBelow(top, isWanted)) {
      for (const report of buckets) batch.push(report);
      if (batch.length >= BATCH_BUCKETS) yield batch.splice(0);
    }
    yield batch;
  }

  private async *bucketsBelow(
    { buckets, manifests }: Unpruned,
    isWanted: (manifest: ManifestInScan) => boolean,
  ): AsyncGenerator<readonly BucketReport[]> {
    yield buckets;
    const wanted = manifests.filter(isWanted);
    const open = this.prefetching(wanted);
    for (const manifest of wanted) yield* this.bucketsBelow(await open(manifest), isWanted);
  }

  private open(manifest: ManifestInScan): Promise<Unpruned> {
    const { files, funnel, signal } = this.options;
    signal?.throwIfAborted();
    return withManifest(files, manifest.stored, async (source) => {
      try {
        return await this.prune(manifest, source);
      } catch (error) {
        if (!isUnreadable(error)) throw error;
        funnel.record(manifest.report, unavailable(error));
        return NONE;
      } finally {
        funnel.add(readCounts(source));
      }
    });
  }

  private async prune({ stored, report }: ManifestInScan, source: RangeReader): Promise<Unpruned> {
    const { funnel, plan } = this.options;
    const { earliest, latest } = stored.manifest;
    const isWithinRange = earliest >= plan.range.earliest && latest < plan.range.latest;
    const early = isWithinRange ? undefined : await entriesBelow(stored, source);
    const isWorthSifting = !early || early.filter((entry) => this.isInRange(entry)).length >= MIN_BUCKETS_TO_SIFT;
    const sifted = isWorthSifting ? await this.sift(stored, source) : undefined;
    const byFilter: Verdict = { outcome: 'skippedByFilter', reason: sifted && reasonText(sifted.lacking) };
    if (isWithinRange && sifted && !sifted.kept.includes(true)) {
      funnel.record(report, byFilter);
      return NONE;
    }
    const entries = early ?? (await entriesBelow(stored, source));
    const verdicts = entries.map((entry, i) =>
      this.isInRange(entry) ? (sifted?.kept[i] === false ? byFilter : undefined) : BY_TIME,
    );
    funnel.groups.delete(report);
    // Neighbours that are skipped alike share a report, so that the funnel grows only with what is opened.
    for (let start = 0, end = 1; start < entries.length; start = end++) {
      const verdict = verdicts[start];
      if (!verdict) continue;
      while (verdicts[end] === verdict) end++;
      funnel.record(funnel.addGroup(totalsOf(entries.slice(start, end).map(entryOf))), verdict);
    }
    return this.admit(entries.filter((_, i) => !verdicts[i]));
  }

  /** If the manifest's filters are damaged, each bucket's own still answers. */
  private async sift(stored: StoredManifest, source: RangeReader): Promise<Sifted | undefined> {
    const { manifest } = stored;
    const { plan, scan, warn } = this.options;
    if (scan || !hasCurrentTerms(manifest.sample)) return undefined;
    return sift(source, manifest, plan.pruningFor(stored, true).indexQuery).catch((error: unknown) => {
      if (!isUnreadable(error)) throw error;
      if (error.code !== 'REMOTE_FAILED') warn(reasonAndRemedy(error));
      return undefined;
    });
  }

  private isInRange(stored: StoredEntry): boolean {
    return overlaps(entryOf(stored), this.options.plan.range);
  }
}
