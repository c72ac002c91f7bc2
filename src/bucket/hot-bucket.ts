/** A hot bucket: a journal that grows by appends, with no index until it rolls. Hot buckets always have layout 1. */

import { join } from 'node:path';
import { ByteWriter } from '../base/bytes.js';
import { type FileSystem, withFile, writeSynced } from '../base/file-system.js';
import { boundsOf, joinBounds } from '../event/bounds.js';
import type { Events } from '../event/events.js';
import type { Bucket } from './bucket.js';
import { newBucketId } from './builder.js';
import { JOURNAL } from './v1/slice.js';
import { appendSlice } from './v1/slice-writer.js';

export interface HotAppend {
  /** The bucket as it will be once the append is committed. */
  readonly bucket: Bucket;
  readonly position: number;
  readonly bytes: Buffer;
}

/** Encodes the events that `hot` does not hold yet. If there is no hot bucket, it starts one. */
export function encodeAppend(hot: Bucket | undefined, events: Events, owner: string, sliceBytes?: number): HotAppend {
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

/** Writes and syncs an append. The first one makes the bucket's folder. */
export async function writeAppend(files: FileSystem, folder: string, { position, bytes }: HotAppend): Promise<void> {
  if (position > 0) {
    await withFile(files, join(folder, JOURNAL.file.name), 'update', (file) => {
      file.write(position, bytes);
      return file.sync();
    });
    return;
  }
  files.makeFolder(folder);
  await writeSynced(files, join(folder, JOURNAL.file.name), bytes);
  await files.syncFolder(folder);
}
