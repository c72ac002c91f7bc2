import type { Events } from '../event/events.js';

/** Consecutive events of a bucket, which are read together. Columns and text are decoded when they are first used. */
export interface Slice extends Events {
  readonly rawBytes: number;
  /** Whether the text has been decompressed, for the search statistics. */
  readonly isInflated: boolean;
}
