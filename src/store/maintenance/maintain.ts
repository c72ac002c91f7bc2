/** Merges one index's small buckets, applies its settings and upgrades old layouts, or only plans what that would do. */

import { LogidxError } from '../../base/errors.js';
import type { FileSystem } from '../../base/file-system.js';
import { storeError } from '../../base/store-error.js';
import { type Bucket, isRemote, isUnreadable } from '../../bucket/bucket.js';
import type { IndexTable } from '../../config/schema.js';
import { joinBounds } from '../../event/bounds.js';
import { fieldKey, SOURCE_ID_FIELD } from '../../terms/keys.js';
import { nowMicros } from '../../time/calendar.js';
import type { CatalogView } from '../catalog/catalog.js';
import type { CatalogReader } from '../catalog/catalog-reader.js';
import { GRACE_MILLISECONDS } from '../catalog/catalog-writer.js';
import { alike, type Entry, type EntryTest } from '../catalog/entry.js';
import { bucketsOf, type StoredBucket, withBucket } from '../catalog/snapshot.js';
import { mayHoldAny, sharesOfAllSources } from '../read/source-events.js';
import { type Destination, FolderError } from '../tiers/locations.js';
import { ArchivedObject } from '../tiers/s3/archived-object.js';
import type { Compactor } from './compactor.js';
import { MergePlanner } from './merge-plan.js';
import { moveBucket } from './move.js';
import { type Move, mayBeDue, planMoves } from './policy.js';
import type { StoreCompactor } from './store-placement.js';
import { dropTombstoned, isWithinReach, mayHoldAnyOf } from './tombstones.js';
import { needsUpgrade, planUpgrades, upgradeUpTo } from './upgrade-plan.js';

export interface MaintenanceStep {
  readonly index: string;
  readonly action: 'merge' | 'upgrade' | 'delete' | Destination['state'];
  readonly buckets: readonly Bucket[];
  readonly reason?: string;
}

export interface Progress {
  readonly signal?: AbortSignal;
  onStep?(step: MaintenanceStep): void;
  /** Reports a step that failed. The work goes on with the other buckets. */
  onFailure(error: LogidxError): void;
}

/** What `maintain` would do now. Merges that would only follow from these are left out. */
export async function planSteps(
  catalog: CatalogView,
  settings: IndexTable,
  isEager: boolean,
): Promise<MaintenanceStep[]> {
  const index = catalog.index.name;
  const groups = await planMerges(catalog, settings, isEager);
  const merged = new Set(groups.flat().map(({ id }) => id));
  const isUnmerged = ({ id }: Entry): boolean => !merged.has(id);
  const entries = await entriesToMerge(catalog, isEager);
  const moves = await movesFor(catalog, settings, [...entries.filter(isUnmerged), ...groups.map(asIfMerged)]);
  const moved = new Set(moves.map(({ bucket }) => bucket.id));
  const upgrades = planUpgrades(
    (await catalog.buckets(needsUpgrade)).filter(isUnmerged).filter(({ id }) => !moved.has(id)),
  );
  return [
    ...groups.map((buckets): MaintenanceStep => ({ index, action: 'merge', buckets })),
    ...moves.map((move) => stepOf(index, move)),
    ...upgrades.map((bucket): MaintenanceStep => ({ index, action: 'upgrade', buckets: [bucket] })),
  ];
}

/** Whether earlier work has left something to remove. */
export function needsCleanUp(catalog: CatalogReader): boolean {
  return (
    catalog.garbage.size > 0 ||
    [...catalog.retired.values()].some((at) => Date.now() - at >= GRACE_MILLISECONDS) ||
    catalog.entries.filter(alike(isWithinReach)).some(mayHoldAnyOf(catalog.tombstones))
  );
}

export async function maintainIndex(
  compactor: StoreCompactor,
  settings: IndexTable,
  isEager: boolean,
  progress: Progress,
): Promise<void> {
  const { catalog, index } = compactor;
  for (let isGoing = true; isGoing; ) {
    const groups = await planMerges(catalog.refresh(), settings, isEager);
    isGoing = false;
    for (const buckets of groups) {
      const step: MaintenanceStep = { index: index.name, action: 'merge', buckets };
      if (await attempt(compactor, progress, step, () => compactor.rewrite(compactor.stored(buckets)))) isGoing = true;
    }
  }
  await attempt(compactor, progress, undefined, () => dropTombstoned(compactor, isWithinReach));
  await applyMoves(compactor, await movesFor(catalog.refresh(), settings), progress);
}

/** Rewrites warm buckets of an older layout. It goes on past a damaged one, and throws any other error. */
export async function upgradeIndex(compactor: StoreCompactor, maxBytes: number, progress: Progress): Promise<void> {
  const onFailure = (error: LogidxError): void => {
    if (!isUnreadable(error)) throw error;
    progress.onFailure(error);
  };
  return upgradeUpTo(maxBytes, await compactor.catalog.refresh().buckets(needsUpgrade), (bucket) => {
    const step: MaintenanceStep = { index: compactor.index.name, action: 'upgrade', buckets: [bucket] };
    return attempt(compactor, { ...progress, onFailure }, step, () => compactor.rewrite(compactor.stored([bucket])));
  });
}

export async function applyMoves(compactor: Compactor, moves: readonly Move[], progress: Progress): Promise<void> {
  // The tiers whose destination has failed. Later moves to them are skipped, since they would fail too.
  const closed = new Set<string | undefined>();
  let canFetch = true;
  for (const move of moves) {
    const { bucket, to } = move;
    if (closed.has(to?.state) || (isRemote(bucket) && !canFetch)) continue;
    const onFailure = (error: LogidxError): void => {
      if (error.code === 'REMOTE_FAILED' && !(error instanceof ArchivedObject)) {
        if (isRemote(bucket)) canFetch = false;
        else closed.add('remote');
      }
      if (to && error instanceof FolderError) closed.add(to.state);
      progress.onFailure(error);
    };
    await attempt(compactor, { ...progress, onFailure }, stepOf(compactor.index.name, move), () =>
      to ? moveBucket(compactor, compactor.stored([bucket])[0], to) : compactor.remove([bucket]),
    );
  }
  // A move that failed may have left half a copy.
  await attempt(compactor, progress, undefined, async () => compactor.placement.garbage?.collect());
}

export async function attempt(
  compactor: Compactor,
  progress: Progress,
  step: MaintenanceStep | undefined,
  work: () => Promise<unknown>,
): Promise<boolean> {
  if (progress.signal?.aborted) return false;
  try {
    await work();
    if (step) progress.onStep?.(step);
    return true;
  } catch (cause) {
    const error = storeError(cause, 'write', (cause as NodeJS.ErrnoException).path ?? compactor.index.path);
    if (!(error instanceof LogidxError)) throw error;
    progress.onFailure(error);
    return false;
  }
}

export function stepOf(index: string, { bucket, to, reason }: Move): MaintenanceStep {
  return { index, action: to?.state ?? 'delete', buckets: [bucket], reason };
}

/** It reads only the manifests that may have a bucket to move. */
export async function movesFor(catalog: CatalogView, settings: IndexTable, head = catalog.entries): Promise<Move[]> {
  const now = nowMicros();
  const waiting = settings.remote && settings.merge !== false ? new MergePlanner(head).waiting() : [];
  return planMoves(await catalog.manifests.expand(head, mayBeDue(head, settings, now)), settings, waiting, now);
}

export interface MergeChoice {
  /** False for a bucket that must be left out. */
  readonly isSound?: EntryTest;
  /** False for a group that is another node's to merge. */
  readonly isOwn?: (group: readonly Bucket[]) => boolean;
}

/** The groups of buckets to merge. */
export async function planMerges(
  catalog: CatalogView,
  settings: IndexTable,
  isEager: boolean,
  { isSound = () => true, isOwn = () => true }: MergeChoice = {},
): Promise<Bucket[][]> {
  if (settings.merge === false) return [];
  const stored = (buckets: readonly Bucket[]): StoredBucket[] => bucketsOf(catalog, false, buckets);
  const planner = new MergePlanner((await entriesToMerge(catalog, isEager)).filter(isSound), isEager);
  const groups: Bucket[][] = [];
  for (const group of planner.groups().filter(isOwn))
    if (!(await shareSource(catalog.index.files, stored(group), stored(planner.amid(group))))) groups.push(group);
  return groups;
}

/** Only eager maintenance merges sealed buckets, since it takes reading every manifest. */
function entriesToMerge(catalog: CatalogView, isEager: boolean): Promise<Entry[]> {
  return catalog.manifests.expand(catalog.entries, () => isEager);
}

async function shareSource(
  files: FileSystem,
  group: readonly StoredBucket[],
  others: readonly StoredBucket[],
): Promise<boolean> {
  if (others.length === 0) return false;
  const sources = new Set<string>();
  try {
    for (const stored of group) {
      const shares = await withBucket(files, stored, sharesOfAllSources);
      for (const id of shares.keys()) sources.add(id);
    }
    const keys = [...sources].map((id) => fieldKey(SOURCE_ID_FIELD, id));
    for (const other of others) if (await mayHoldAny(files, other, keys)) return true;
    return false;
  } catch (error) {
    if (isUnreadable(error)) return true;
    throw error;
  }
}

function asIfMerged(group: readonly Bucket[]): Bucket {
  return group.reduce((a, b) => ({
    ...b,
    ...joinBounds(a, b),
    events: a.events + b.events,
    rawBytes: a.rawBytes + b.rawBytes,
    journalBytes: a.journalBytes + b.journalBytes,
  }));
}
