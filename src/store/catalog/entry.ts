/**
 * An *entry* of a catalog is a bucket, or a *manifest*: an immutable list of other entries. The keys of these types are
 * stored as JSON.
 *
 * Invariant: each bucket is listed once, in the catalog's head or in one manifest. Only those in the head can change.
 */

import { type Bucket, diskBytesOf } from '../../bucket/bucket.js';
import { type Bounds, joinBounds } from '../../event/bounds.js';

/** A manifest has a folder beside the buckets', which is staged, retired and removed as theirs are. */
export const MANIFEST_SUFFIX = '.manifest';
export const MANIFEST_ID = /^[0-9a-z]{9}-[0-9a-f]{10}\.manifest$/;

export interface Totals extends Bounds {
  readonly buckets: number;
  readonly events: number;
  readonly slices: number;
  readonly rawBytes: number;
}

/** What a parent records of a manifest, which is enough to tell whether it must be read. */
export interface Manifest extends Totals {
  readonly id: string;
  /** 1 if it lists buckets, and otherwise one more than the manifests that it lists. */
  readonly level: number;
  /** How many manifests are below it, at any depth. */
  readonly manifests: number;
  /** One of its buckets. The others have the same state, flags, layout, term rules and parent folder. */
  readonly sample: Bucket;
  /** The least and the greatest id below it. */
  readonly firstId: string;
  readonly lastId: string;
  /** The greatest `arrived` of its buckets. */
  readonly arrived: number;
  /** The least `latest` of its buckets, which says when the first of them reaches an age. */
  readonly firstEnd: number;
  readonly diskBytes: number;
  /** False only if the lexicon of each of its buckets says so. */
  readonly hasFields: boolean;
  readonly entriesBytes: number;
  /** Absent above level 1, and if its buckets' filters were not built by the present term rules. */
  readonly filters?: StripeLayout;
  /** In a cluster, the `s3://` URL of its folder. */
  readonly home?: string;
}

export interface StripeLayout {
  readonly stripes: number;
  readonly stripeBytes: number;
  readonly stripesPerFile: number;
}

export type Entry = Bucket | Manifest;

/** Picks entries. It must hold for a manifest if it can hold for any of its buckets. */
export type EntryTest = (entry: Entry) => boolean;

export const isManifest = (entry: Entry): entry is Manifest => 'level' in entry;
export const isBucket = (entry: Entry): entry is Bucket => !('level' in entry);

export const sampleOf = (entry: Entry): Bucket => (isManifest(entry) ? entry.sample : entry);
export const bucketCountOf = (entry: Entry): number => (isManifest(entry) ? entry.buckets : 1);
export const firstIdOf = (entry: Entry): string => (isManifest(entry) ? entry.firstId : entry.id);
export const lastIdOf = (entry: Entry): string => (isManifest(entry) ? entry.lastId : entry.id);
export const firstEndOf = (entry: Entry): number => (isManifest(entry) ? entry.firstEnd : entry.latest);
export const entryDiskBytes = (entry: Entry): number => (isManifest(entry) ? entry.diskBytes : diskBytesOf(entry));

/** `test` may look only at what a manifest's buckets have in common. */
export function alike(test: (bucket: Bucket) => boolean): EntryTest {
  return (entry) => test(sampleOf(entry));
}

export function sumOf(entries: readonly Entry[], amountOf: (entry: Entry) => number): number {
  return entries.reduce((sum, entry) => sum + amountOf(entry), 0);
}

/** There must be at least one entry. */
export function totalsOf(entries: readonly Entry[]): Totals {
  return {
    ...entries.reduce<Bounds>((bounds, entry) => joinBounds(bounds, entry), entries[0]),
    buckets: sumOf(entries, bucketCountOf),
    events: sumOf(entries, ({ events }) => events),
    slices: sumOf(entries, ({ slices }) => slices),
    rawBytes: sumOf(entries, ({ rawBytes }) => rawBytes),
  };
}
