/**
 * Commits to a catalog. Several processes may: each takes the lock for one commit, catches up, and appends.
 *
 * Invariant: a bucket's bytes and name are synced before the commit that names it, and folders enter `buckets/` only
 * under the lock. So to a holder of the lock, a folder that no commit names is the remains of a crash.
 */

import { join } from 'node:path';
import { LogidxError } from '../base/errors.js';
import { replaceFile, withFile } from '../base/file-system.js';
import { CATALOG, Catalog, type Change, type CheckpointChanges } from './catalog.js';
import { encodeRecord, encodeSlot, HEADER_BYTES, slotPosition } from './catalog-file.js';
import { type IndexFolder, waitForLock } from './store-folder.js';

/** How long a replaced bucket's folder stays, for the searches that began before it was replaced. */
export const GRACE_MILLISECONDS = 5 * 60_000;

/** The log is rewritten as one record once it is twice that record's size, and this much more. */
const COMPACTION_SLACK_BYTES = 64 * 1024;

export interface Commit extends Change {
  readonly checkpoints?: CheckpointChanges;
  /** The folder that holds those of `put` that are new, already synced. */
  readonly stagedIn?: string;
}

export class CatalogWriter extends Catalog {
  constructor(index: IndexFolder) {
    super(index, true);
  }

  /** Makes the catalog if there is none, and removes what a crash left. */
  recover(): Promise<void> {
    return this.locked(async () => {
      const { files, buckets } = this.index;
      if (this.validBytes === 0) await this.compact();
      // The last commit may have been written but not synced, and what it retired must outlive a power cut.
      await withFile(files, this.path, 'update', (file) => file.sync());
      await files.syncFolder(this.index.path);
      for (const id of files.list(buckets)) {
        if (!this.buckets.has(id) && !this.retired.has(id) && BUCKET_ID.test(id))
          files.remove(this.index.bucketPath(id));
      }
      if (this.expired().length > 0) await this.append({ forget: await this.removeExpired() }, []);
    });
  }

  write({ checkpoints = [], stagedIn, ...change }: Commit): Promise<void> {
    return this.locked(async () => {
      const { files } = this.index;
      const gone = change.retire?.find(([id]) => !this.buckets.has(id));
      if (gone) {
        throw new LogidxError('STORE_BUSY', {
          message: `Another process replaced bucket ${gone[0]} of index ${this.index.name} in the meantime.`,
          remedy: 'Run the command again.',
        });
      }
      if (stagedIn) {
        for (const { id } of change.put ?? []) files.rename(join(stagedIn, id), this.index.bucketPath(id));
        await files.syncFolder(this.index.buckets);
      }
      const forget = await this.removeExpired();
      await this.append(forget.length > 0 ? { ...change, forget } : change, [...checkpoints]);
      if (this.validBytes > 2 * this.firstRecordBytes + COMPACTION_SLACK_BYTES) await this.compact();
    });
  }

  private async locked(work: () => Promise<void>): Promise<void> {
    const release = await waitForLock(this.index.files, join(this.index.path, 'catalog.lock'));
    try {
      this.refresh();
      await work();
    } finally {
      release();
    }
  }

  private append(change: Change, checkpoints: CheckpointChanges & object): Promise<void> {
    return withFile(this.index.files, this.path, 'update', async (file) => {
      const record = encodeRecord({ commit: this.commit + 1, ...change }, checkpoints);
      if (file.size() > this.validBytes) file.truncate(this.validBytes);
      file.write(this.validBytes, record);
      await file.sync();
      this.apply(change, checkpoints, record.length);
      file.write(
        slotPosition(this.commit),
        encodeSlot({ firstCommit: this.firstCommit, syncedBytes: this.validBytes }),
      );
    });
  }

  /** Replaces the log by one commit that says it all. */
  private async compact(): Promise<void> {
    const commit = this.commit + 1;
    const whole: Change = { put: [...this.buckets.values()], retire: [...this.retired], supersede: this.superseded };
    const record = encodeRecord({ commit, ...whole }, [...this.checkpoints]);
    const slot = encodeSlot({ firstCommit: commit, syncedBytes: HEADER_BYTES + record.length });
    await replaceFile(this.index.files, this.index.path, CATALOG, Buffer.concat([slot, slot, record]));
    this.commit = this.firstCommit = commit;
    this.firstRecordBytes = record.length;
    this.validBytes = HEADER_BYTES + record.length;
  }

  private expired(): string[] {
    return [...this.retired].filter(([, at]) => Date.now() - at >= GRACE_MILLISECONDS).map(([id]) => id);
  }

  private async removeExpired(): Promise<string[]> {
    const ids = this.expired();
    for (const id of ids) this.index.files.remove(this.index.bucketPath(id));
    if (ids.length > 0) await this.index.files.syncFolder(this.index.buckets);
    return ids;
  }
}

/** Anything else in `buckets/` was put there by someone else, and is left alone. */
const BUCKET_ID = /^[0-9a-z]{9}-[0-9a-f]{10}$/;
