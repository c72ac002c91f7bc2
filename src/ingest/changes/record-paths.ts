/** Keeps the record of an ingest's paths, by which a search later sees that their logs have changed. */

import { dirname } from 'node:path';
import { groupBy } from '../../base/group-by.js';
import { type FoundFile, statOrNothing } from '../discover/walk.js';
import type { Ingestion } from '../ingestion.js';
import { type IngestedPath, READ_OPTIONS, readPaths, stateOf, writePaths } from './ingested-paths.js';

/** `files` is what the walk found, once that has all been read. */
export async function recordPaths(ingestion: Ingestion, files?: readonly FoundFile[]): Promise<void> {
  const { options: given, settings, store } = ingestion;
  const roots = new Set(ingestion.roots.filter((path) => !statOrNothing(path)?.isFIFO()));
  const rootsAbove = (path: string): string[] => [
    ...(roots.has(path) ? [path] : []),
    ...(dirname(path) === path ? [] : rootsAbove(dirname(path))),
  ];
  const placed = (files ?? []).flatMap((file) => rootsAbove(file.path).map((root) => ({ root, file })));
  const byRoot = groupBy(placed, ({ root }) => root);
  const options = Object.fromEntries((['index', ...READ_OPTIONS] as const).map((name) => [name, given[name]]));
  const isFollowed = given.follow && !ingestion.isStopped;
  const isCovered = ({ path, options: { include = [], exclude = [] } }: IngestedPath): boolean =>
    rootsAbove(path).length > 0 && [JSON.stringify([include, exclude]), '[[],[]]'].includes(settings.filterKey);

  for (const [name, own] of groupBy(roots, (root) => settings.indexFor(root))) {
    const index = store.index(name);
    const { checkpoints } = await ingestion.targetFor(own[0]);
    // A folder that is missing may be on a disk that will be mounted again.
    const isGone = ({ path }: IngestedPath): boolean => checkpoints.files.has(path) && !statOrNothing(path);
    const kept = readPaths(index, () => checkpoints).filter((earlier) => !isCovered(earlier) && !isGone(earlier));
    const added = own.map((path): IngestedPath => {
      const state = files && stateOf(byRoot.get(path)?.map(({ file }) => file) ?? []);
      return { path, options, state, isFollowed };
    });
    writePaths(index, [...kept.map((earlier) => ({ ...earlier, isFollowed: undefined })), ...added]);
  }
}
