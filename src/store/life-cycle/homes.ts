/** Writes and removes the copies of a bucket outside its folder in the store. */

import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { type FileSystem, makeSyncedFolders, replaceFile } from '../../base/file-system.js';
import { BUCKET_ID, type Bucket, JOURNAL, TSIDX } from '../../bucket/bucket.js';
import type { Contents } from '../../bucket/contents.js';
import { encodeManifest, MANIFEST } from '../../bucket/manifest.js';
import { locate } from '../bucket-reader.js';
import { remoteUrl } from '../remote/remote-url.js';
import type { IndexFolder } from '../store-folder.js';
import { packArchive } from './archive.js';

/** `under` is a folder, which may be relative to the store, or an `s3://` prefix. */
export type Destination =
  { readonly state: 'warm' } | { readonly state: 'cold' | 'frozen' | 'remote'; readonly under: string };

export function homeFor(index: IndexFolder, id: string, to: Destination): string | undefined {
  if (to.state === 'warm') return undefined;
  if (to.state === 'remote') return remoteUrl(to.under, index.name, id);
  const path = resolve(index.storePath, to.under, index.name, to.state === 'frozen' ? `${id}.tar` : id);
  const within = relative(index.storePath, path);
  return within.startsWith('..') || isAbsolute(within) ? path : within;
}

/** What a bucket has that a move would leave behind. */
export function placesOf(index: IndexFolder, { id, home, isAttached }: Bucket): string[] {
  if (home) return isAttached ? [] : [home];
  return [JOURNAL, TSIDX].map((name) => relative(index.storePath, join(index.bucketPath(id), name)));
}

/** Undefined for a path that no bucket could have, which is therefore never removed. */
export function bucketIdIn(place: string): string | undefined {
  return [basename(place, '.tar'), basename(dirname(place))].find((name) => BUCKET_ID.test(name));
}

/** Makes the folder that a home goes in. Once that exists, its absence means that a disk is away. */
export async function prepareHome({ files, storePath }: IndexFolder, { state, home }: Bucket): Promise<void> {
  if (!home) return;
  if (state === 'remote') return (await import('../remote/remote-bucket.js')).expectReachable(home);
  await makeSyncedFolders(files, dirname(locate(storePath, home)));
}

/** Resolves once the copy is durable. One that is there already stays whole meanwhile. */
export async function writeHome(
  index: IndexFolder,
  bucket: Bucket,
  contents: Contents,
  replaces?: readonly string[],
): Promise<void> {
  const { files } = index;
  const path = bucket.home ? locate(index.storePath, bucket.home) : index.bucketPath(bucket.id);
  if (bucket.state === 'remote') {
    await (await import('../remote/remote-bucket.js')).upload(path, contents, { bucket, replaces });
  } else if (bucket.state === 'frozen') {
    await replaceFile(files, dirname(path), basename(path), await packArchive(bucket, contents[JOURNAL]));
  } else {
    files.makeFolder(path);
    for (const name of [JOURNAL, TSIDX] as const) await replaceFile(files, path, name, contents[name]);
    await files.syncFolder(dirname(path));
  }
}

/** Says in a bucket's folder where the rest of it is. */
export async function writeNote(files: FileSystem, folder: string, bucket: Bucket): Promise<void> {
  if (bucket.home) return replaceFile(files, folder, MANIFEST, encodeManifest({ bucket }));
  files.remove(join(folder, MANIFEST));
  await files.syncFolder(folder);
}

/** Resolves to false if S3 keeps earlier versions of it. */
export async function removePlace({ files, storePath }: IndexFolder, place: string): Promise<boolean> {
  if (place.startsWith('s3://')) return (await import('../remote/remote-bucket.js')).removeRemote(place);
  const path = locate(storePath, place);
  for (const name of [path, `${path}.new`]) files.remove(name);
  // Within the store, no disk can be away: what is missing is gone.
  if (isAbsolute(place) || files.list(dirname(dirname(path))).includes(basename(dirname(path))))
    await files.syncFolder(dirname(path));
  return true;
}
