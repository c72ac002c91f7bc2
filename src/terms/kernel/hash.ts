/** The module that a search loads: only the hash of a key. `../kernel.ts` is its caller. */

import { Region } from '../../base/kernel/region';
import { xxh64 } from './xxh64';

const key = new Region();

export function keyBuffer(bytes: usize): usize {
  return key.room(bytes);
}

/** Replaces the key by its hash. */
export function hashKey(length: usize): void {
  store<u64>(key.start, xxh64(key.start, length));
}
