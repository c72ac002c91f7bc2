/** One index's catalog in a cluster's commit log. Its buckets are uploaded before they are committed. */

import type { Bucket } from '../../bucket/bucket.js';
import type { BucketRange, Catalog, Commit } from '../../store/catalog/catalog.js';
import type { IndexFolder } from '../../store/store-folder.js';
import { mustBeAfterHorizon } from './bucket-commits.js';
import { CommitConflict, type CommitLog } from './commit-log.js';

export class ClusterCatalog implements Catalog {
  /** A cluster never takes an event back. */
  readonly tombstones = [];

  constructor(
    readonly index: IndexFolder,
    protected readonly log: CommitLog,
  ) {}

  get checkpoints(): ReadonlyMap<string, object> {
    return this.log.catalog(this.index.name).checkpoints;
  }

  buckets(range?: BucketRange): Bucket[] {
    return this.log.catalog(this.index.name).buckets(range);
  }

  bucket(id: string): Bucket | undefined {
    return this.log.catalog(this.index.name).bucket(id);
  }

  /** The log applies each commit as it reads it, so there is nothing more to catch up with. */
  refresh(): this {
    return this;
  }

  /** `check` runs against the latest commit, each time that the write is tried. It throws to call the commit off. */
  commit({ put = [], retire, checkpoints }: Commit, check?: () => void): Promise<void> {
    return this.log.write(() => {
      check?.();
      if (retire?.some(([id]) => !this.bucket(id))) throw new CommitConflict();
      mustBeAfterHorizon(this.log, put);
      return { index: this.index.name, change: { put, retire }, checkpoints: checkpoints && [...checkpoints] };
    });
  }
}
