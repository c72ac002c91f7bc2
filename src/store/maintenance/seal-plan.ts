/**
 * Chooses the entries of a catalog's head to seal, from the head alone. A manifest takes entries that are alike and next
 * to each other in time, so that a search or a setting needs few manifests.
 */

import { dirname } from 'node:path';
import { groupBy } from '../../base/group-by.js';
import { byArrival, isHot } from '../../bucket/bucket.js';
import { type Entry, isBucket, isManifest, sampleOf } from '../catalog/entry.js';

/** Tests set this variable, so that a few buckets make a manifest. */
export const entriesPerManifest = (): number => Number(process.env.LOGIDX_TEST_MANIFEST_ENTRIES) || 256;

const MINUTE = 60_000_000;
/** The time ranges of a manifest's buckets differ in length by less than this factor. */
const SPAN_FACTOR = 16;

/**
 * The newest buckets stay, since they are the ones that merge, and so do all that arrived with or after `keptFrom`. If
 * merges fall far behind, only the newest stay.
 */
export function planSeals(head: readonly Entry[], keptFrom = Infinity): Entry[][] {
  const size = entriesPerManifest();
  const rolled = head.filter(isBucket).filter((bucket) => !isHot(bucket));
  const older = rolled.sort(byArrival).slice(0, Math.max(rolled.length - (size >> 1), 0));
  const settled = older.length > 16 * size ? older : older.filter(({ arrived = 0 }) => arrived < keptFrom);
  const manifests = head.filter(isManifest);
  if (settled.length + manifests.length < size / 4) return [];
  return [...groupBy([...settled, ...manifests], kindOf).values()].flatMap((entries) =>
    [...new Set(entries.map(levelOf))].flatMap((level) => groupsAt(level, entries, size)),
  );
}

const levelOf = (entry: Entry): number => (isManifest(entry) ? entry.level : 0);

/** The length of the time range counts, because one bucket with a wrong clock would put its manifest in every search. */
function kindOf(entry: Entry): string {
  const { state, isThawed, isAttached, layout, lexicon, home, earliest, latest } = sampleOf(entry);
  const span = Math.floor(Math.log(Math.max((latest - earliest) / MINUTE, 1)) / Math.log(SPAN_FACTOR));
  return [state, isThawed, isAttached, layout, lexicon?.rules, span, home && dirname(home)].join();
}

/** Cuts the entries of one level into runs, wherever a manifest of a higher level lies between two. */
function groupsAt(level: number, alike: readonly Entry[], size: number): Entry[][] {
  const inOrder = alike.filter((entry) => levelOf(entry) >= level).sort((a, b) => middleOf(a) - middleOf(b));
  const runs: Entry[][] = [[]];
  for (const entry of inOrder) {
    if (levelOf(entry) === level) runs[runs.length - 1].push(entry);
    else runs.push([]);
  }
  // The last run is still growing, and retention is taking the first apart. One between manifests is as it will stay.
  const isReady = (run: Entry[], i: number): boolean =>
    run.length >= (i === 0 || i === runs.length - 1 ? size : Math.max(size / 4, 2));
  const strays = runs.filter((run, i) => !isReady(run, i)).flat();
  return [...runs.filter(isReady), ...(strays.length >= 4 * size ? [strays] : [])].flatMap((run) => cut(run, size));
}

const middleOf = ({ earliest, latest }: Entry): number => earliest + latest;

/** What is over after the last full group waits for more. */
function cut(run: readonly Entry[], size: number): Entry[][] {
  const count = Math.max(Math.floor(run.length / size), 1);
  return Array.from({ length: count }, (_, i) => run.slice(i * size, (i + 1) * size));
}
