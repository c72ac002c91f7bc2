/** Plans one index's maintenance: the merges, moves and upgrades that are due. */

import type { FileSystem } from '../../base/file-system.js';
import { type Bucket, isUnreadable } from '../../bucket/bucket.js';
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
import type { Destination } from '../tiers/locations.js';
import { MergePlanner } from './merge-plan.js';
import { type Move, mayBeDue, planMoves } from './policy.js';
import { isWithinReach, mayHoldAnyOf } from './tombstones.js';
import { needsUpgrade, planUpgrades } from './upgrade-plan.js';

export interface MaintenanceStep {
  readonly index: string;
  readonly action: 'merge' | 'upgrade' | 'delete' | Destination['state'];
  readonly buckets: readonly Bucket[];
  readonly reason?: string;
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
