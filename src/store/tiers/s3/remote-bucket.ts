/**
 * A bucket's objects in S3: `PREFIX/INDEX/ID/` and then the name of one of its files, or of its descriptor.
 *
 * Invariant: the descriptor is written last and removed first, so a bucket that has one is whole.
 */

import { LogidxError } from '../../../base/errors.js';
import { DESCRIPTOR, type Descriptor, encodeDescriptor } from '../../../bucket/descriptor.js';
import type { Contents } from '../../../bucket/files.js';
import { fileNames } from '../../../bucket/layouts.js';
import { CLUSTER_MARKER } from '../../store-folder.js';
import { ArchivedObject } from './archived-object.js';
import { clientFor } from './s3-client.js';

/**
 * Refuses a cluster's prefix, since a cluster removes every bucket there that it does not know. The request also makes
 * a mistyped name or a wrong key fail before the location is recorded as garbage.
 */
export async function expectNoCluster(url: string): Promise<void> {
  const prefix = url.split('/').slice(0, -2).join('/');
  try {
    if (!(await clientFor(url).get(`${prefix}/${CLUSTER_MARKER}`))) return;
  } catch (error) {
    if (!(error instanceof ArchivedObject)) throw error;
  }
  throw new LogidxError('REMOTE_FAILED', {
    message: `${prefix} belongs to a cluster, which would remove this store's buckets from it.`,
    remedy: 'Offload to another prefix. To search the cluster\'s buckets, use "logidx attach".',
  });
}

/** Resolves once every object has been read back unchanged. */
export async function upload(url: string, contents: Contents, descriptor: Descriptor): Promise<void> {
  // Waits for every upload even if one fails, so that none arrives after garbage collection has run.
  const results = await Promise.allSettled(contents.map(({ name, bytes }) => putVerified(`${url}/${name}`, bytes)));
  for (const result of results) if (result.status === 'rejected') throw result.reason;
  await putVerified(`${url}/${DESCRIPTOR}`, encodeDescriptor(descriptor));
}

export async function putVerified(url: string, bytes: Buffer): Promise<void> {
  const client = clientFor(url);
  await client.put(url, bytes);
  if ((await client.get(url))?.equals(bytes)) return;
  throw new LogidxError('REMOTE_FAILED', {
    message: `${url} does not read back as it was written, so the local copy stays.`,
    remedy: 'Check the server and any proxy before it, then run the command again.',
  });
}

/** Works on `width` buckets at a time, which bounds the number of open requests. */
export async function inGroupsOf<T>(width: number, items: readonly T[], work: (item: T) => unknown): Promise<void> {
  for (let at = 0; at < items.length; at += width) await Promise.all(items.slice(at, at + width).map(work));
}

/** Resolves to false if S3 keeps earlier versions of the objects. */
export async function removeRemote(url: string): Promise<boolean> {
  const client = clientFor(url);
  await client.delete(`${url}/${DESCRIPTOR}`);
  const names = fileNames('journal', 'index', 'filter');
  return (await Promise.all(names.map((name) => client.delete(`${url}/${name}`)))).every(Boolean);
}
