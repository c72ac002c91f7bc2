/** The small kernel that a search loads to hash a key. `../kernel.ts` calls it. */

import { Region } from '../../base/kernel/region';
import { xxh64 } from './xxh64';

const key = new Region();

export function keyBuffer(bytes: usize): usize {
  return key.reserve(bytes);
}

/** Replaces the key by its hash. */
export function hashKey(length: usize): void {
  store<u64>(key.start, xxh64(key.start, length));
}
