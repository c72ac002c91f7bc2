/**
 * `bucket.json` describes a bucket that has moved, so that it can be found and used without the catalog. One copy is
 * left in its folder in the store, and one goes with it. It is `{"checksum":N,"content":{...}}`, the checksum being the
 * CRC-32 of the content's JSON.
 */

import { crc32 } from 'node:zlib';
import { BUCKET_ID, type Bucket, needsFormat2 } from './bucket.js';

export const MANIFEST = 'bucket.json';
/** A bucket of layout 1 gets version 1, so that the releases which know only that layout can still attach it. */
const VERSIONS = [1, 2];

export interface Manifest {
  readonly bucket: Bucket;
  /** The buckets that this one was rewritten from. They may not have been removed yet. */
  readonly replaces?: readonly string[];
}

export function encodeManifest(manifest: Manifest): Buffer {
  const content = JSON.stringify({ version: needsFormat2(manifest.bucket) ? 2 : 1, ...manifest });
  return Buffer.from(`{"checksum":${crc32(content)},"content":${content}}\n`);
}

/** Undefined if the manifest is damaged, or of an unknown version. */
export function decodeManifest(bytes: Buffer): Manifest | undefined {
  const [, checksum, content] = /^\{"checksum":(\d+),"content":(.*)\}\n$/s.exec(bytes.toString()) ?? [];
  if (content === undefined || crc32(content) !== Number(checksum)) return undefined;
  const manifest: Manifest & { version: number } = JSON.parse(content);
  return VERSIONS.includes(manifest.version) && BUCKET_ID.test(manifest.bucket.id) ? manifest : undefined;
}
