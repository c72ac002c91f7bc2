/**
 * Rewrites and moves the buckets of one index, for the holder of the upkeep lock. Ingest and searches go on meanwhile.
 *
 * Invariant: each change is one commit, made after the new copy is durable and before the old one is removed. A place
 * outside the bucket's folder is recorded as litter before it is written and when it is given up. So a crash loses no
 * event, and leaves no copy that the catalog does not know of. Only places that the store owns are written or removed.
 */

import { dirname, join } from 'node:path';
import { LogidxError, reasonOf, systemCode } from '../../base/errors.js';
import type { Bucket } from '../../bucket/bucket.js';
import { readBuilt, readContents, writeContents } from '../../bucket/contents.js';
import { type Contents, withRole } from '../../bucket/files.js';
import { MANIFEST } from '../../bucket/manifest.js';
import { EventMerger, type EventTest } from '../../bucket/merger.js';
import type { EventId, Events } from '../../event/events.js';
import { CatalogWriter } from '../catalog/catalog-writer.js';
import { bucketsOf, isHidden, type StoredBucket, withBucket } from '../catalog/snapshot.js';
import type { Ownership } from '../ownership/ownership.js';
import type { IndexFolder } from '../store-folder.js';
import { locate } from '../tiers/bucket-files.js';
import {
  bucketIdIn,
  type Destination,
  homeFor,
  placesOf,
  prepareHome,
  removePlace,
  writeHome,
  writeNote,
} from '../tiers/locations.js';
import { BuildPool } from '../write/build-pool.js';
import { stageBuckets } from './stage.js';

export const UPKEEP_ROLE = 'upkeep';

const IF_ORIGINAL_IS_GONE = 'If the original is gone for good, run "logidx adopt".';
const BELONGS_TO_ORIGINAL = `This store is a copy, and leaves the original's files as they are. ${IF_ORIGINAL_IS_GONE}`;

export class Compactor {
  readonly catalog: CatalogWriter;
  readonly staging: string;
  /** Why each place that was given up still holds its copy. */
  readonly remains = new Map<string, string>();
  /** The folders and prefixes that a copy of a store has written to, in place of those that were named. */
  private readonly detours = new Set<string>();
  readonly pool: BuildPool;

  private constructor(
    readonly index: IndexFolder,
    readonly ownership: Ownership,
  ) {
    this.catalog = new CatalogWriter(index);
    this.pool = new BuildPool(index.files, 1);
    this.staging = join(index.path, 'staging', UPKEEP_ROLE);
  }

  static async open(index: IndexFolder, ownership: Ownership): Promise<Compactor> {
    const keeper = new Compactor(index, ownership);
    index.files.remove(keeper.staging);
    await keeper.catalog.recover();
    const homes = keeper.homesOf([...keeper.catalog.buckets.values()]);
    // The buckets of one folder are all inside the store or all outside it.
    const samples = new Map(homes.map((home) => [dirname(home), home])).values();
    if ([...samples].some((home) => ownership.isOutside(home))) await ownership.register();
    index.files.makeFolder(keeper.staging);
    await index.files.syncFolder(join(index.path, 'staging'));
    await keeper.sweep();
    return keeper;
  }

  buckets(): StoredBucket[] {
    return bucketsOf(this.catalog.refresh(), true);
  }

  /** It has the memory of the last bucket that was built. */
  newGathering(): EventMerger {
    return new EventMerger(this.pool.newBatch());
  }

  /** Replaces buckets by new ones of their events, less those that are superseded or that `drop` picks. */
  async rewrite(inputs: readonly StoredBucket[], drop?: EventTest): Promise<Bucket[]> {
    const gathering = this.newGathering();
    const old = inputs.map(({ bucket }) => bucket);
    gathering.reserveFor(old);
    const settle: EventId[] = [];
    for (const stored of inputs) {
      const keep: EventTest = (slice, i) => {
        if (!isHidden(stored, slice.writers[i], slice.sequences[i])) return !drop?.(slice, i);
        settle.push([slice.writers[i], slice.sequences[i]]);
        return false;
      };
      await withBucket(this.index.files, stored, (reader) => gathering.addBucket(reader, keep));
    }
    return this.replace(old, gathering.inOrder(), settle);
  }

  /** Puts events in the place of some buckets, or of none. The new buckets go wherever the first of the old was. */
  async replace(old: readonly Bucket[], events: Events, settle?: readonly EventId[]): Promise<Bucket[]> {
    const [first] = old;
    const arrived = first && old.reduce((last, bucket) => Math.max(last, bucket.arrived ?? 0), 0);
    const put: Bucket[] = [];
    const staged = await stageBuckets(this.index.files, this.pool, this.staging, events, old);
    for (const { bucket: built, unwritten } of staged) {
      const bucket = { ...built, arrived, isThawed: first?.isThawed };
      const home = first?.home && (await this.ownHome(first.home.replace(first.id, built.id)));
      if (home && dirname(home) !== dirname(first.home as string))
        await prepareHome(this.index, { ...first, home }, this.catalog.buckets.values());
      put.push(home ? await this.sendHome({ ...bucket, state: first.state, home }, old, unwritten) : bucket);
    }
    await this.catalog.write({
      put,
      stagedIn: put.length > 0 ? this.staging : undefined,
      retire: old.map(({ id }) => [id, Date.now()]),
      settle,
      litter: this.homesOf(old),
      clear: this.homesOf(put),
    });
    for (const { bucket, unwritten } of staged) {
      if (!unwritten) continue;
      await this.catalog.removeRetired(first.id);
      const rest = first.home ? withRole(unwritten, 'filter') : withRole(unwritten, 'index', 'filter');
      await writeContents(this.index.files, this.index.bucketPath(bucket.id), rest);
    }
    await this.sweep();
    return put;
  }

  /** Takes buckets out of the index, and removes their files at once. */
  async remove(old: readonly Bucket[]): Promise<void> {
    await this.catalog.write({ retire: old.map(({ id }) => [id, 0]), litter: this.homesOf(old) });
    await this.catalog.recover();
    await this.sweep();
  }

  /**
   * The bucket keeps its id. With no destination its tsidx and filter are made afresh, and it stays where it is unless
   * this store would not have put it there, as a copy does not among its original's.
   */
  async move(stored: StoredBucket, to?: Destination): Promise<void> {
    const { index, catalog } = this;
    const old = stored.bucket;
    const { bucket, contents } = await withBucket(index.files, stored, (reader) => readContents(reader, !to));
    const isThawed = (old.state === 'frozen' && to?.state === 'warm') || undefined;
    const isMoving = to !== undefined || this.homesOf([old]).some((home) => this.ownership.ownHome(home) !== home);
    const named = to ? homeFor(index, old.id, to) : old.home;
    const home = named && isMoving ? await this.ownHome(named) : named;
    const moved: Bucket = { ...bucket, ...(to && { state: to.state, isThawed }), home };
    const places = isMoving ? placesOf(index, moved) : [];
    if (!old.isAttached) {
      await prepareHome(index, moved, catalog.buckets.values());
      if (isMoving) await catalog.write({ litter: places });
      await writeHome(index, moved, contents);
    }
    if (bucket !== old) {
      index.files.makeFolder(stored.folder);
      await writeContents(index.files, stored.folder, withRole(contents, 'filter'));
    }
    await catalog.write({ put: [moved], litter: isMoving ? placesOf(index, old) : undefined, clear: places });
    if (!isMoving) await writeNote(index.files, stored.folder, moved);
    await this.sweep();
  }

  /** Removes the litter. What cannot be reached stays on record for another time. */
  async sweep(): Promise<void> {
    const { index, catalog, remains, ownership } = this;
    const adopted = ownership.isCopy ? [] : catalog.leftBehind;
    const litter = [...catalog.litter, ...adopted].filter((place) => !remains.has(place));
    if (litter.length === 0) return;
    await catalog.sync();
    for (const id of new Set(litter.map(bucketIdIn))) {
      const bucket = catalog.buckets.get(id ?? '');
      if (bucket) await writeNote(index.files, index.bucketPath(bucket.id), bucket);
      // A repair must not take a replaced bucket for one whose disk is away.
      else if (id && catalog.retired.has(id)) index.files.remove(join(index.bucketPath(id), MANIFEST));
    }
    const clear: string[] = [];
    const leftBehind: string[] = [];
    for (const place of litter) {
      try {
        if (!ownership.owns(place)) {
          leftBehind.push(place);
          remains.set(place, BELONGS_TO_ORIGINAL);
        } else if (bucketIdIn(place) && !(await removePlace(index, place)))
          remains.set(place, 'S3 keeps earlier versions of it.');
        clear.push(place);
      } catch (error) {
        if (!systemCode(error) && !(error instanceof LogidxError)) throw error;
        remains.set(place, systemCode(error) ? `It cannot be removed: ${reasonOf(error)}.` : reasonOf(error));
      }
    }
    if (clear.length > 0) await catalog.write({ clear, leftBehind: leftBehind.length > 0 ? leftBehind : undefined });
  }

  /** Counts among the remains what earlier commands have left to the original. */
  recallLeftBehind(): void {
    for (const place of this.ownership.isCopy ? this.catalog.leftBehind : [])
      this.remains.set(place, BELONGS_TO_ORIGINAL);
  }

  describeDetours(): string[] {
    return [...this.detours].map(
      (folder) => `This store is a copy of another, so its buckets went to ${folder}. ${IF_ORIGINAL_IS_GONE}`,
    );
  }

  /** A sentence for each reason why copies remain. */
  describeRemains(): string[] {
    return [...new Set(this.remains.values())].map((reason) => {
      const [first, ...others] = [...this.remains].filter(([, why]) => why === reason).map(([place]) => place);
      const more = others.length > 0 ? ` and ${others.length} more like it` : '';
      return `An old copy may remain at ${locate(this.index.storePath, first)}${more}. ${reason}`;
    });
  }

  async close(): Promise<void> {
    await this.pool.stop();
  }

  private async ownHome(named: string): Promise<string> {
    const { ownership, index } = this;
    if (!ownership.isOutside(named)) return named;
    await ownership.register();
    const home = ownership.ownHome(named);
    if (ownership.isCopy) this.detours.add(dirname(dirname(locate(index.storePath, home))));
    return home;
  }

  private homesOf(buckets: readonly Bucket[]): string[] {
    return buckets.flatMap((bucket) => (bucket.home ? placesOf(this.index, bucket) : []));
  }

  /** Moves a staged bucket to its home, all but its filter. `unwritten` has the files of one that is only in memory. */
  private async sendHome(bucket: Bucket, old: readonly Bucket[], unwritten?: Contents): Promise<Bucket> {
    const { index } = this;
    const folder = join(this.staging, bucket.id);
    const contents = unwritten ?? readBuilt(index.files, folder, bucket);
    await this.catalog.write({ litter: placesOf(index, bucket) });
    await writeHome(
      index,
      bucket,
      contents,
      old.map(({ id }) => id),
    );
    for (const { name } of withRole(contents, 'journal', 'index')) index.files.remove(join(folder, name));
    await writeNote(index.files, folder, bucket);
    return bucket;
  }
}
