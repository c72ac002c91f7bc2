/** A bucket as the library describes it. */

export interface BucketInfo {
  readonly id: string;
  readonly index: string;
  /** `hot`, `warm`, `cold`, `remote` or `frozen`. */
  readonly state: string;
  /** The bucket's folder in the store, which always has its Bloom filter. */
  readonly path: string;
  /** Where the other files are, if the bucket has moved: a folder, an `s3://` URL or an archive. */
  readonly location?: string;
  /** ISO 8601. */
  readonly earliest: string;
  readonly latest: string;
  readonly events: number;
  readonly rawBytes: number;
  /** The local disk space that the bucket uses, not counting a frozen archive. */
  readonly diskBytes: number;
  /** 0 for a hot bucket, which has no lexicon or filter yet. */
  readonly terms: number;
  readonly filterBytes: number;
  /** These three are absent for a bucket that has no filter, or a damaged one. */
  readonly bitsPerTerm?: number;
  /** The share of the filter's bits that are set. */
  readonly fill?: number;
  readonly falsePositiveRate?: number;
}
