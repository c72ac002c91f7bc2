/** Verifies every checksum of one bucket, wherever its files are. */

import { join } from 'node:path';
import type { FileSystem } from '../../base/file-system.js';
import { type Bucket, isFrozen, isHot, isRemote, isUnreadable } from '../../bucket/bucket.js';
import { DESCRIPTOR, decodeDescriptor } from '../../bucket/descriptor.js';
import { MissingFile } from '../../bucket/files.js';
import { openBucket } from '../../bucket/layouts.js';
import type { BucketReader } from '../../bucket/reader.js';
import { type StoredBucket, withBucket } from '../catalog/snapshot.js';
import { isArchiveWhole } from '../tiers/archive.js';
import { readDescriptor, resolveLocation } from '../tiers/bucket-files.js';

export interface BucketProblems {
  /** Nothing can be rebuilt without the journal, so the other files are checked only if it is whole. */
  readonly kind: 'unreachable' | 'journal-missing' | 'journal-damaged' | 'rebuildable';
  readonly messages: readonly string[];
  /** How to reach the bucket, if it is unreachable. */
  readonly remedy?: string;
}

/** A descriptor is written after the commit that moves its bucket, so it is required only if `needsDescriptor` is set. */
export function checkBucket(
  files: FileSystem,
  stored: StoredBucket,
  needsDescriptor: boolean,
): Promise<BucketProblems | undefined> {
  const { bucket } = stored;
  return withBucket(files, stored, async (reader) => {
    const messages: string[] = [];
    let remedy: string | undefined;
    const check = (work: () => Promise<unknown>): Promise<unknown> =>
      work().then(
        () => undefined,
        (error) => {
          if (!isUnreadable(error)) throw error;
          if (error.code === 'REMOTE_FAILED') remedy = error.remedy;
          messages.push(error.message);
          return error;
        },
      );
    const loss = await check(() => checkJournal(reader));
    if (!loss && !isHot(bucket)) {
      await check(() => reader.verify('filter'));
      if (!isFrozen(bucket)) await check(() => reader.verify('index'));
      // A cluster's bucket has no folder in the store, and only the one copy of its filter.
      if (bucket.home && !bucket.inCluster) await check(() => checkLocation(files, stored, needsDescriptor, messages));
    }
    if (messages.length === 0) return undefined;
    const ofJournal = loss instanceof MissingFile ? 'journal-missing' : 'journal-damaged';
    return { kind: remedy ? 'unreachable' : loss ? ofJournal : 'rebuildable', messages, remedy };
  });
}

/** An archive's journal can be several times the size of any other, so it is not read whole. */
async function checkJournal(reader: BucketReader): Promise<void> {
  if (isFrozen(reader.bucket)) for await (const _slice of reader.allSlicesCounted());
  else await reader.verify('journal');
}

async function checkLocation(
  files: FileSystem,
  stored: StoredBucket,
  needsDescriptor: boolean,
  messages: string[],
): Promise<void> {
  const { bucket, folder, storePath } = stored;
  const home = resolveLocation(storePath, bucket.home as string);
  if (needsDescriptor && readDescriptor(files, folder)?.home !== bucket.home)
    messages.push(`${join(folder, DESCRIPTOR)} is missing or damaged.`);
  if (isFrozen(bucket) && !(await isArchiveWhole(files, home)))
    messages.push(`${home} is damaged outside its journal.`);
  if (isRemote(bucket) && !bucket.isAttached) await checkRemoteCopies(home, bucket, messages);
}

/** Checks the descriptor and the Bloom filter in S3, which only a store that attaches the bucket reads. */
async function checkRemoteCopies(home: string, bucket: Bucket, messages: string[]): Promise<void> {
  const { clientFor } = await import('../tiers/s3/s3-client.js');
  const { RemoteReader } = await import('../tiers/s3/remote-reader.js');
  const url = `${home}/${DESCRIPTOR}`;
  const descriptor = await clientFor(url).get(url);
  if (!descriptor || !decodeDescriptor(descriptor)) messages.push(`${url} is missing or damaged.`);
  await openBucket(new RemoteReader(home), bucket).verify('filter');
}
