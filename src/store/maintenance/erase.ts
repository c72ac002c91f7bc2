/**
 * Takes events out of one index, so that no file that the store knows of still has their text.
 *
 * Invariant: wherever that cannot be done, it is said. A crash leaves some events deleted and the rest whole, and
 * the same request finishes the work.
 */

import { dirname, join } from 'node:path';
import { formatCount } from '../../base/text.js';
import { isRewritable, isUnreadable } from '../../bucket/bucket.js';
import type { EventTest } from '../../bucket/merger.js';
import type { EventId } from '../../event/events.js';
import { IdSet } from '../../event/id-set.js';
import { isHidden, type StoredBucket } from '../catalog/snapshot.js';
import { DAMAGED_FOLDER, StoreFolder } from '../store-folder.js';
import { FolderError } from '../tiers/locations.js';
import { emptyCache } from '../tiers/s3/store-cache.js';
import { rollAbandoned } from './abandoned.js';
import { idsIn } from './held-ids.js';
import type { StoreCompactor } from './store-placement.js';
import { dropTombstoned } from './tombstones.js';

/** Every search reads the ids of the hidden events, and those of attached buckets stay hidden for good. */
const MAX_HIDDEN_EVENTS = 100_000;

export interface Victims {
  /** False only if the bucket holds none. */
  mayBeIn(stored: StoredBucket): boolean | Promise<boolean>;
  readonly test: EventTest;
}

export interface Erasure {
  /** How many have gone so far. It stays true if the work stops halfway. */
  events: number;
  /** Stops the work after the bucket in hand. */
  readonly signal?: AbortSignal;
  /** Why some buckets could not be read or rewritten. Their events are still there. */
  readonly failures: string[];
  /** Where the text of events that no search finds any more may still be. */
  readonly remains: string[];
}

export function newErasure(signal?: AbortSignal): Erasure {
  return { events: 0, signal, failures: [], remains: [] };
}

/** The victims among the events that a search would find. */
export function stillThere(stored: StoredBucket, { test }: Victims): EventTest {
  return (slice, i) => test(slice, i) && !isHidden(stored, slice.writers[i], slice.sequences[i]);
}

export async function erase(compactor: StoreCompactor, victims: Victims, erasure: Erasure): Promise<void> {
  const { index, catalog } = compactor;
  const noting = async (complaints: string[], work: () => Promise<void>): Promise<void> => {
    try {
      await work();
    } catch (error) {
      if (!(error instanceof FolderError) && !isUnreadable(error)) throw error;
      if (!complaints.includes(error.message)) complaints.push(error.message);
    }
  };
  await noting(erasure.failures, () => rollAbandoned(compactor));
  const attached: IdSet[] = [];
  for (const stored of compactor.buckets()) {
    erasure.signal?.throwIfAborted();
    await noting(erasure.failures, async () => {
      if (!(await victims.mayBeIn(stored))) return;
      const ids = await idsIn(index.files, stored, stillThere(stored, victims));
      if (ids.size === 0) return;
      if (stored.bucket.isAttached) return void attached.push(ids);
      if (!isRewritable(stored.bucket)) return hide(compactor, [...ids], erasure);
      try {
        await compactor.rewrite([stored], { drop: victims.test });
      } finally {
        // What fails may be only the tidying up after the commit.
        if (!catalog.refresh().bucket(stored.bucket.id)) erasure.events += ids.size;
      }
      // The text goes now, in case the work stops, and the next bucket may need the room.
      await catalog.removeRetired(stored.bucket.id);
    });
  }
  await hideAttached(compactor, attached, erasure);
  // In this order, a hot bucket that rolls meanwhile is either named or rewritten.
  const hiding = compactor.buckets().filter((stored) => !isRewritable(stored.bucket) && stored.superseded.length > 0);
  erasure.remains.push(...hiding.map(whyOnlyHidden));
  // The earlier half of a line may hold what the whole one did.
  await noting(erasure.remains, () => dropTombstoned(compactor, ({ bucket }) => isRewritable(bucket)));
}

async function hide({ catalog }: StoreCompactor, ids: readonly EventId[], erasure: Erasure): Promise<void> {
  try {
    await catalog.write({ supersede: ids });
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

/** Removes what held the text besides the buckets in use: those that were replaced, old checkpoints and the cache. */
export async function purge(compactor: StoreCompactor, { remains }: Erasure): Promise<void> {
  const { files, storePath, name } = compactor.index;
  await compactor.catalog.purge();
  await emptyCache(new StoreFolder(files, storePath));
  compactor.placement.garbage.includeLeftBehind();
  remains.push(...compactor.placement.garbage.describeLeftovers());
  const damaged = join(storePath, DAMAGED_FOLDER, name);
  if (files.list(damaged).length > 0)
    remains.push(`A repair set files aside in ${damaged}. Remove them if they are of no more use.`);
}

function whyOnlyHidden({ bucket, folder }: StoredBucket): string {
  return bucket.home
    ? `${dirname(bucket.home)} belongs to another store. Delete the events there too.`
    : `${folder} is still being written. Run the command again once its writer has stopped or rolled it.`;
}
