/**
 * The interface through which all of a store's files are reached, so that tests can fail a write or drop unsynced
 * bytes.
 *
 * Calls that the page cache answers are synchronous, since a trip through the thread pool costs more than they do. Only
 * syncing waits for the disk.
 */

import * as fs from 'node:fs';
import { dirname } from 'node:path';
import { LogidxError, reasonOf, systemCode } from './errors.js';
import { requirePackage } from './package.js';

export interface FileSystem {
  /** `create` makes the file empty; `update` needs it to exist. */
  open(path: string, mode: 'read' | 'update' | 'create'): OpenFile;
  /** Makes a folder, unless it exists already. Callers must not rely on it to make the parents. */
  makeFolder(path: string): void;
  /** The names in a folder; none if it does not exist. */
  list(path: string): string[];
  /** Returns undefined if the path does not exist. Follows symbolic links. */
  stat(path: string): FileStats | undefined;
  /** The path of something that exists, without symbolic links. */
  realPath(path: string): string;
  /** Makes a hard link. */
  link(from: string, to: string): void;
  rename(from: string, to: string): void;
  /** Removes a file or a tree, if it exists. */
  remove(path: string): void;
  /** Makes the folder's list of names durable. */
  syncFolder(path: string): Promise<void>;
  /** Takes a lock that ends with the process. Returns a function that releases it, or undefined if it is held. */
  tryLock(path: string): (() => void) | undefined;
  /** The user id of a folder's owner, if the folder exists and files made there by this process would not be theirs. */
  otherOwnerOf(folder: string): number | undefined;
}

export interface FileStats {
  readonly device: string;
  readonly inode: string;
  /** The creation time in milliseconds, or 0 if the file system does not record it. */
  readonly born: number;
  readonly links: number;
  readonly bytes: number;
}

export interface OpenFile {
  size(): number;
  /** Returns fewer than `length` bytes only at the end of the file. */
  read(position: number, length: number): Buffer;
  write(position: number, bytes: Uint8Array): void;
  truncate(length: number): void;
  sync(): Promise<void>;
  close(): void;
}

const FLAGS = { read: 'r', update: 'r+', create: 'w+' } as const;

export const disk: FileSystem = {
  open: (path, mode) => new DiskFile(fs.openSync(path, FLAGS[mode], 0o600)),

  makeFolder(path) {
    // Node's `recursive` option loops forever if a parent exists but `mkdir` fails with ENOENT, as in /proc.
    if (!fs.existsSync(dirname(path)) && dirname(path) !== path) disk.makeFolder(dirname(path));
    try {
      fs.mkdirSync(path, { mode: 0o700 });
    } catch (error) {
      if (!unlessMissing(() => fs.statSync(path))?.isDirectory()) throw error;
    }
  },

  list: (path) => unlessMissing(() => fs.readdirSync(path)) ?? [],

  stat(path) {
    const stats = unlessMissing(() => fs.statSync(path, { bigint: true }));
    if (!stats) return undefined;
    const { dev, ino, birthtimeMs, nlink, size } = stats;
    return { device: `${dev}`, inode: `${ino}`, born: Number(birthtimeMs), links: Number(nlink), bytes: Number(size) };
  },

  realPath: (path) => fs.realpathSync(path),

  link: fs.linkSync,

  rename: fs.renameSync,

  remove: (path) => fs.rmSync(path, { recursive: true, force: true }),

  async syncFolder(path) {
    // Windows cannot open a folder, and NTFS journals a folder's entries without being asked.
    if (process.platform !== 'win32') await withFile(disk, path, 'read', (folder) => folder.sync());
  },

  tryLock(path) {
    const locks = loadLocks();
    // Windows locks only a file that is open for reading or writing, and appending alone is neither.
    const descriptor = fs.openSync(path, 'a+', 0o600);
    if (locks.tryLock(descriptor)) return () => fs.closeSync(descriptor);
    fs.closeSync(descriptor);
    return undefined;
  },

  otherOwnerOf(folder) {
    const owner = unlessMissing(() => fs.statSync(folder))?.uid;
    if (owner === undefined || !process.geteuid || owner === process.geteuid()) return undefined;
    return ownerOfNewFileIn(folder) === owner ? undefined : owner;
  },
};

/** Makes a file to see who owns it. FAT, SMB, and NFS for root give every file to one user, whoever makes it. */
function ownerOfNewFileIn(folder: string): number | undefined {
  const path = `${folder}/.trial-${Math.random()}`;
  try {
    fs.writeFileSync(path, '', { flag: 'wx' });
    const { uid } = fs.statSync(path);
    fs.unlinkSync(path);
    return uid;
  } catch (error) {
    if (systemCode(error)) return undefined;
    throw error;
  }
}

function loadLocks(): { tryLock(descriptor: number): boolean } {
  try {
    return requirePackage('fs-native-extensions');
  } catch (cause) {
    throw new LogidxError('UNSUPPORTED_PLATFORM', {
      message: `File locks are not available on this system: ${reasonOf(cause).split('\n')[0]}`,
      remedy: 'Writing to a store needs Linux with glibc, macOS or Windows. Searching one works anywhere.',
      cause,
    });
  }
}

class DiskFile implements OpenFile {
  constructor(private readonly descriptor: number) {}

  size(): number {
    return fs.fstatSync(this.descriptor).size;
  }

  read(position: number, length: number): Buffer {
    const bytes = Buffer.allocUnsafe(length);
    let filled = 0;
    while (filled < length) {
      const count = fs.readSync(this.descriptor, bytes, filled, length - filled, position + filled);
      if (count === 0) return bytes.subarray(0, filled);
      filled += count;
    }
    return bytes;
  }

  write(position: number, bytes: Uint8Array): void {
    for (let written = 0; written < bytes.length; ) {
      written += fs.writeSync(this.descriptor, bytes, written, bytes.length - written, position + written);
    }
  }

  truncate(length: number): void {
    fs.ftruncateSync(this.descriptor, length);
  }

  sync(): Promise<void> {
    return new Promise((resolve, reject) => fs.fsync(this.descriptor, (error) => (error ? reject(error) : resolve())));
  }

  close(): void {
    fs.closeSync(this.descriptor);
  }
}

export async function withFile<T>(
  files: FileSystem,
  path: string,
  mode: keyof typeof FLAGS,
  use: (file: OpenFile) => T | Promise<T>,
): Promise<T> {
  const file = files.open(path, mode);
  try {
    return await use(file);
  } finally {
    file.close();
  }
}

/** The result of `read`, or undefined if it fails because a file does not exist. */
export function unlessMissing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (systemCode(error) === 'ENOENT' || systemCode(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

export function isDiskFull(error: unknown): boolean {
  return systemCode(error) === 'ENOSPC' || systemCode(error) === 'EDQUOT';
}

export function readWholeFile(files: FileSystem, path: string): Buffer {
  const file = files.open(path, 'read');
  try {
    return file.read(0, file.size());
  } finally {
    file.close();
  }
}

/** A file's bytes, at once or as chunks in a row. */
type FileBytes = Uint8Array | readonly Uint8Array[];

/** Writes a new file and syncs its bytes. Its name is durable once its folder is synced too. */
export function writeSynced(files: FileSystem, path: string, bytes: FileBytes): Promise<void> {
  return withFile(files, path, 'create', (file) => {
    let position = 0;
    for (const chunk of bytes instanceof Uint8Array ? [bytes] : bytes) {
      file.write(position, chunk);
      position += chunk.length;
    }
    return file.sync();
  });
}

/** Makes a folder and its parent, and syncs them so that both survive a power cut. */
export async function makeSyncedFolders(files: FileSystem, folder: string): Promise<void> {
  for (const path of [dirname(folder), folder]) {
    files.makeFolder(path);
    await files.syncFolder(dirname(path));
  }
}

/** Replaces `folder/name` atomically: a crash leaves the old bytes or the new. The caller must hold a lock. */
export async function replaceFile(files: FileSystem, folder: string, name: string, bytes: FileBytes): Promise<void> {
  try {
    await writeSynced(files, `${folder}/${name}.new`, bytes);
  } catch (error) {
    // A partly written file would keep the disk full.
    if (isDiskFull(error)) files.remove(`${folder}/${name}.new`);
    throw error;
  }
  files.rename(`${folder}/${name}.new`, `${folder}/${name}`);
  await files.syncFolder(folder);
}
