/**
 * `paths.json` in an index's folder: the paths that ingests were given, with their flags and the state of their files.
 *
 * It tells a search that no log has changed without parsing the checkpoints, which can be megabytes. It is only a hint,
 * so it is not synced, and an error in writing it is ignored.
 */

import { join } from 'node:path';
import { readWholeFile } from '../../base/file-system.js';
import { DEFAULT_INDEX, type IndexFolder } from '../../store/store-folder.js';
import type { CheckpointStore } from '../checkpoints/checkpoint-store.js';
import { tryOrUndefined } from '../discover/try.js';
import type { FoundFile } from '../discover/walk.js';
import type { IngestOptions } from '../options.js';

/** The options that say how to read a file, and which files to read. */
export const READ_OPTIONS = [
  'include',
  'exclude',
  'source',
  'sourcetype',
  'host',
  'tz',
  'year',
  'timeFormat',
  'timeField',
  'encoding',
] as const;

export interface IngestedPath {
  readonly path: string;
  readonly options: Pick<IngestOptions, 'index' | (typeof READ_OPTIONS)[number]>;
  /** The `stateOf` the files, once they have been read in full. A follower leaves it out. */
  readonly state?: string;
  readonly isFollowed?: boolean;
}

const FILE_NAME = 'paths.json';

/** Changes when a file is written, added or replaced. */
export function stateOf(files: readonly FoundFile[]): string {
  let [bytes, changedAt] = [0, 0];
  for (const { stats } of files) [bytes, changedAt] = [bytes + stats.size, Math.max(changedAt, stats.ctimeMs)];
  return `${files.length} ${bytes} ${changedAt}`;
}

/** With no record, as in a store of format 1, each file that has a checkpoint is a path. */
export function readPaths({ files, path, name }: IndexFolder, checkpoints: () => CheckpointStore): IngestedPath[] {
  const paths = tryOrUndefined(() => JSON.parse(readWholeFile(files, join(path, FILE_NAME)).toString()));
  if (Array.isArray(paths)) return paths;
  const known = checkpoints();
  return Array.from(known.files.keys(), (file) => {
    const { lineBreaker: _ofRule, ...settings } = known.sourceAt(file)?.settings ?? {};
    return { path: file, options: { ...settings, index: name === DEFAULT_INDEX ? undefined : name } };
  });
}

/** The caller must hold the index's ingest lock. */
export function writePaths({ files, path }: IndexFolder, paths: readonly IngestedPath[]): void {
  tryOrUndefined(() => {
    const file = files.open(join(path, FILE_NAME), 'create');
    try {
      file.write(0, Buffer.from(JSON.stringify(paths)));
    } finally {
      file.close();
    }
  });
}
