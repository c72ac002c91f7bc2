/** How large buckets should be. */

/** An index is cut into about this many buckets, so that even a small one has buckets to skip. */
const BUCKETS_WANTED = 32;
export const MIN_BUCKET_BYTES = 128 * 1024;
/** This and the limit on events bound the memory of a thread that builds a bucket. */
export const MAX_BUCKET_BYTES = 32 * 1024 * 1024;
export const MAX_BUCKET_EVENTS = 400_000;

export function bucketBytesFor(indexBytes: number): number {
  return Math.min(Math.max(Math.ceil(indexBytes / BUCKETS_WANTED), MIN_BUCKET_BYTES), MAX_BUCKET_BYTES);
}

/** When buckets are joined, and up to what size. Tests make these small. */
export const joinSizes = {
  /** From here on an index has 64 joined buckets, so it still has buckets to skip. */
  fromIndexBytes: 16 * 1024 ** 3,
  /** A bucket with this much text is too large to merge in any index. */
  fullBytes: MAX_BUCKET_BYTES / 2,
  /** Eight buckets, each of which ends a little past its limit. */
  maxBytes: 260 * 1024 * 1024,
};
