/** The seam through which a search hands its buckets to other machines. */

import type { StoredBucket } from '../../store/catalog/snapshot.js';
import type { BucketScan, ScanOptions } from './scan.js';
import type { ScanRequest } from './scan-service.js';
import type { Scanner } from './scanner.js';

export interface Peers {
  /** Why this machine's list of buckets may lack some, if it may. */
  readonly loss?: string;
  /** `order` is what another machine needs to make a scanner like this one, whose aggregate gathers theirs. */
  sweep(
    buckets: readonly StoredBucket[],
    options: Omit<ScanOptions, 'runner'>,
    order: ScanRequest,
    scanner: Scanner,
  ): BucketScan;
}
