/**
 * Distinguishes a store from its copies. `identity.json` says which folder it was written in, and a copy finds that it
 * is in another. A rename keeps the folder's inode, so only a move between file systems needs more evidence.
 *
 * Invariant: in doubt, a store is a copy. That leaves old files behind, and says so; the opposite loses events.
 */

import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { systemCode } from '../../base/errors.js';
import { type FileSystem, readWholeFile, replaceFile } from '../../base/file-system.js';
import { thisMachine } from '../../fields/computed-fields.js';
import { unlessFailing } from '../probe.js';

export const IDENTITY_FILE = 'identity.json';

/** A store's path, and the device, inode and creation time of its `indexes` folder. */
export interface StoreLocation {
  readonly path: string;
  readonly device: string;
  readonly inode: string;
  /** The creation time in milliseconds; 0 where the file system does not keep it. */
  readonly born: number;
  readonly host: string;
  /** Absent where the system has none, as in most containers. */
  readonly machineId?: string;
}

export interface StoreIdentity {
  readonly id: string;
  readonly location: StoreLocation;
  /** Present in a copy. Both parts are absent if the original had no identity yet. */
  readonly copyOf?: { readonly id?: string; readonly path?: string };
}

export function newIdentity(location: StoreLocation, copyOf?: StoreIdentity['copyOf']): StoreIdentity {
  return { id: randomBytes(6).toString('hex'), location, copyOf };
}

/** Undefined if there is no store there that this process can see. */
export function storeLocationOf(files: FileSystem, storePath: string): StoreLocation | undefined {
  const stats = unlessFailing(() => files.stat(join(storePath, 'indexes')));
  if (!stats) return undefined;
  const { device, inode, born } = stats;
  const machineId = unlessFailing(() => readFileSync('/etc/machine-id', 'utf8').trim()) || undefined;
  return { path: files.realPath(storePath), device, inode, born, host: thisMachine(), machineId };
}

/** Devices are renumbered at boot, and a container's host name changes, so neither counts. */
export function isSameFolder(a: StoreLocation, b: StoreLocation | undefined): boolean {
  const isOtherMachine = a.machineId && b?.machineId && a.machineId !== b.machineId;
  return a.inode === b?.inode && a.born === b.born && !isOtherMachine;
}

/** Undefined if the file is missing or damaged. */
export function readIdentity(files: FileSystem, folder: string, name = IDENTITY_FILE): StoreIdentity | undefined {
  try {
    const identity: StoreIdentity | null = JSON.parse(readWholeFile(files, join(folder, name)).toString());
    return /^[0-9a-f]{12}$/.test(identity?.id ?? '') && identity?.location?.path ? identity : undefined;
  } catch (error) {
    if (error instanceof SyntaxError || ['ENOENT', 'ENOTDIR'].includes(systemCode(error) ?? '')) return undefined;
    throw error;
  }
}

export function writeIdentity(
  files: FileSystem,
  folder: string,
  identity: StoreIdentity,
  name = IDENTITY_FILE,
): Promise<void> {
  return replaceFile(files, folder, name, Buffer.from(`${JSON.stringify(identity)}\n`));
}
