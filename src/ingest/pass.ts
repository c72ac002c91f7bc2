/** One pass over the paths: finds the files that have changed, and reads them in time order. */

import { dirname } from 'node:path';
import { type FileCheckpoint, lastSeen, signatureOf } from './checkpoints/checkpoint.js';
import { Rotations } from './checkpoints/rotation.js';
import { COMPRESSED_NAME } from './discover/rotated-name.js';
import { inTimeOrder } from './discover/time-order.js';
import { type FoundFile, statOrNothing } from './discover/walk.js';
import type { Ingestion } from './ingestion.js';
import { ALREADY_READ, type FileRequest, readFile } from './read/read-file.js';

export interface ChangedFile extends FoundFile, Pick<FileRequest, 'knownOnly' | 'linkOwners'> {
  /** Whether the file is opened only to upgrade its checkpoints to the current version. */
  readonly isUpgrade?: boolean;
}

/** Compressed logs are about this many times larger inside, which is near enough for sizing buckets. */
const USUAL_COMPRESSION = 6;

/** Returns the file, marked if it needs only an upgrade, or undefined if it need not be opened. */
export async function ifChanged(ingestion: Ingestion, file: ChangedFile): Promise<ChangedFile | undefined> {
  const before = (await ingestion.targetFor(file.path)).checkpoints.files.get(file.path);
  if (!before || hasChanged(ingestion, file, before)) return file;
  return before.version === 1 ? { ...file, isUpgrade: true } : undefined;
}

function hasChanged({ settings, options }: Ingestion, { path, stats }: FoundFile, before: FileCheckpoint): boolean {
  if (before.signature !== signatureOf(stats) || before.isUnfinished || before.hasFailed) return true;
  if (before.checkDue !== undefined && (!options.follow || Date.now() >= before.checkDue)) return true;
  // Version 1 skipped some sources as binary, and took some sound archives for damaged.
  if (before.version === 1 && before.notices?.some(({ message }) => message !== ALREADY_READ)) return true;
  // A file that was skipped as binary may be text in the given encoding.
  if (before.notices && settings.for(path).encoding !== undefined && !options.follow) return true;
  return before.filterKey !== undefined && before.filterKey !== settings.filterKey;
}

/** Drops the checkpoints of files that have gone, records rotations, and returns rotated files outside the walk. */
export async function reconcile(ingestion: Ingestion, files: readonly FoundFile[]): Promise<ChangedFile[]> {
  const roots = new Set(ingestion.roots);
  const isUnderRoots = (path: string): boolean =>
    roots.has(path) || (dirname(path) !== path && isUnderRoots(dirname(path)));
  const byPath = new Map(files.map((file) => [file.path, file]));
  const rotated = new Map<string, ChangedFile>();
  for (const { checkpoints } of ingestion.openTargets) {
    const rotations = new Rotations(checkpoints, ingestion.links, byPath);
    for (const [path, before] of checkpoints.files) {
      const now = byPath.get(path)?.stats;
      if (now ? before.signature === signatureOf(now) : !isUnderRoots(path)) continue;
      const isBesideOthersWalked = before.realPath === path && !roots.has(path);
      for (const file of isBesideOthersWalked ? [] : rotations.unwalkedBeside(before, now))
        rotated.set(file.path, { ...file, knownOnly: true, linkOwners: before.linkOwners });
      const there = now ?? statOrNothing(path);
      await rotations.record(path, before, there);
      if (!there) checkpoints.setFile(path, null);
    }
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
    const { writer, checkpoints } = await ingestion.targetFor(file.path);
    const before = checkpoints.files.get(file.path);
    const sizeBefore = before?.inode === file.stats.ino ? lastSeen(before).size : 0;
    const size = file.stats.size - (sizeBefore <= file.stats.size ? sizeBefore : 0);
    sizes.set(file, size);
    counts.bytesTotal += size;
    // A sparse file's size says nothing of its text.
    const text =
      Math.min(size, file.stats.blocks * 512 * 16 || size) * (COMPRESSED_NAME.test(file.path) ? USUAL_COMPRESSION : 1);
    expected.set(writer, (expected.get(writer) ?? 0) + text);
  }
  for (const { writer, checkpoints, identifier } of ingestion.openTargets) {
    writer.expect?.(expected.get(writer) ?? 0);
    checkpoints.lineHashes.startPass();
    identifier.copies.startPass();
  }

  const read = (file: ChangedFile, mayPostpone: boolean): Promise<boolean> => {
    const { path, knownOnly, linkOwners, isUpgrade } = file;
    return readFile(ingestion, { path, knownOnly, linkOwners, isUpgrade, mayPostpone, ...requestFor(file) });
  };
  const postponed: ChangedFile[] = [];
  for (const file of inTimeOrder(files)) {
    if (ingestion.isStopped) return;
    if (!(await read(file, true))) postponed.push(file);
    counts.bytesDone += sizes.get(file) ?? 0;
    ingestion.reportProgress();
  }
  for (const file of postponed) if (!ingestion.isStopped) await read(file, false);
}
