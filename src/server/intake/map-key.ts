import { createHash } from 'node:crypto';

/** V8 hashes a longer string by its length alone, so a map with many of them takes quadratic time to fill. */
const MAX_HASHED_LENGTH = 16_383;

/** A key for a map that stands for this text, however long it is. */
export function mapKey(text: string): string {
  return text.length <= MAX_HASHED_LENGTH ? text : createHash('sha256').update(text, 'utf16le').digest('base64');
}
