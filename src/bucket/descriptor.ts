/**
 * `bucket.json` describes a bucket that has moved, so that it can be found and used without the catalog. One copy is
 * left in its folder in the store, and one goes with it. It is `{"checksum":N,"content":{...}}`, the checksum being the
 * CRC-32 of the content's JSON.
 */

import { crc32 } from 'node:zlib';
import { BUCKET_ID, type Bucket, needsFormat2 } from './bucket.js';

export const DESCRIPTOR = 'bucket.json';
/** A bucket of layout 1 gets version 1, so that the releases which know only that layout can still attach it. */
const VERSIONS = [1, 2];

export interface Descriptor {
  readonly bucket: Bucket;
  /** The buckets that this one was rewritten from. They may not have been removed yet. */
  readonly replaces?: readonly string[];
}

export function encodeDescriptor(descriptor: Descriptor): Buffer {
  const content = JSON.stringify({ version: needsFormat2(descriptor.bucket) ? 2 : 1, ...descriptor });
  return Buffer.from(`{"checksum":${crc32(content)},"content":${content}}\n`);
}

/** Undefined if the descriptor is damaged, or of an unknown version. */
export function decodeDescriptor(bytes: Buffer): Descriptor | undefined {
  const [, checksum, content] = /^\{"checksum":(\d+),"content":(.*)\}\n$/s.exec(bytes.toString()) ?? [];
  if (content === undefined || crc32(content) !== Number(checksum)) return undefined;
  const descriptor: Descriptor & { version: number } = JSON.parse(content);
  return VERSIONS.includes(descriptor.version) && BUCKET_ID.test(descriptor.bucket.id) ? descriptor : undefined;
}
