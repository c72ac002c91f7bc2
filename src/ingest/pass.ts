/** One pass over the paths: finds the files that have changed, and reads them in time order. */

import { readdirSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import type { Ingestion } from './ingestion.js';
import { type FileCheckpoint, type Ledger, signatureOf } from './ledger.js';
import { type FileRequest, readFile } from './read-file.js';
import { inTimeOrder } from './time-order.js';
import { type FoundFile, statOrNothing } from './walk.js';

export interface ChangedFile extends FoundFile {
  readonly knownOnly?: boolean;
}

/** Compressed logs are about this many times larger inside, which is near enough for sizing buckets. */
const USUAL_COMPRESSION = 6;
const COMPRESSED_NAME = /\.(?:t?gz|zip|t?bz2?|t?xz|t?zst)$/i;

export async function hasChanged(ingestion: Ingestion, { path, stats }: FoundFile): Promise<boolean> {
  const before = (await ingestion.targetFor(path)).ledger.files.get(path);
  if (before?.signature !== signatureOf(stats) || before.isUnfinished) return true;
  // Another encoding may make a log of what was skipped.
  if (before.notices && ingestion.settings.for(path).encoding !== undefined && !ingestion.options.follow) return true;
  return before.filterKey !== undefined && before.filterKey !== ingestion.settings.filterKey;
}

/**
 * Files beside one that was rotated, which may hold its last lines. They matter when the paths do not cover them: a
 * single file was named, or a link leads out of the folder.
 */
function rotatedFrom(path: string, before: FileCheckpoint, now: FoundFile | undefined): ChangedFile[] {
  const sizeBefore = Number.parseInt(before.signature, 10);
  if (before.sourceId === undefined || (now?.stats.ino === before.inode && now.stats.size >= sizeBefore)) return [];
  const folder = dirname(before.realPath);
  const stem = basename(before.realPath).replace(/(?<=.)\..*/, '');
  try {
    return readdirSync(folder)
      .filter((name) => name.startsWith(stem) && join(folder, name) !== path)
      .map((name) => ({ path: join(folder, name), stats: statOrNothing(join(folder, name)), knownOnly: true }))
      .filter(
        (file): file is Required<ChangedFile> => file.stats?.isFile() === true && file.stats.ino !== now?.stats.ino,
      )
      .filter(({ stats }) => stats.mtimeMs >= Number(before.signature.split(' ')[2]));
  } catch {
    // The folder has gone too.
    return [];
  }
}

/** Forgets the files under the roots that are no longer there, and returns what they and others were rotated to. */
export function reconcile(ledger: Ledger, roots: readonly string[], files: readonly FoundFile[]): ChangedFile[] {
  const byPath = new Map(files.map((file) => [file.path, file]));
  const inodes = new Set(files.map(({ stats }) => stats.ino));
  const rotated = new Map<string, ChangedFile>();
  for (const [path, before] of ledger.files) {
    const now = byPath.get(path);
    if (!now && !roots.some((root) => path === root || path.startsWith(root + sep))) continue;
    const isBesideOthersWalked = before.realPath === path && !roots.includes(path);
    for (const file of isBesideOthersWalked ? [] : rotatedFrom(path, before, now))
      if (!inodes.has(file.stats.ino)) rotated.set(file.path, file);
    if (!now && !statOrNothing(path)) ledger.setFile(path, null);
  }
  return [...rotated.values()];
}

export async function readChanged(
  ingestion: Ingestion,
  files: readonly ChangedFile[],
  requestFor: (file: ChangedFile) => Partial<FileRequest> = () => ({}),
): Promise<void> {
  const { counts } = ingestion;
  const sizes = new Map<ChangedFile, number>();
  const expected = new Map<object, number>();
  for (const file of files) {
    const { writer, ledger } = await ingestion.targetFor(file.path);
    const before = ledger.files.get(file.path);
    const sizeBefore = before?.inode === file.stats.ino ? Number.parseInt(before.signature, 10) : 0;
    const size = file.stats.size - (sizeBefore <= file.stats.size ? sizeBefore : 0);
    sizes.set(file, size);
    counts.bytesTotal += size;
    // A sparse file's size says nothing of its text.
    const text =
      Math.min(size, file.stats.blocks * 512 * 16 || size) * (COMPRESSED_NAME.test(file.path) ? USUAL_COMPRESSION : 1);
    expected.set(writer, (expected.get(writer) ?? 0) + text);
  }
  for (const { writer } of ingestion.openTargets) writer.expect(expected.get(writer) ?? 0);

  for (const file of inTimeOrder(files)) {
    if (ingestion.isStopped) return;
    await readFile(ingestion, { path: file.path, knownOnly: file.knownOnly, ...requestFor(file) });
    counts.bytesDone += sizes.get(file) ?? 0;
    ingestion.reportProgress();
  }
}
