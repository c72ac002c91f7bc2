/** Finds the logs that have something that the store lacks, and the ingests that would add it. */

import { sep } from 'node:path';
import { groupBy } from '../../base/group-by.js';
import { readConfig } from '../../config/config.js';
import { CatalogReader } from '../../store/catalog/catalog-reader.js';
import { isRoleRunning } from '../../store/locks/role-lock.js';
import type { StoreFolder } from '../../store/store-folder.js';
import { type FileCheckpoint, lastSeen } from '../checkpoints/checkpoint.js';
import { CheckpointStore } from '../checkpoints/checkpoint-store.js';
import { LinkGuard } from '../discover/link-guard.js';
import { type FoundFile, walk } from '../discover/walk.js';
import { SettingsByPath } from '../settings.js';
import { type IngestedPath, readPaths, stateOf } from './ingested-paths.js';

export interface ChangedLogs {
  readonly files: readonly string[];
  /** The paths and the flags of each ingest to run. */
  readonly ingests: readonly { readonly paths: readonly string[]; readonly options: IngestedPath['options'] }[];
}

export function changedLogs(store: StoreFolder): ChangedLogs {
  const opened = new Map<string, CheckpointStore>();
  const checkpointsOf = (index: string): CheckpointStore => {
    if (!opened.has(index))
      opened.set(index, new CheckpointStore(new CatalogReader(store.index(index), true).refresh().checkpoints));
    return opened.get(index) as CheckpointStore;
  };
  const paths = store.indexes().flatMap((index) => {
    const recorded = readPaths(index, () => checkpointsOf(index.name));
    return recorded.filter(({ isFollowed }) => !isFollowed || !isRoleRunning(index, 'ingest'));
  });

  const changed = new Set<string>();
  const ingests = [...groupBy(paths, ({ options }) => JSON.stringify(options)).values()].flatMap((alike) => {
    const { options } = alike[0];
    const filter = new SettingsByPath(options, []);
    const guard = new LinkGuard(alike.map(({ path }) => path));
    const walked = alike.map((root) => ({ ...root, files: walk([root.path], filter, store.path, guard).files }));
    const suspects = walked.filter(({ files, state }) => files.length > 0 && stateOf(files) !== state);
    if (suspects.length === 0) return [];
    const settings = new SettingsByPath(options, readConfig(store).sources);
    const knownAt = (path: string): CheckpointStore['files'] => checkpointsOf(settings.indexFor(path)).files;
    const stale = suspects.filter(({ path, state, files }) => {
      const [count, , changedAt] = state?.split(' ').map(Number) ?? [0, 0, 0];
      const isAnyKnown = files.some((file) => knownAt(file.path).has(file.path)) || hasUnder(knownAt(path), path);
      // The ingest read files here and none is known now, so the user has forgotten them all.
      if (count > 0 && !isAnyKnown) return false;
      const own = files.filter((file) => {
        const before = knownAt(file.path).get(file.path);
        const isForgotten = !before && files.length <= count && file.stats.ctimeMs <= changedAt;
        return !isForgotten && hasNews(file, before);
      });
      for (const file of own) changed.add(file.path);
      return own.length > 0;
    });
    return stale.length > 0 ? { paths: stale.map(({ path }) => path), options } : [];
  });
  return { files: [...changed], ingests };
}

function hasUnder(known: CheckpointStore['files'], folder: string): boolean {
  return [...known.keys()].some((path) => path.startsWith(folder + sep));
}

function hasNews({ stats }: FoundFile, before: FileCheckpoint | undefined): boolean {
  if (!before) return stats.size > 0;
  // A file that cannot be read has been reported.
  if (before.signature === '') return false;
  const { size, modified } = lastSeen(before);
  // The file that this has replaced may have had more lines.
  if (stats.ino !== before.inode) return true;
  // A binary file, such as wtmp, grows with nothing to read.
  const isSkipped = before.notices && !before.sourceId && !before.filterKey;
  if (stats.size === 0 || (isSkipped && stats.size >= size)) return false;
  return stats.size !== size || stats.mtimeMs !== modified;
}
