/** How large buckets should be. */

/** A bucket is this share of the index, so that a small folder too has buckets to skip. */
const BUCKETS_WANTED = 32;
export const MIN_BUCKET_BYTES = 128 * 1024;
/** With the limit on events, this is what bounds the memory of a thread that builds one. */
export const MAX_BUCKET_BYTES = 32 * 1024 * 1024;
export const MAX_BUCKET_EVENTS = 400_000;

export function bucketBytesFor(indexBytes: number): number {
  return Math.min(Math.max(Math.ceil(indexBytes / BUCKETS_WANTED), MIN_BUCKET_BYTES), MAX_BUCKET_BYTES);
}
