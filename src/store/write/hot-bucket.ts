/** A hot bucket: a journal that grows by appends, with no filter or tsidx until it rolls. */

import { join } from 'node:path';
import { ByteWriter } from '../../base/bytes.js';
import { withFile, writeSynced } from '../../base/file-system.js';
import { type Bucket, JOURNAL } from '../../bucket/bucket.js';
import { newBucketId } from '../../bucket/builder.js';
import { appendSlice } from '../../bucket/v1/journal.js';
import { boundsOf, joinBounds } from '../../event/bounds.js';
import type { Events } from '../../event/events.js';
import type { IndexFolder } from '../store-folder.js';

export interface HotAppend {
  /** The bucket as it will be once the append is committed. */
  readonly bucket: Bucket;
  readonly position: number;
  readonly bytes: Buffer;
}

/** Encodes those of `events` that `hot` does not hold yet. With no bucket so far, it begins one. */
export function encodeAppend(hot: Bucket | undefined, events: Events, owner: string, sliceBytes: number): HotAppend {
  const journal = new ByteWriter();
  const from = hot?.events ?? 0;
  let slices = hot?.slices ?? 0;
  for (let next = from; next < events.count; slices++)
    next += appendSlice(journal, events, next, next, sliceBytes).events;
  const position = hot?.journalBytes ?? 0;
  const added = boundsOf(events, from, events.count);
  const bucket: Bucket = {
    id: hot?.id ?? newBucketId(),
    state: 'hot',
    owner,
    events: events.count,
    slices,
    rawBytes: events.offsets[events.count],
    journalBytes: position + journal.length,
    ...(hot ? joinBounds(hot, added) : added),
  };
  return { bucket, position, bytes: journal.view() };
}

/** Writes and syncs an append. The first one goes to `staging`, from where its commit moves it. */
export async function writeAppend(
  index: IndexFolder,
  staging: string,
  { bucket, position, bytes }: HotAppend,
): Promise<void> {
  const { files } = index;
  if (position > 0) {
    await withFile(files, join(index.bucketPath(bucket.id), JOURNAL), 'update', (file) => {
      file.write(position, bytes);
      return file.sync();
    });
    return;
  }
  const folder = join(staging, bucket.id);
  files.makeFolder(folder);
  await writeSynced(files, join(folder, JOURNAL), bytes);
  await files.syncFolder(folder);
}
