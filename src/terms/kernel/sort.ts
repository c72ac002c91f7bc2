/**
 * Sorts keys by their bytes, with a most-significant-byte radix sort.
 *
 * An item is 16 bytes, and carries 8 bytes of its key so that a pass reads memory in order:
 *
 *   offset  type  field
 *        0  u64   window  key bytes from the last multiple of 8 below the depth, big-endian, padded with zeros
 *        8  u32   key     the address of the key's length (u16), which its bytes follow
 *       12  u32   term
 */

export const ITEM_SHIFT: usize = 4;
const ITEM_BYTES: usize = 16;
export const KEY: usize = 8;
export const TERM: usize = 12;

const INSERTION_SORT_BYTES: usize = 24 * ITEM_BYTES;

/** One for each byte value, after one for the keys that have ended. */
const offsets: usize = memory.data(257 << 2, 16);

/** Sorts `start..end`, whose keys agree on their first `depth` bytes. `spare` has room for as many items. */
export function sortItems(start: usize, end: usize, spare: usize, depth: u32): void {
  // A loop, not a call, for a byte that all keys share: paths agree for hundreds of them.
  for (; end - start > ITEM_BYTES; depth++) {
    if ((depth & 7) === 0) loadWindows(start, end, depth);
    if (end - start <= INSERTION_SORT_BYTES) {
      insertionSort(start, end);
      return;
    }
    if (distribute(start, end, spare, depth)) break;
  }
  for (let first = start; end - first > ITEM_BYTES; ) {
    const digit = digitOf(first, depth);
    let after = first + ITEM_BYTES;
    while (after < end && digitOf(after, depth) === digit) after += ITEM_BYTES;
    sortItems(first, after, spare, depth + 1);
    first = after;
  }
}

/** Groups the items by their byte at `depth`. False if they all have the same one. */
function distribute(start: usize, end: usize, spare: usize, depth: u32): bool {
  memory.fill(offsets, 0, 257 << 2);
  for (let item = start; item < end; item += ITEM_BYTES) {
    const offset = offsets + (digitOf(item, depth) << 2);
    store<u32>(offset, load<u32>(offset) + ITEM_BYTES);
  }
  if (load<u32>(offsets + (digitOf(start, depth) << 2)) === end - start) return false;
  let next = spare;
  for (let offset = offsets; offset < offsets + (257 << 2); offset += 4) {
    const bytes = load<u32>(offset);
    store<u32>(offset, next);
    next += bytes;
  }
  for (let item = start; item < end; item += ITEM_BYTES) {
    const offset = offsets + (digitOf(item, depth) << 2);
    v128.store(load<u32>(offset), v128.load(item));
    store<u32>(offset, load<u32>(offset) + ITEM_BYTES);
  }
  memory.copy(start, spare, end - start);
  return true;
}

function digitOf(item: usize, depth: u32): usize {
  const byte = ((load<u64>(item) >> ((56 - ((depth & 7) << 3)) as u64)) & 0xff) as usize;
  return byte === 0 && (load<u16>(load<u32>(item, KEY)) as u32) <= depth ? 0 : byte + 1;
}

function loadWindows(start: usize, end: usize, depth: u32): void {
  for (let item = start; item < end; item += ITEM_BYTES) {
    const key = load<u32>(item, KEY);
    const remaining = (load<u16>(key) as i32) - (depth as i32);
    const mask = remaining >= 8 ? ~(0 as u64) : ((1 as u64) << ((max(remaining, 0) << 3) as u64)) - 1;
    store<u64>(item, bswap<u64>(load<u64>(key + depth, 2) & mask));
  }
}

function insertionSort(start: usize, end: usize): void {
  for (let next = start + ITEM_BYTES; next < end; next += ITEM_BYTES) {
    const item = v128.load(next);
    const window = load<u64>(next);
    const key = load<u32>(next, KEY);
    let at = next;
    for (; at > start; at -= ITEM_BYTES) {
      const other = load<u64>(at - ITEM_BYTES);
      if (other < window || (other === window && isBefore(load<u32>(at - ITEM_BYTES, KEY), key))) break;
      v128.store(at, v128.load(at - ITEM_BYTES));
    }
    v128.store(at, item);
  }
}

function isBefore(a: usize, b: usize): bool {
  const order = memory.compare(a + 2, b + 2, min(load<u16>(a), load<u16>(b)));
  return order !== 0 ? order < 0 : load<u16>(a) < load<u16>(b);
}
