/**
 * Takes events out of one index, so that no file that the store knows of still has their text.
 *
 * Invariant: every place where that cannot be done is reported. A crash leaves some events deleted and the rest whole,
 * and the same request finishes the work.
 */

import { dirname, join } from 'node:path';
import { formatCount } from '../../base/text.js';
import { isRewritable, isUnreadable } from '../../bucket/bucket.js';
import type { EventTest } from '../../bucket/merger.js';
import type { EventId } from '../../event/events.js';
import { IdSet } from '../../event/id-set.js';
import type { EntryTest } from '../catalog/entry.js';
import { isHidden } from '../catalog/hidden-events.js';
import type { StoredBucket } from '../catalog/snapshot.js';
import { DAMAGED_FOLDER, StoreFolder } from '../store-folder.js';
import { FolderError } from '../tiers/locations.js';
import { emptyCache } from '../tiers/s3/store-cache.js';
import { rollAbandoned } from './abandoned.js';
import { idsIn } from './held-ids.js';
import type { StoreCompactor } from './store-placement.js';
import { dropTombstoned, mayHoldAnyOf } from './tombstones.js';

/** Every search reads all the tombstones, and those of attached buckets can never be dropped. */
const MAX_HIDDEN_EVENTS = 100_000;

export interface EventsToDelete {
  /** Rules out entries by their records alone. By default, every bucket is tried. */
  readonly among?: EntryTest;
  /** False only if the bucket certainly holds no event to delete. */
  mayBeIn(stored: StoredBucket): boolean | Promise<boolean>;
  readonly test: EventTest;
}

export interface Erasure {
  /** How many events have been deleted so far. It is accurate even if the work stops halfway. */
  events: number;
  /** Stops the work after the present bucket. */
  readonly signal?: AbortSignal;
  /** Why some buckets could not be read or rewritten. Their events are still there. */
  readonly failures: string[];
  /** A sentence for each place that may still hold the text of deleted events, although no search finds it. */
  readonly leftovers: string[];
}

export function newErasure(signal?: AbortSignal): Erasure {
  return { events: 0, signal, failures: [], leftovers: [] };
}

/** Picks the events to delete that are not tombstoned already. */
export function stillThere(stored: StoredBucket, { test }: EventsToDelete): EventTest {
  return (slice, i) => test(slice, i) && !isHidden(stored, slice.writers[i], slice.sequences[i]);
}

export async function erase(compactor: StoreCompactor, victims: EventsToDelete, erasure: Erasure): Promise<void> {
  const { index, catalog } = compactor;
  const collectingErrors = async (messages: string[], work: () => Promise<void>): Promise<void> => {
    try {
      await work();
    } catch (error) {
      if (!(error instanceof FolderError) && !isUnreadable(error)) throw error;
      if (!messages.includes(error.message)) messages.push(error.message);
    }
  };
  await collectingErrors(erasure.failures, () => rollAbandoned(compactor));
  const attached: IdSet[] = [];
  for (const stored of await compactor.buckets(victims.among)) {
    erasure.signal?.throwIfAborted();
    await collectingErrors(erasure.failures, async () => {
      if (!(await victims.mayBeIn(stored))) return;
      const ids = await idsIn(index.files, stored, stillThere(stored, victims));
      if (ids.size === 0) return;
      if (stored.bucket.isAttached) return void attached.push(ids);
      if (!isRewritable(stored.bucket)) return hide(compactor, [...ids], erasure);
      try {
        await compactor.rewrite([stored], { drop: victims.test });
      } finally {
        // The commit may have been made even if the clean-up after it failed.
        if (catalog.refresh().retired.has(stored.bucket.id)) erasure.events += ids.size;
      }
      // The old bucket goes now, in case the work stops, and because the next one may need the space.
      await catalog.removeRetired(stored.bucket.id);
    });
  }
  await hideAttached(compactor, attached, erasure);
  // Listed before tombstones are dropped, so a hot bucket that rolls meanwhile is either reported or rewritten.
  const hiding = (await compactor.buckets(mayHoldAnyOf(catalog.refresh().tombstones))).filter(
    ({ bucket }) => !isRewritable(bucket),
  );
  erasure.leftovers.push(...hiding.map(whyOnlyHidden));
  // Older tombstones are dropped too: the tombstoned first half of a line may hold the text that was deleted.
  await collectingErrors(erasure.leftovers, () => dropTombstoned(compactor, isRewritable));
}

async function hide({ catalog }: StoreCompactor, ids: readonly EventId[], erasure: Erasure): Promise<void> {
  try {
    await catalog.commit({ supersede: ids });
  } finally {
    if (new IdSet(catalog.tombstones).has(...ids[0])) erasure.events += ids.length;
  }
}

async function hideAttached(compactor: StoreCompactor, sets: readonly IdSet[], erasure: Erasure): Promise<void> {
  const { catalog, index } = compactor;
  const count = sets.reduce((sum, { size }) => sum + size, 0);
  if (count === 0) return;
  if (catalog.tombstones.length + count > MAX_HIDDEN_EVENTS) {
    erasure.failures.push(
      `Index ${index.name} has ${formatCount(count)} in attached buckets, and can hide only ${formatCount(MAX_HIDDEN_EVENTS)}: delete them in the store that owns them, or detach it.`,
    );
    return;
  }
  const ids = sets.flatMap((set) => [...set]);
  await hide(compactor, ids, erasure);
}

/** Removes the other copies of deleted text: retired buckets, old checkpoints and the cache. */
export async function purge(compactor: StoreCompactor, { leftovers }: Erasure): Promise<void> {
  const { files, storePath, name } = compactor.index;
  await compactor.catalog.purge();
  await emptyCache(new StoreFolder(files, storePath));
  compactor.placement.garbage.includeLeftBehind();
  leftovers.push(...compactor.placement.garbage.describeLeftovers());
  const damaged = join(storePath, DAMAGED_FOLDER, name);
  if (files.list(damaged).length > 0)
    leftovers.push(`A repair set files aside in ${damaged}. Remove them if they are of no more use.`);
}

function whyOnlyHidden({ bucket, folder }: StoredBucket): string {
  return bucket.home
    ? `${dirname(bucket.home)} belongs to another store. Delete the events there too.`
    : `${folder} is still being written. Run the command again once its writer has stopped or rolled it.`;
}
