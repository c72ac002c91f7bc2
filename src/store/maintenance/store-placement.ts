/**
 * Puts new and moved buckets in a store's tiers, for the holder of the maintenance lock.
 *
 * Invariant: a location outside the bucket's folder is recorded as garbage before it is written, and again when it is
 * given up. So a crash leaves no copy that the catalog does not know of. The store writes only its own locations.
 */

import { dirname, join } from 'node:path';
import { isDiskFull, writeSynced } from '../../base/file-system.js';
import { archiveJournal } from '../../bucket/archive-journal.js';
import type { Bucket, BucketState } from '../../bucket/bucket.js';
import { BucketBuilder } from '../../bucket/builder.js';
import { intactFiles, readBuilt, readContents, syncBuilt, writeContents } from '../../bucket/contents.js';
import { type Contents, FolderReader, memoryReader, withRole } from '../../bucket/files.js';
import { openBucket } from '../../bucket/layouts.js';
import type { Events } from '../../event/events.js';
import { CatalogWriter } from '../catalog/catalog-writer.js';
import { sampleOf } from '../catalog/entry.js';
import { type StoredBucket, withBucket } from '../catalog/snapshot.js';
import type { Ownership } from '../ownership/ownership.js';
import type { IndexFolder } from '../store-folder.js';
import { resolveLocation } from '../tiers/bucket-files.js';
import type { Destination } from '../tiers/locations.js';
import { locationFor, locationsOf, prepareLocation, writeCopy, writeDescriptor } from '../tiers/locations.js';
import { BuildPool } from '../write/build-pool.js';
import { Compactor, type PendingCommit, type Placement, type Staged, stagingFolderOf } from './compactor.js';
import { GarbageCollector, IF_ORIGINAL_IS_GONE } from './garbage.js';

export type StoreCompactor = Compactor<CatalogWriter, StorePlacement>;

/** Cleans up after any earlier compactor that crashed. The caller stops the result's pool. */
export async function openCompactor(index: IndexFolder, ownership: Ownership): Promise<StoreCompactor> {
  const catalog = new CatalogWriter(index);
  const placement = new StorePlacement(index, catalog, ownership);
  index.files.remove(placement.staging);
  await catalog.recover();
  // The buckets of one folder are all inside the store or all outside it, so one sample of each is enough.
  const samples = new Map(
    movedLocationsOf(index, catalog.entries.map(sampleOf)).map((location) => [dirname(location), location]),
  );
  if ([...samples.values()].some((location) => ownership.isOutside(location))) await ownership.register();
  index.files.makeFolder(placement.staging);
  await index.files.syncFolder(dirname(placement.staging));
  await placement.garbage.collect();
  return new Compactor(catalog, placement, new BuildPool(index.files, 1));
}

export class StorePlacement implements Placement {
  readonly staging: string;
  readonly garbage: GarbageCollector;
  /** The folders and prefixes that a copy of a store has written to, instead of those that its settings name. */
  private readonly redirects = new Set<string>();

  constructor(
    private readonly index: IndexFolder,
    private readonly catalog: CatalogWriter,
    readonly ownership: Ownership,
  ) {
    this.staging = stagingFolderOf(index);
    this.garbage = new GarbageCollector(catalog, ownership);
  }

  /** If the disk is full, a rewrite that frees space still goes ahead, by writing only its journal before the commit. */
  async build(pool: BuildPool, events: Events, old: readonly Bucket[], to?: Destination): Promise<Staged[]> {
    const { staging } = this;
    const { files } = this.index;
    const earlierPieces = new Set(files.list(staging));
    try {
      const buckets = await (await pool.start({ events, folder: staging })).built;
      for (const bucket of buckets) await syncBuilt(files, join(staging, bucket.id), bucket);
      return buckets.map((bucket) => ({ bucket }));
    } catch (error) {
      if (!isDiskFull(error)) throw error;
      for (const id of files.list(staging)) if (!earlierPieces.has(id)) files.remove(join(staging, id));
      // Only a deletion, or a move out of the warm tier, is sure to free more space than it takes.
      if (old.length !== 1 || (to ? to.state === 'warm' : events.count >= old[0].events)) throw error;
    }
    const encoded = new BucketBuilder(files).buildInMemory({ events, folder: staging });
    for (const { bucket, contents } of encoded) {
      const folder = join(staging, bucket.id);
      files.makeFolder(folder);
      if (!to && !old[0].home) await writeSynced(files, join(folder, contents[0].name), contents[0].bytes);
      await files.syncFolder(folder);
    }
    return encoded.map(({ bucket, contents }) => ({ bucket, unwritten: contents }));
  }

  /** With no destination, the new buckets go to the tier and the folder of the first of the old ones. */
  async place(staged: readonly Staged[], old: readonly Bucket[], to?: Destination): Promise<PendingCommit> {
    const { index } = this;
    const [first] = old;
    await this.catalog.raiseFormatFor(staged.map(({ bucket }) => bucket));
    const put: Bucket[] = [];
    for (const one of staged) {
      const { id } = one.bucket;
      const named = to ? locationFor(index, id, to) : first?.home?.replace(first.id, id);
      put.push(named ? await this.placeAt(one, (to ?? first).state, named, old) : one.bucket);
    }
    const afterCommit = async (): Promise<void> => {
      for (const [i, { unwritten }] of staged.entries()) {
        if (!unwritten) continue;
        await this.catalog.removeRetired(first.id);
        const rest = put[i].home ? withRole(unwritten, 'filter') : withRole(unwritten, 'index', 'filter');
        await writeContents(index.files, index.bucketPath(put[i].id), rest);
      }
      await this.garbage.collect();
    };
    const stagedIn = put.length > 0 ? this.staging : undefined;
    return { put, stagedIn, litter: movedLocationsOf(index, old), clear: movedLocationsOf(index, put), afterCommit };
  }

  async placeManifest(id: string, contents: AsyncIterable<Contents[number]>): Promise<{ stagedIn: string }> {
    const { files } = this.index;
    const folder = join(this.staging, id);
    try {
      files.makeFolder(folder);
      for await (const { name, bytes } of contents) await writeSynced(files, join(folder, name), bytes);
      await files.syncFolder(folder);
    } catch (error) {
      files.remove(folder);
      throw error;
    }
    return { stagedIn: this.staging };
  }

  /** The buckets are retired at time 0, so that their files are removed at once. */
  release(old: readonly Bucket[]): PendingCommit {
    const afterCommit = (): Promise<void> => this.catalog.tidy().then(() => this.garbage.collect());
    return { retire: old.map(({ id }) => [id, 0]), litter: movedLocationsOf(this.index, old), afterCommit };
  }

  /**
   * Moves a bucket, which keeps its id. With no destination, its copy is written again, and it moves only if this store
   * would not have put it where it is: for example, a copy's bucket among its original's. Resolves to false, with no
   * change, if the bucket lacks an intact index or filter that it would need there.
   */
  async move(stored: StoredBucket, to?: Destination): Promise<boolean> {
    const { index, catalog, ownership } = this;
    const old = stored.bucket;
    const { state } = to ?? old;
    const encoded = await withBucket(index.files, stored, async (reader) =>
      state === 'frozen' ? (await intactFiles(reader, 'filter')) && archiveJournal(reader) : readContents(reader),
    );
    if (!encoded) return false;
    const isMoving = to !== undefined || movedLocationsOf(index, [old]).some((at) => ownership.ownLocation(at) !== at);
    const named = to ? locationFor(index, old.id, to) : old.home;
    const home = named && isMoving ? await this.ownLocation(named) : named;
    const moved: Bucket = { ...encoded.bucket, ...(to && { isThawed: undefined }), state, home };
    const locations = isMoving ? locationsOf(index, moved) : [];
    await prepareLocation(index, moved, catalog.entries.map(sampleOf));
    if (isMoving) await catalog.commit({ litter: locations });
    await writeCopy(index, moved, encoded.contents);
    await catalog.commit({ put: [moved], litter: isMoving ? locationsOf(index, old) : undefined, clear: locations });
    if (!isMoving) await writeDescriptor(index.files, stored.folder, moved);
    await this.garbage.collect();
    return true;
  }

  describeRedirects(): string[] {
    return [...this.redirects].map(
      (folder) => `This store is a copy of another, so its buckets went to ${folder}. ${IF_ORIGINAL_IS_GONE}`,
    );
  }

  private async ownLocation(named: string): Promise<string> {
    const { ownership, index } = this;
    if (!ownership.isOutside(named)) return named;
    await ownership.register();
    const location = ownership.ownLocation(named);
    if (ownership.isCopy) this.redirects.add(dirname(dirname(resolveLocation(index.storePath, location))));
    return location;
  }

  /** Moves all of a staged bucket but its filter to a location in another tier than the warm one. */
  private async placeAt(staged: Staged, state: BucketState, named: string, old: readonly Bucket[]): Promise<Bucket> {
    const { index, catalog } = this;
    const home = await this.ownLocation(named);
    const folder = join(this.staging, staged.bucket.id);
    const built = {
      bucket: staged.bucket,
      contents: staged.unwritten ?? readBuilt(index.files, folder, staged.bucket),
    };
    const journal = memoryReader(built.contents[0].bytes, new FolderReader(index.files, folder));
    const encoded = state === 'frozen' ? await archiveJournal(openBucket(journal, built.bucket)) : built;
    const bucket: Bucket = { ...encoded.bucket, state, home };
    if (dirname(home) !== dirname(old[0].home ?? ''))
      await prepareLocation(index, bucket, catalog.entries.map(sampleOf));
    const replaces = old.map(({ id }) => id);
    await catalog.commit({ litter: locationsOf(index, bucket) });
    await writeCopy(index, bucket, encoded.contents, replaces);
    for (const { name } of withRole(built.contents, 'journal', 'index')) index.files.remove(join(folder, name));
    await writeDescriptor(index.files, folder, bucket);
    return bucket;
  }
}

function movedLocationsOf(index: IndexFolder, buckets: readonly Bucket[]): string[] {
  return buckets.flatMap((bucket) => (bucket.home ? locationsOf(index, bucket) : []));
}
