/** Runs an ingest: finds the files under its paths, reads what is new, and maintains the indexes that it writes. */

import { createReadStream } from 'node:fs';
import { refuseOption } from '../base/errors.js';
import { withBackgroundMaintenance } from '../store/maintenance/background.js';
import type { StoreFolder } from '../store/store-folder.js';
import { recordPaths } from './changes/record-paths.js';
import { unreadFile } from './checkpoints/checkpoint.js';
import { rootsOf, STDIN } from './discover/roots.js';
import type { Found } from './discover/walk.js';
import { Ingestion, type OpenWriter } from './ingestion.js';
import type { IngestOptions, IngestSummary } from './options.js';
import { type ChangedFile, ifChanged, readChanged, reconcile } from './pass.js';
import { readPipe } from './read/read-pipe.js';
import { differsFrom, SETTINGS_DIFFER } from './settings.js';

export async function ingest(
  store: StoreFolder,
  paths: readonly string[],
  options: IngestOptions,
  openWriter?: OpenWriter,
): Promise<IngestSummary> {
  options.signal?.throwIfAborted();
  const roots = rootsOf(paths, options);
  const ingestion = new Ingestion(store, roots, options, openWriter);
  const found = ingestion.walk();
  const pipes = paths.includes(STDIN) ? [...found.pipes, STDIN] : found.pipes;
  if (options.follow && pipes.length > 0 && paths.length > 1)
    refuseOption(
      'A pipe cannot be followed together with other paths.',
      'Run one command for the pipe, and one for the rest. An ingest of the pipe needs an --index of its own.',
    );

  const read = async (): Promise<void> => {
    for (const path of roots) await ingestion.targetFor(path);
    if (!openWriter) await recordPaths(ingestion);
    if (options.follow && pipes.length === 0) await (await import('./follow.js')).follow(ingestion);
    else await readOnce(ingestion, found);
    for (const pipe of ingestion.isStopped ? [] : pipes) {
      if (pipe === STDIN) await readPipe(ingestion, 'stdin', process.stdin);
      else await readPipe(ingestion, pipe, createReadStream(pipe));
    }
  };
  const afterCommit = async (): Promise<void> => {
    if (!openWriter) await recordPaths(ingestion, options.follow || ingestion.isStopped ? undefined : found.files);
  };
  const summary = await withBackgroundMaintenance(store, () => ingestion.run(read, afterCommit), {
    indexes: () => (openWriter ? [] : ingestion.openIndexes),
    // Merging would undo a fixed size of bucket.
    onlySeals: options.tuning?.bucketBytes !== undefined,
    signal: options.signal,
    onNotice: (message) => ingestion.notify({ level: 'note', name: store.path, message }),
  });
  if (!options.follow) options.signal?.throwIfAborted();
  return summary;
}

async function readOnce(ingestion: Ingestion, { files, notices }: Found): Promise<void> {
  for (const notice of notices) ingestion.notify(notice);
  const changed: ChangedFile[] = [];
  for (const file of files) {
    const toRead = await ifChanged(ingestion, file);
    if (toRead) changed.push(toRead);
    if (toRead && !toRead.isUpgrade) continue;
    ingestion.counts.sourcesUnchanged++;
    // An unchanged file's problems, such as a damaged archive, are reported again.
    const { checkpoints } = await ingestion.targetFor(file.path);
    const before = checkpoints.files.get(file.path);
    for (const notice of before?.notices ?? []) if (notice.level === 'problem') ingestion.notify(notice);
    const source = checkpoints.sourceAt(file.path);
    if (source && differsFrom(ingestion.settings.for(file.path), source.settings))
      ingestion.notify({ level: 'note', name: file.path, message: SETTINGS_DIFFER });
  }
  await readChanged(ingestion, [...(await reconcile(ingestion, files)), ...changed]);
  for (const notice of notices.filter(({ name }) => !ingestion.roots.includes(name))) {
    const { checkpoints } = await ingestion.targetFor(notice.name);
    if (!checkpoints.files.has(notice.name)) checkpoints.setFile(notice.name, unreadFile(notice.name, notice));
  }
}
