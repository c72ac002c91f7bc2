/** Saves every intact slice of a damaged journal. */

import { LogidxError } from '../../base/errors.js';
import { readWholeFile } from '../../base/file-system.js';
import { plural } from '../../base/text.js';
import { isFrozen, isHot, isRemote } from '../../bucket/bucket.js';
import { journalOf, layoutOf } from '../../bucket/layouts.js';
import type { EventTest } from '../../bucket/merger.js';
import type { Slice } from '../../bucket/reader.js';
import { mayHold } from '../../event/bounds.js';
import { IdSet } from '../../event/id-set.js';
import type { StoredBucket } from '../catalog/snapshot.js';
import type { Compactor } from '../maintenance/compactor.js';
import { resolveLocation } from '../tiers/bucket-files.js';
import { setAside } from './set-aside.js';

/** Replaces a bucket by its intact events, and resolves to a description of the result. */
export async function salvage(compactor: Compactor, stored: StoredBucket): Promise<string> {
  const { bucket } = stored;
  const file = await wholeFileOf(compactor, stored);
  // What a hot journal has past its committed length will be read from its source again.
  const committed = isHot(bucket) ? file.subarray(0, bucket.journalBytes) : file;
  function* slices(): Generator<Slice> {
    for (const { slice } of layoutOf(bucket).intactSlices(committed)) yield slice;
  }
  const own = new IdSet();
  let strangers = 0;
  for (const { count, writers, sequences } of slices()) {
    for (let i = 0; i < count; i++) {
      if (mayHold(bucket, [writers[i], sequences[i]])) own.add(writers[i], sequences[i]);
      else strangers++;
    }
  }
  const saved = own.size;
  if (strangers > 0 && saved === 0) {
    throw new LogidxError('BUCKET_DAMAGED', {
      message: 'It holds the events of another bucket.',
      remedy: 'Put the right file in its place, or move it away and add --drop-missing.',
    });
  }
  const suffix = isFrozen(bucket) ? 'tar' : journalOf(bucket).name;
  const kept = await setAside(compactor.index, `${bucket.id}.${suffix}`, file);
  const seen = new IdSet();
  const isFirstCopy: EventTest = ({ writers, sequences }, i) => {
    const before = seen.size;
    if (own.has(writers[i], sequences[i])) seen.add(writers[i], sequences[i]);
    return seen.size > before;
  };
  // With slices lost, counting events no longer finds where the parts of a joined bucket start.
  const whole = { ...bucket, parts: undefined };
  await compactor.replaceByPieces(whole, compactor.newMerger().piecesOf(slices(), whole, isFirstCopy));
  // A rebuilt catalog has counted only the intact events, so it cannot say how many were lost.
  const lost = bucket.lexicon || bucket.owner ? plural(bucket.events - saved, 'event') : 'an unknown number';
  return `Saved ${plural(saved, 'event')}, and lost ${lost}. The damaged file is kept as ${kept}.`;
}

/** Reads the whole file, not only the journal in it: an archive that was packed again has that at another offset. */
async function wholeFileOf({ index }: Compactor, { bucket, folder, storePath }: StoredBucket): Promise<Buffer> {
  const home = bucket.home ? resolveLocation(storePath, bucket.home) : folder;
  const path = isFrozen(bucket) ? home : `${home}/${journalOf(bucket).name}`;
  if (!isRemote(bucket)) return readWholeFile(index.files, path);
  return (await (await import('../tiers/s3/s3-client.js')).clientFor(path).get(path)) ?? Buffer.alloc(0);
}
