/** A bucket's files, whole and verified. Only these are ever copied, so that a move cannot spread damage. */

import {
  BLOOM,
  type Bucket,
  type BucketFileName,
  damaged,
  isUnreadable,
  JOURNAL,
  type RangeReader,
  readVerified,
  TSIDX,
} from './bucket.js';
import { reindex } from './reindex.js';
import { filterIdentity } from './v1/filter-file.js';
import { readJournal } from './v1/journal.js';
import { PagedFile } from './v1/pages.js';
import { tsidxIdentity } from './v1/tsidx.js';

export type Contents = Readonly<Record<BucketFileName, Buffer>>;

/** Reads from memory, and names files as the reader that they came from does. */
export function readerOf(contents: Partial<Contents>, origin: RangeReader): RangeReader {
  return {
    read: async (name, position, length) => contents[name]?.subarray(position, position + length) ?? Buffer.alloc(0),
    pathOf: (name) => origin.pathOf(name),
    bytesRead: 0,
    close() {},
  };
}

export function wholeJournal(reader: RangeReader, { journalBytes, events }: Bucket): Promise<Buffer> {
  return readVerified(reader, [JOURNAL, 0, journalBytes], async (bytes) => {
    let found = 0;
    for await (const { slice } of readJournal(readerOf({ [JOURNAL]: bytes }, reader), journalBytes))
      found += slice.count;
    if (found !== events) throw damaged(reader, JOURNAL, `has ${found} events, not ${events}`);
    return bytes;
  });
}

export async function wholePagedFile(
  reader: RangeReader,
  bucket: Bucket,
  name: typeof TSIDX | typeof BLOOM,
): Promise<Buffer> {
  const { id, lexicon } = bucket;
  if (!lexicon) throw damaged(reader, name, 'is not in the catalog');
  const [size, identity] =
    name === BLOOM
      ? [lexicon.filterBytes, filterIdentity(id, lexicon.filterBlocks)]
      : [lexicon.tsidxBytes, tsidxIdentity(id)];
  return readVerified(reader, [name, 0, size + 1], async (bytes) => {
    if (bytes.length !== size) throw damaged(reader, name, bytes.length < size ? 'is cut short' : 'is too long');
    await new PagedFile(readerOf({ [name]: bytes }, reader), name, identity).verify(size);
    return bytes;
  });
}

/** A tsidx or filter that is missing or damaged is made again, as both are with `afresh`. */
export async function readContents(
  reader: RangeReader,
  bucket: Bucket,
  afresh = false,
): Promise<{ bucket: Bucket; contents: Contents }> {
  const journal = await wholeJournal(reader, bucket);
  try {
    if (!afresh) {
      const [tsidx, bloom] = [await wholePagedFile(reader, bucket, TSIDX), await wholePagedFile(reader, bucket, BLOOM)];
      return { bucket, contents: { [JOURNAL]: journal, tsidx, bloom } };
    }
  } catch (error) {
    if (!isUnreadable(error)) throw error;
  }
  const { lexicon, tsidx, bloom } = await reindex(readerOf({ [JOURNAL]: journal }, reader), bucket);
  return { bucket: { ...bucket, lexicon }, contents: { [JOURNAL]: journal, tsidx, bloom } };
}
