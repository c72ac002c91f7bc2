/**
 * Commits to a catalog file. Several processes may do so: each takes the lock for one commit, catches up, and appends.
 *
 * Invariant: a bucket's bytes and name are synced before the commit that names it, and folders enter `buckets/` only
 * under the lock. So to a holder of the lock, a folder that no commit names was left by a crash.
 */

import { join } from 'node:path';
import { LogidxError } from '../../base/errors.js';
import { isDiskFull, readWholeFile, replaceFile, unlessMissing, withFile } from '../../base/file-system.js';
import { BUCKET_ID, type Bucket, ignoreUnreadable, needsFormat2 } from '../../bucket/bucket.js';
import { waitForLock } from '../locks/wait-for-lock.js';
import { afterUnsealing } from '../manifests/manifest-reader.js';
import { type IndexFolder, StoreFolder } from '../store-folder.js';
import type { Catalog, Change, CheckpointChanges, Commit } from './catalog.js';
import { areSlotsIntact, decodeHeader, encodeRecord, encodeSlot, HEADER_BYTES, slotPosition } from './catalog-file.js';
import { CATALOG, CatalogReader, SPARE_CATALOG } from './catalog-reader.js';
import { isManifest, MANIFEST_ID, sumOf } from './entry.js';

/** How long a replaced bucket's folder stays, for the searches that began before it was replaced. */
export const GRACE_MILLISECONDS = 5 * 60_000;

/** The log is rewritten as one record once it is twice that record's size, and this much more. */
const COMPACTION_SLACK_BYTES = 64 * 1024;

export class CatalogWriter extends CatalogReader implements Catalog {
  private hasRaisedFormat = false;
  /** How many entries have been sealed since the log was last rewritten. */
  private sealed = 0;

  constructor(index: IndexFolder) {
    super(index, true);
  }

  /** Makes the catalog if there is none, and removes what a crash left. */
  recover(): Promise<void> {
    return this.locked(async () => {
      const { files } = this.index;
      const header = (): Promise<Buffer> => withFile(files, this.path, 'read', (file) => file.read(0, HEADER_BYTES));
      if (this.validBytes === 0 || !areSlotsIntact(await header())) await this.compact();
      await this.sync();
      await this.removeStrays(true);
      await this.forgetExpired();
    });
  }

  /** Removes the files of the retired entries whose time is up. */
  tidy(): Promise<void> {
    return this.locked(async () => {
      await this.sync();
      await this.forgetExpired();
    });
  }

  private async forgetExpired(): Promise<void> {
    if (this.expired().length > 0) await this.append({ forget: await this.removeExpired() }, []);
  }

  /** A folder is stray only if no manifest, at any depth, names it. So none is removed if one cannot be read. */
  private async removeStrays(trustsCount: boolean): Promise<void> {
    const { entries, index } = this;
    const folders = index.files.list(index.buckets).filter((id) => BUCKET_ID.test(id) || MANIFEST_ID.test(id));
    const strays = new Set(folders.filter((id) => !this.isInHead(id) && !this.retired.has(id)));
    // If there are just as many as the manifests account for, none is stray, unless another is missing.
    const sealed = sumOf(entries, (entry) => (isManifest(entry) ? entry.buckets + entry.manifests : 0));
    if (strays.size === 0 || (trustsCount && strays.size === sealed)) return;
    try {
      for await (const named of this.manifests.walk(entries)) for (const { id } of named) strays.delete(id);
    } catch (error) {
      return ignoreUnreadable(error);
    }
    for (const id of strays) index.files.remove(index.bucketPath(id));
  }

  /** Call before removing files: the commit that gave them up may be written but not yet synced. */
  async sync(): Promise<void> {
    await withFile(this.index.files, this.path, 'update', (file) => file.sync());
    await this.index.files.syncFolder(this.index.path);
  }

  /** Removes the folder of a bucket that this writer has retired, without waiting for searches that are reading it. */
  async removeRetired(id: string): Promise<void> {
    this.index.files.remove(this.index.bucketPath(id));
    await this.index.files.syncFolder(this.index.buckets);
  }

  /** Removes every retired or stray bucket at once, and compacts the log so that no earlier checkpoint stays in it. */
  purge(): Promise<void> {
    return this.locked(async () => {
      await this.sync();
      await this.removeStrays(false);
      for (const id of this.retired.keys()) this.index.files.remove(this.index.bucketPath(id));
      await this.index.files.syncFolder(this.index.buckets);
      this.retired.clear();
      await this.compact();
    });
  }

  /** Gives the store the format that the buckets need. Call it before a commit names them or their locations. */
  async raiseFormatFor(buckets: readonly Bucket[], hasManifests = false): Promise<void> {
    if (this.hasRaisedFormat || !(hasManifests || buckets.some(needsFormat2))) return;
    await new StoreFolder(this.index.files, this.index.storePath).raiseFormat();
    this.hasRaisedFormat = true;
  }

  async commit({ checkpoints = [], stagedIn, ...change }: Commit): Promise<void> {
    const { files } = this.index;
    const { put = [], manifests = [], seal = [], retire = [] } = change;
    await this.raiseFormatFor(put, manifests.length > 0);
    return this.locked(async () => {
      // Buckets that are not new already have their folders.
      const changed = [...(stagedIn ? [] : put.map(({ id }) => id)), ...retire.map(([id]) => id)];
      const sealed = changed.filter((id) => !this.isInHead(id));
      const unsealing = await this.manifests.unsealing(this.entries, sealed);
      if (!unsealing || !seal.every((id) => this.isInHead(id))) {
        throw new LogidxError('STORE_BUSY', {
          message: `Another process replaced a bucket of index ${this.index.name} in the meantime.`,
          remedy: 'Run the command again.',
        });
      }
      if (stagedIn) {
        for (const { id } of [...put, ...manifests]) files.rename(join(stagedIn, id), this.index.bucketPath(id));
        await files.syncFolder(this.index.buckets);
      }
      await this.record(afterUnsealing(unsealing, change), [...checkpoints]);
    });
  }

  /** Moves a manifest's entries back to the head. It does nothing if the manifest has been unsealed already. */
  unseal(id: string): Promise<void> {
    return this.locked(async () => {
      const manifest = (await this.manifests.pathTo(this.entries, id))?.findLast(isManifest);
      const [first] = manifest ? await this.manifests.entriesOf(manifest) : [];
      const unsealing = first && (await this.manifests.unsealing(this.entries, [first.id]));
      if (unsealing) await this.record(unsealing, []);
    });
  }

  /** Commits a change that another catalog has made and checked, to a store that has no bucket's files. */
  async copy(change: Change): Promise<void> {
    await this.raiseFormatFor(change.put ?? [], Boolean(change.manifests?.length));
    return this.locked(() => this.record(change, []));
  }

  private async record(change: Change, checkpoints: CheckpointChanges & object): Promise<void> {
    const forget = await this.removeExpired();
    const put = change.put?.map((bucket) => ({ ...bucket, arrived: bucket.arrived ?? this.lastCommit + 1 }));
    await this.append({ ...change, put, forget: forget.length > 0 ? forget : undefined }, checkpoints);
    this.sealed += change.seal?.length ?? 0;
    const hasShrunk = change.seal !== undefined && 2 * this.sealed >= this.entries.length;
    if (hasShrunk || this.validBytes > 2 * this.firstRecordBytes + COMPACTION_SLACK_BYTES) await this.compact();
  }

  private async locked(work: () => Promise<void>): Promise<void> {
    const release = await lockCatalog(this.index);
    try {
      this.refresh();
      // After "cp -al" two stores share the file, and an append would change both.
      if ((this.index.files.stat(this.path)?.links ?? 1) > 1) await this.compact();
      await work();
    } finally {
      release();
    }
  }

  private append(change: Change, checkpoints: CheckpointChanges & object): Promise<void> {
    return withFile(this.index.files, this.path, 'update', async (file) => {
      const record = encodeRecord({ commit: this.lastCommit + 1, ...change }, checkpoints);
      if (file.size() > this.validBytes) file.truncate(this.validBytes);
      file.write(this.validBytes, record);
      await file.sync();
      this.advance(change, checkpoints, record.length);
      const slot = encodeSlot({ firstCommit: this.firstCommit, syncedBytes: this.validBytes });
      file.write(slotPosition(this.lastCommit), slot);
      await unlessSpareWasRemoved(this.index, () => this.appendToSpare(record));
    });
  }

  /** The spare is not synced. If a crash leaves it out of date, the next commit copies the whole catalog again. */
  private async appendToSpare(record: Buffer): Promise<void> {
    const { files, path } = this.index;
    const position = this.validBytes - record.length;
    const spare = unlessMissing(() => files.open(join(path, SPARE_CATALOG), 'update'));
    try {
      if (spare?.size() === position && decodeHeader(spare.read(0, HEADER_BYTES))?.firstCommit === this.firstCommit)
        return spare.write(position, record);
    } finally {
      spare?.close();
    }
    await replaceFile(files, path, SPARE_CATALOG, readWholeFile(files, this.path));
  }

  /** Replaces the log by one commit that holds the whole state. */
  private async compact(): Promise<void> {
    const commit = this.lastCommit + 1;
    this.validBytes = await writeWholeCatalog(this, commit);
    this.lastCommit = this.firstCommit = commit;
    this.sealed = 0;
    this.firstRecordBytes = this.validBytes - HEADER_BYTES;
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

export function lockCatalog(index: IndexFolder): Promise<() => void> {
  return waitForLock(index.files, join(index.path, 'catalog.lock'));
}

/** Writes both copies as one commit, and returns their size. The caller holds the lock. */
export async function writeWholeCatalog(catalog: CatalogReader, commit: number): Promise<number> {
  const { index, checkpoints } = catalog;
  const record = encodeRecord({ commit, ...catalog.asChange() }, [...checkpoints]);
  const slot = encodeSlot({ firstCommit: commit, syncedBytes: HEADER_BYTES + record.length });
  const bytes = Buffer.concat([slot, slot, record]);
  await replaceFile(index.files, index.path, CATALOG, bytes);
  const writeSpare = (): Promise<void> => replaceFile(index.files, index.path, SPARE_CATALOG, bytes);
  await (commit > 1 ? unlessSpareWasRemoved(index, writeSpare) : writeSpare());
  return bytes.length;
}

/** If the spare was removed to free space on a full disk, it is written again only once there is space for it. */
async function unlessSpareWasRemoved({ files, path }: IndexFolder, write: () => Promise<void>): Promise<void> {
  try {
    await write();
  } catch (error) {
    if (!isDiskFull(error) || files.stat(join(path, SPARE_CATALOG))) throw error;
  }
}
