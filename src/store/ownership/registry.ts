/**
 * The user's list of the stores on this machine that have files outside their folders. `mv` between file systems
 * makes a copy and removes the original, so such a copy is the moved store only if this list shows the original gone.
 *
 *   ID.json   the store's identity, as of its last maintenance
 *   ID.link   a hard link to its `store.json`, where one can be made. Its count shows whether the store still exists,
 *             wherever it has been renamed to.
 */

import { join, relative, sep } from 'node:path';
import { systemCode } from '../../base/errors.js';
import { type FileStats, type FileSystem, unlessMissing } from '../../base/file-system.js';
import { stateHome } from '../../base/state-home.js';
import { existingFolderAbove, unlessFailing } from '../probe.js';
import { STORE_MARKER } from '../store-folder.js';
import {
  isSameFolder,
  readIdentity,
  type StoreIdentity,
  type StoreLocation,
  storeLocationOf,
  writeIdentity,
} from './identity.js';

const registryFolder = (): string => join(stateHome(), 'stores');

export function lastLocation(files: FileSystem, id: string): StoreLocation | undefined {
  return unlessFailing(() => readIdentity(files, registryFolder(), `${id}.json`))?.location;
}

/** Errors are ignored. They only mean that after a move to another file system, the store counts as a copy. */
export async function register(files: FileSystem, identity: StoreIdentity): Promise<void> {
  const { id, location } = identity;
  const [marker, link] = [join(location.path, STORE_MARKER), join(registryFolder(), `${id}.link`)];
  try {
    files.makeFolder(registryFolder());
    if (JSON.stringify(lastLocation(files, id)) !== JSON.stringify(location))
      await writeIdentity(files, registryFolder(), identity, `${id}.json`);
    if (isSameFile(files.stat(link), files.stat(marker))) return;
    files.remove(link);
    files.link(marker, link);
  } catch (error) {
    if (!systemCode(error)) throw error;
  }
}

/** Whether the store at `here` is the one with this id after a move, which means that the original is gone. */
export function isSuccessor(files: FileSystem, id: string, here: StoreLocation): boolean {
  const last = lastLocation(files, id);
  if (!last || last.host !== here.host || last.machineId !== here.machineId) return false;
  if (isSameFolder(last, here)) return true;
  return unlessFailing(() => isGone(files, id, last, here)) ?? false;
}

function isGone(files: FileSystem, id: string, last: StoreLocation, here: StoreLocation): boolean {
  // A symbolic link to the moved store may stand in its old place.
  const isLinkedFromThere = unlessMissing(() => files.realPath(last.path)) === here.path;
  if (!isLinkedFromThere && readIdentity(files, last.path)?.id === id) return false;
  const link = files.stat(join(registryFolder(), `${id}.link`));
  if (link) return link.links === (isSameFile(link, files.stat(join(here.path, STORE_MARKER))) ? 2 : 1);

  // Without a link, the first folder of the old path that is missing or new may only have been renamed.
  const above = existingFolderAbove(files, last.path);
  const below = relative(above, last.path).split(sep).slice(1);
  if (files.list(above).some((name) => isSameFolder(last, storeLocationOf(files, join(above, name, ...below)))))
    return false;
  // Within a file system `mv` keeps the inode, and a path that leads to another device means that the disk is away.
  return isLinkedFromThere || (here.device !== last.device && files.stat(above)?.device === last.device);
}

function isSameFile(a: FileStats | undefined, b: FileStats | undefined): boolean {
  return a !== undefined && a.device === b?.device && a.inode === b.inode;
}
