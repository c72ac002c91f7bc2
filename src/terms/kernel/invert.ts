/** Turns the interned terms and their hits into sorted keys, each with its hash and its event numbers. */

import { EVEN_HEX_KEY, FIRST_TEXT_BYTE, ODD_HEX_KEY } from '../key-kinds';
import { Region } from './region';
import { ITEM_SHIFT, KEY, sortItems, TERM } from './sort';
import { bytesOf, HITS, hitCount, hits, lengthOf, RECORD_SHIFT, records, termBytes, termCount } from './terms';
import { xxh64 } from './xxh64';

const keyRegion = new Region();
const itemRegion = new Region();
const spareRegion = new Region();
const eventRegion = new Region();

/** Each key is a u16 length, then its bytes. */
export let keys: usize = 0;
/** Four u32 a term, in key order: the low and high half of its hash, where its key is, and where its events end. */
export let entries: usize = 0;
/** The u32 event numbers of the first term, rising, then those of the second, and so on. */
export let events: usize = 0;

/** `hitEnds` holds, as a u32 for each event, how many hits there were once it had been scanned. */
export function invert(hitEnds: usize, eventCount: u32): void {
  const itemBytes = (termCount as usize) << ITEM_SHIFT;
  entries = itemRegion.reserve(itemBytes);
  const spare = spareRegion.reserve(itemBytes);
  writeKeys();
  sortItems(entries, entries + itemBytes, spare, 0);

  // A counting sort: each term gets a cursor at the start of its own stretch of `events`.
  const cursors = spare;
  events = eventRegion.reserve((hitCount as usize) << 2);
  let total: u32 = 0;
  for (let entry = entries; entry < entries + itemBytes; entry += 1 << ITEM_SHIFT) {
    const term = load<u32>(entry, TERM) as usize;
    const key = load<u32>(entry, KEY);
    store<u32>(cursors + (term << 2), events + ((total as usize) << 2));
    total += load<u32>(records + (term << RECORD_SHIFT), HITS);
    store<u64>(entry, xxh64(key + 2, load<u16>(key)));
    store<u32>(entry, total, TERM);
  }
  let at = hits;
  for (let event: u32 = 0; event < eventCount; event++) {
    const end = hits + ((load<u32>(hitEnds + ((event as usize) << 2)) as usize) << 2);
    for (; at < end; at += 4) {
      const cursor = cursors + ((load<u32>(at) as usize) << 2);
      const target = load<u32>(cursor);
      store<u32>(target, event);
      store<u32>(cursor, target + 4);
    }
  }
}

function writeKeys(): void {
  keys = keyRegion.reserve(termBytes + (termCount as usize) * 3);
  let key = keys;
  for (let term: u32 = 0; term < termCount; term++) {
    const item = entries + ((term as usize) << ITEM_SHIFT);
    store<u32>(item, key, KEY);
    store<u32>(item, term, TERM);
    const bytes = bytesOf(term);
    let length = lengthOf(term);
    if (isHex(bytes, length)) length = packHex(bytes, length, key + 2);
    else if (length <= 16) v128.store(key + 2, v128.load(bytes));
    else memory.copy(key + 2, bytes, length);
    store<u16>(key, length);
    key += 2 + length;
  }
}

function isHex(bytes: usize, length: u32): bool {
  for (let at = bytes; at < bytes + length; at++) {
    // Of the bytes that a token can hold, only the digits and a to f are in this range.
    if ((load<u8>(at) as u32) - FIRST_TEXT_BYTE > 0x66 - FIRST_TEXT_BYTE) return false;
  }
  return true;
}

function packHex(digits: usize, count: u32, to: usize): u32 {
  store<u8>(to, (count & 1) === 0 ? EVEN_HEX_KEY : ODD_HEX_KEY);
  for (let i: u32 = 0; i < count; i += 2) {
    const low = i + 1 < count ? digitValue(load<u8>(digits + i, 1)) : 0;
    store<u8>(to + (i >> 1), (digitValue(load<u8>(digits + i)) << 4) | low, 1);
  }
  return 1 + ((count + 1) >> 1);
}

function digitValue(digit: u32): u32 {
  return (digit & 0xf) + (digit >> 6) * 9;
}
