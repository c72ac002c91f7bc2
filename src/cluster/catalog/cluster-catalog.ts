/** One index's catalog in a cluster's commit log. Its buckets are uploaded before they are committed. */

import type { Bucket } from '../../bucket/bucket.js';
import type { Catalog, Commit } from '../../store/catalog/catalog.js';
import { CommitConflict } from '../../store/catalog/catalog.js';
import type { Entry, EntryTest } from '../../store/catalog/entry.js';
import { afterUnsealing, ManifestReader } from '../../store/manifests/manifest-reader.js';
import type { IndexFolder } from '../../store/store-folder.js';
import { mustBeAfterHorizon } from './bucket-commits.js';
import type { CommitLog } from './commit-log.js';

export class ClusterCatalog implements Catalog {
  /** A cluster never takes an event back. */
  readonly tombstones = [];
  readonly manifests: ManifestReader;

  constructor(
    readonly index: IndexFolder,
    protected readonly log: CommitLog,
  ) {
    this.manifests = new ManifestReader(index);
  }

  get checkpoints(): ReadonlyMap<string, object> {
    return this.log.catalog(this.index.name).checkpoints;
  }

  get entries(): Entry[] {
    return this.log.catalog(this.index.name).entries;
  }

  buckets(isWanted?: EntryTest): Promise<Bucket[]> {
    return this.manifests.buckets(this.entries, isWanted);
  }

  bucket(id: string): Promise<Bucket | undefined> {
    return this.manifests.find(this.entries, id);
  }

  /** The log applies each commit as it reads it, so there is nothing more to catch up with. */
  refresh(): this {
    return this;
  }

  /** `check` runs against the latest commit, each time that the write is tried. It throws to call the commit off. */
  commit({ put = [], manifests, seal, retire, checkpoints }: Commit, check?: () => void): Promise<void> {
    return this.log.write(async () => {
      check?.();
      const head = this.log.catalog(this.index.name);
      const sealed = (retire ?? []).map(([id]) => id).filter((id) => !head.isInHead(id));
      const unsealing = await this.manifests.unsealing(sealed.length > 0 ? head.entries : [], sealed);
      if (!unsealing || seal?.some((id) => !head.isInHead(id))) throw new CommitConflict();
      mustBeAfterHorizon(this.log, [...put, ...(manifests ?? [])]);
      const change = afterUnsealing(unsealing, { put, manifests, seal, retire });
      return { index: this.index.name, change, checkpoints: checkpoints && [...checkpoints] };
    });
  }
}
