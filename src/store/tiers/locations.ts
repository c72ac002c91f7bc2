/** Writes and removes the copies of a bucket outside its folder in the store. */

import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { LogidxError, reasonOf, systemCode } from '../../base/errors.js';
import { type FileSystem, makeSyncedFolders, replaceFile } from '../../base/file-system.js';
import { BUCKET_ID, type Bucket } from '../../bucket/bucket.js';
import { writeContents } from '../../bucket/contents.js';
import { DESCRIPTOR, encodeDescriptor } from '../../bucket/descriptor.js';
import { type Contents, withRole } from '../../bucket/files.js';
import { layoutOf } from '../../bucket/layouts.js';
import { remoteUrl } from '../../config/s3-url.js';
import { locationInCopy } from '../ownership/copy-folder.js';
import { CACHE_FOLDER, DAMAGED_FOLDER, type IndexFolder } from '../store-folder.js';
import { packArchive } from './archive.js';
import { resolveLocation } from './bucket-files.js';

/** `under` is a folder, which may be relative to the store, or an `s3://` prefix. */
export type Destination =
  { readonly state: 'warm' } | { readonly state: 'cold' | 'frozen' | 'remote'; readonly under: string };

/** A folder for cold or frozen buckets cannot be used, whichever bucket it is. */
export class FolderError extends LogidxError {
  constructor(state: string, folder: string, problem: string, remedy: string) {
    super('STORE_IO', { message: `${folder} cannot take ${state} buckets: ${problem}.`, remedy });
  }
}

/** The store removes what it does not expect in these folders, so buckets must not be moved there. */
const RESERVED_FOLDERS = ['indexes', CACHE_FOLDER, DAMAGED_FOLDER];

export function locationFor(index: IndexFolder, id: string, to: Destination): string | undefined {
  if (to.state === 'warm') return undefined;
  if (to.state === 'remote') return remoteUrl(to.under, index.name, id);
  const path = resolve(index.storePath, to.under, index.name, to.state === 'frozen' ? `${id}.tar` : id);
  const within = relative(index.storePath, path);
  if (RESERVED_FOLDERS.includes(within.split(sep)[0]))
    throw new FolderError(to.state, dirname(path), 'the store has another use for it', 'Name another folder.');
  return within.startsWith('..') || isAbsolute(within) ? path : within;
}

/** The paths or URLs that become garbage if a bucket moves. */
export function locationsOf(index: IndexFolder, bucket: Bucket): string[] {
  const { id, home, isAttached } = bucket;
  if (home) return isAttached ? [] : [home];
  const moving = withRole(layoutOf(bucket).files, 'journal', 'index');
  return moving.map(({ name }) => relative(index.storePath, join(index.bucketPath(id), name)));
}

/** Undefined for a path that no bucket could have. Such a path is never removed. */
export function bucketIdIn(location: string): string | undefined {
  return [basename(location, '.tar'), basename(dirname(location))].find((name) => BUCKET_ID.test(name));
}

/**
 * Makes the folder that a moved bucket goes in. If that has held cold buckets and is now missing, a disk is away, and
 * buckets written there would be hidden when it is back. Archives are exempt, since they may have been taken offline.
 */
export async function prepareLocation(
  { files, storePath }: IndexFolder,
  { state, home }: Bucket,
  others: Iterable<Bucket> = [],
): Promise<void> {
  if (!home) return;
  if (state === 'remote') return (await import('./s3/remote-bucket.js')).expectNoCluster(locationInCopy(home));
  const folder = dirname(resolveLocation(storePath, home));
  const named = dirname(locationInCopy(home));
  const colds = state === 'cold' ? [...others].flatMap((other) => (other.state === 'cold' && other.home) || []) : [];
  const neighbours = new Set(colds.filter((other) => dirname(locationInCopy(other)) === named).map(dirname));
  const isEmpty = (neighbour: string): boolean => files.list(resolveLocation(storePath, neighbour)).length === 0;
  await writingIn(state, folder, async () => {
    if (neighbours.size > 0 && [...neighbours].every(isEmpty)) {
      const remedy = 'If its disk is away, bring it back. If it is lost, run "logidx fsck --drop-missing".';
      throw new FolderError(state, folder, 'those that it had are missing', remedy);
    }
    if (home !== locationInCopy(home)) await makeSyncedFolders(files, dirname(folder));
    await makeSyncedFolders(files, folder);
  });
}

async function writingIn(state: string, folder: string, write: () => Promise<void>): Promise<void> {
  try {
    await write();
  } catch (error) {
    if (!systemCode(error) || state === 'warm') throw error;
    const problem = ['EEXIST', 'ENOTDIR'].includes(systemCode(error) ?? '') ? 'it is not a folder' : reasonOf(error);
    throw new FolderError(state, folder, problem, 'Make it a folder that is writable and has room. Nothing is lost.');
  }
}

/** Writes a bucket at its location, and resolves once it is durable. A copy already there stays whole meanwhile. */
export async function writeCopy(
  index: IndexFolder,
  bucket: Bucket,
  contents: Contents,
  replaces?: readonly string[],
): Promise<void> {
  const { files } = index;
  const path = bucket.home ? resolveLocation(index.storePath, bucket.home) : index.bucketPath(bucket.id);
  if (bucket.state === 'remote')
    return (await import('./s3/remote-bucket.js')).upload(path, contents, { bucket, replaces });
  await writingIn(bucket.state, dirname(path), async () => {
    if (bucket.state === 'frozen')
      return replaceFile(files, dirname(path), basename(path), await packArchive(bucket, contents));
    files.makeFolder(path);
    await writeContents(files, path, withRole(contents, 'journal', 'index'));
    await files.syncFolder(dirname(path));
  });
}

/** Records in a bucket's folder where its other files are, or removes the record if they are back. */
export async function writeDescriptor(files: FileSystem, folder: string, bucket: Bucket): Promise<void> {
  if (bucket.home) return replaceFile(files, folder, DESCRIPTOR, encodeDescriptor({ bucket }));
  files.remove(join(folder, DESCRIPTOR));
  await files.syncFolder(folder);
}

/** Resolves to false if S3 keeps earlier versions of the objects. */
export async function removeLocation({ files, storePath }: IndexFolder, location: string): Promise<boolean> {
  if (location.startsWith('s3://')) return (await import('./s3/remote-bucket.js')).removeRemote(location);
  const path = resolveLocation(storePath, location);
  for (const name of [path, `${path}.new`]) files.remove(name);
  // Syncing fails if a disk outside the store is away. A missing folder within the store is simply gone.
  if (isAbsolute(location) || files.list(dirname(dirname(path))).includes(basename(dirname(path))))
    await files.syncFolder(dirname(path));
  return true;
}
