/** The seam through which a search hands its buckets to the other nodes of a cluster. */

import type { StoredEntry } from '../../store/catalog/snapshot.js';
import type { BucketScan, ScanOptions } from './scan.js';
import type { Scanner } from './scanner.js';
import type { ScanRequest } from './task.js';

export interface Peers {
  /** Present if this node may not know of the newest buckets. It says why. */
  readonly staleness?: string;
  /** Other nodes make scanners like `scanner` from the request, and their aggregates are merged into its own. */
  scan(
    entries: readonly StoredEntry[],
    options: Omit<ScanOptions, 'runner'>,
    request: ScanRequest,
    scanner: Scanner,
  ): BucketScan;
}
