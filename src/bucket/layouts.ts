/** The bucket layouts that this version reads. Each has a private folder, such as `v1/`, and a line in this table. */

import { LogidxError } from '../base/errors.js';
import type { Bucket } from './bucket.js';
import { type BucketFile, type FileRole, type RangeReader, withRole } from './files.js';
import type { BucketLayout, BucketReader } from './reader.js';
import { layout1 } from './v1/reader.js';
import { layout2 } from './v2/reader.js';

export const LAYOUTS: readonly BucketLayout[] = [layout1, layout2];

export function layoutOf({ id, layout = 1 }: Bucket): BucketLayout {
  const known = LAYOUTS.find(({ version }) => version === layout);
  if (known) return known;
  throw new LogidxError('STORE_VERSION', {
    message: `Bucket ${id} has layout ${layout}, which this logidx cannot read.`,
    remedy: 'Upgrade logidx.',
  });
}

/** Whether a rewrite would give the bucket a newer layout. */
export const hasOlderLayout = ({ layout = 1 }: Bucket): boolean => layout < layout2.version;

/** The caller closes `source` when it has finished. */
export function openBucket(source: RangeReader, bucket: Bucket): BucketReader {
  return layoutOf(bucket).open(source, bucket);
}

export const journalOf = (bucket: Bucket): BucketFile => layoutOf(bucket).files[0];

/** The names that files of these roles have in any layout, for callers that have no catalog to say which it is. */
export function fileNames(...roles: FileRole[]): string[] {
  const all = LAYOUTS.flatMap(({ files }) => files);
  return [...new Set(withRole(all, ...roles).map(({ name }) => name))];
}
