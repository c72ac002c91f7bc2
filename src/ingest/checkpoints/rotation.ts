/**
 * Finds out where a source has gone when its path no longer holds it.
 *
 * The rotated file may have lines that were not read yet. Also, only a rotation distinguishes a new source that has
 * the same lines from one that is merely touched or downloaded again.
 */

import { readdirSync, type Stats } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { LinkGuard } from '../discover/link-guard.js';
import { isBackup, isRotationOf, originsOf, uncompressed, unrotated } from '../discover/rotated-name.js';
import { tryOrUndefined } from '../discover/try.js';
import { type FoundFile, statOrNothing } from '../discover/walk.js';
import { type FileCheckpoint, type KnownSource, lastSeen, mayOnlyHaveGrown, signatureOf } from './checkpoint.js';
import type { CheckpointStore } from './checkpoint-store.js';
import { holds } from './reread.js';

/** Lists each folder once, for all the files that have changed in a pass. */
export class Rotations {
  private readonly listings = new Map<string, string[]>();
  private readonly unwalked = new Map<string, string[]>();
  private readonly rotatedNames = new Map<string, Map<string, string[]>>();
  private readonly byInode: ReadonlyMap<number, FoundFile>;

  constructor(
    private readonly checkpoints: CheckpointStore,
    private readonly links: LinkGuard,
    private readonly walked: ReadonlyMap<string, FoundFile>,
  ) {
    this.byInode = new Map([...walked.values()].map((file) => [file.stats.ino, file]));
  }

  /**
   * Files beside one that was rotated, which may hold its last lines. They matter when the paths do not cover them: a
   * single file was named, or a link leads out of the folder.
   */
  unwalkedBeside(before: FileCheckpoint, now: Stats | undefined): FoundFile[] {
    if (before.sourceId === undefined || (now && mayOnlyHaveGrown(before, now))) return [];
    const folder = dirname(before.realPath);
    const stem = basename(before.realPath).replace(/(?<=.)\..*/, '');
    const unwalked =
      this.unwalked.get(folder) ?? this.namesIn(folder).filter((name) => !this.walked.has(join(folder, name)));
    this.unwalked.set(folder, unwalked);
    const names = unwalked.filter((name) => name.startsWith(stem));
    return writtenSince(before, folder, names).filter(({ stats }) => !this.byInode.has(stats.ino));
  }

  /** Records in a source's checkpoint that it has been rotated away from this path, if it has. */
  async record(path: string, before: FileCheckpoint, now: Stats | undefined): Promise<void> {
    const source = this.checkpoints.sourceAt(path);
    if (!source || hasLeft(source, path) || (now && !mayBeAnother(before, now))) return;
    if (!(await this.isRotated(source, before, now))) return;
    // Earlier sources of this path may have been first read after their rotation, or before their folder was moved.
    const sameName = unrotated(path) === path ? this.checkpoints.withRotatedName(path) : [];
    const sameText = this.checkpoints.index.withChecksum(source.fingerprint);
    const isFromMovedFolder = ({ rotated }: KnownSource): boolean =>
      rotated !== undefined && basename(rotated.path) === basename(path) && !statOrNothing(dirname(rotated.path));
    const earlier = [...sameName.filter(({ name }) => isRotationOf(name, path)), ...sameText.filter(isFromMovedFolder)];
    const rotated = { path, modified: lastSeen(before).modified };
    for (const other of [source, ...earlier]) if (!hasLeft(other, path)) this.checkpoints.amend(other.id, { rotated });
  }

  private async isRotated(source: KnownSource, before: FileCheckpoint, now: Stats | undefined): Promise<boolean> {
    const { size } = lastSeen(before);
    const isInPlace = now?.ino === before.inode && !isInodeReused(before, now);
    const folder = dirname(before.realPath);
    const beside = writtenSince(before, folder, this.rotationsIn(folder).get(basename(before.realPath)) ?? []);
    const moved = isInPlace ? undefined : this.byInode.get(before.inode);
    for (const { path, stats } of moved && !isBackup(moved.path) ? [moved, ...beside] : beside) {
      if (stats.ino === now?.ino) continue;
      // `gzip -k` leaves the source where it is.
      const isMereCopy = uncompressed(path) === before.realPath && (isInPlace || (now?.size ?? 0) > size);
      // A file that is merely touched, long after it was copied, was not truncated.
      const isOldCopy =
        isInPlace && now.size === size && this.checkpoints.files.get(path)?.signature === signatureOf(stats);
      if (!isMereCopy && !isOldCopy && (await holds(this.links, path, source))) return true;
    }
    return false;
  }

  /** The names in a folder that a rotation may have made, by the name that it began with. */
  private rotationsIn(folder: string): Map<string, string[]> {
    let byOrigin = this.rotatedNames.get(folder);
    if (!byOrigin) {
      byOrigin = new Map();
      for (const name of this.namesIn(folder)) {
        for (const origin of originsOf(name)) if (!byOrigin.get(origin)?.push(name)) byOrigin.set(origin, [name]);
      }
      this.rotatedNames.set(folder, byOrigin);
    }
    return byOrigin;
  }

  private namesIn(folder: string): string[] {
    // The folder may have gone too.
    if (!this.listings.has(folder)) this.listings.set(folder, tryOrUndefined(() => readdirSync(folder)) ?? []);
    return this.listings.get(folder) as string[];
  }
}

/** Whether the source has left this path. One that moves from `app.log.1` to `app.log.2` has still left `app.log`. */
function hasLeft({ rotated }: KnownSource, path: string): boolean {
  return rotated !== undefined && (rotated.path === path || originsOf(path).includes(rotated.path));
}

function mayBeAnother(before: FileCheckpoint, now: Stats): boolean {
  return !mayOnlyHaveGrown(before, now) || isInodeReused(before, now);
}

/** A new file often gets the inode of one just deleted. Where birth times are not kept, Node gives the change time. */
function isInodeReused(before: FileCheckpoint, now: Stats): boolean {
  if (!(now.birthtimeMs > lastSeen(before).changed)) return false;
  const folder = statOrNothing(dirname(before.realPath));
  return folder !== undefined && folder.birthtimeMs !== folder.ctimeMs;
}

function writtenSince(before: FileCheckpoint, folder: string, names: readonly string[]): FoundFile[] {
  const { modified } = lastSeen(before);
  // Some compressors round a file's time, to the microsecond or down to the second.
  const isRecent = ({ mtimeMs }: Stats): boolean =>
    mtimeMs >= modified - 1 || mtimeMs === Math.floor(modified / 1000) * 1000;
  return names.flatMap((name) => {
    const path = join(folder, name);
    const stats = statOrNothing(path);
    return stats?.isFile() && isRecent(stats) ? [{ path, stats }] : [];
  });
}
