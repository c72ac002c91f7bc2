/** Describes a store's buckets. */

import { diskBytesOf } from '../bucket/bucket.js';
import { isoTime } from '../time/calendar.js';
import type { BucketInfo } from './bucket-info.js';
import { bucketsIn, readSnapshot, withBucket } from './catalog/snapshot.js';
import type { StoreFolder } from './store-folder.js';
import { resolveLocation } from './tiers/bucket-files.js';

/** By index, then oldest first. */
export async function listBuckets(store: StoreFolder): Promise<BucketInfo[]> {
  const buckets = (await bucketsIn(store.files, readSnapshot(store))).sort((a, b) =>
    a.index === b.index ? a.bucket.earliest - b.bucket.earliest : 0,
  );
  const infos: BucketInfo[] = [];
  for (const stored of buckets) {
    const { id, state, earliest, latest, events, rawBytes, home, lexicon } = stored.bucket;
    infos.push({
      id,
      index: stored.index,
      state,
      path: stored.folder,
      ...(home && { location: resolveLocation(store.path, home) }),
      earliest: isoTime(earliest),
      latest: isoTime(latest),
      events: events - stored.tombstones.length,
      rawBytes,
      diskBytes: diskBytesOf(stored.bucket),
      terms: lexicon?.terms ?? 0,
      filterBytes: lexicon?.filterBytes ?? 0,
      ...(await withBucket(store.files, stored, (reader) => reader.filterFigures())),
    });
  }
  return infos;
}
