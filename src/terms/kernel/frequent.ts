/**
 * Interns frequent terms in an open-addressing table that fits the processor's cache. Each use of such a term is a
 * *hit* of 4 bytes, where any other term costs an occurrence of 16. When the table or the list of hits is full, a
 * counting sort turns each term's hits into one occurrence with an event list, and the table is emptied.
 *
 * A slot holds a *head*: an address's key or a token of up to 16 bytes, padded with zeros. An empty slot is all ones. A
 * hit is a slot's offset plus an event's *tag*: its number since the table was emptied, from 1, in the high bits.
 */

import { Region } from '../../base/kernel/region';
import { addList, addShortKey, eventLists, LIST_EVENTS, listAt, narrowListBytes } from './occurrences';

const SLOT_BITS: u32 = 13;
const SLOT_BYTES: u32 = 16;
const TABLE_BYTES: u32 = SLOT_BYTES << SLOT_BITS;
const TAG_SHIFT: u32 = SLOT_BITS + 4;

const MAX_TERMS: u32 = 3000;
const MAX_HIT_BYTES: usize = 1 << 20;
const MAX_EVENTS: u32 = (1 << (32 - TAG_SHIFT)) - 2;
/** A term gets a slot if it occurs twice within about this many other terms that have no slot. */
const SEEN_COUNT: u32 = 1 << 12;

const TABLE: usize = memory.data(TABLE_BYTES, 16);
const SEEN: usize = memory.data(SEEN_COUNT << 1, 16);
/** The offsets of the slots in use. */
const USED: usize = memory.data(MAX_TERMS << 2, 16);
/** Two u32 for each slot, for the sort: its count of hits (later, where its next event goes), and its last hit. */
const CURSORS: usize = memory.data(8 << SLOT_BITS, 16);
memory.fill(TABLE, 0xff, TABLE_BYTES);

export const hits = new Region();
export let currentEvent: u32 = 0;
export let eventTag: u32 = 0;
let firstEvent: u32 = 0;
let termCount: u32 = 0;

export function startEvent(event: u32): void {
  if (termCount === MAX_TERMS || hits.size >= MAX_HIT_BYTES || event - firstEvent >= MAX_EVENTS) flushHits(event);
  currentEvent = event;
  eventTag = (event - firstEvent + 1) << TAG_SHIFT;
}

export function hashOf(head: v128): u32 {
  const folded = (i64x2.extract_lane(head, 0) as u64) + rotl<u64>(i64x2.extract_lane(head, 1) as u64, 3);
  return ((folded * 0x9e3779b97f4a7c15) >> 32) as u32;
}

/** The offset of the first slot to probe for a hash. */
export function firstSlotOf(hash: u32): usize {
  return ((hash >> (32 - SLOT_BITS)) * SLOT_BYTES) as usize;
}

export function differs(slot: usize, head: v128): bool {
  return v128.any_true(v128.xor(v128.load(slot, TABLE), head));
}

/** Records that the current event has this term. The caller has reserved space for a hit. */
export function addTerm(head: v128): void {
  const hash = hashOf(head);
  let slot = firstSlotOf(hash);
  while (differs(slot, head)) {
    if (load<i8>(slot, TABLE) === -1) {
      const seen = SEEN + (((hash >> 16) & (SEEN_COUNT - 1)) << 1);
      if (load<u16>(seen) !== (hash as u16) || termCount === MAX_TERMS) {
        store<u16>(seen, hash);
        addShortKey(head, currentEvent);
        return;
      }
      v128.store(slot, head, TABLE);
      store<u32>(USED + (termCount++ << 2), slot);
      break;
    }
    slot = (slot + SLOT_BYTES) & (TABLE_BYTES - 1);
  }
  store<u32>(hits.start + hits.size, eventTag | (slot as u32));
  hits.size += 4;
}

function cursorOf(hit: usize): usize {
  return CURSORS + ((hit & (TABLE_BYTES - 1)) >> 1);
}

/** Turns the hits into occurrences, and empties the table. The next event will be `nextEvent`. */
export function flushHits(nextEvent: u32): void {
  const hitsEnd = hits.start + hits.size;
  for (let at = hits.start; at < hitsEnd; at += 4) {
    const cursor = cursorOf(load<usize>(at));
    store<u32>(cursor, load<u32>(cursor) + 1);
  }
  const usedEnd = USED + (termCount << 2);
  // Reserves all the space first, so that no list moves while the cursors point into it.
  let list = eventLists.reserve(hits.size + termCount * LIST_EVENTS);
  for (let used = USED; used < usedEnd; used += 4) {
    const slot = load<usize>(used);
    const ref = addList(load<u32>(cursorOf(slot)), firstEvent);
    addShortKey(v128.load(slot, TABLE), ref);
    v128.store(slot, i8x16.splat(-1), TABLE);
    store<usize>(cursorOf(slot), listAt(ref) + LIST_EVENTS);
  }

  for (let at = hits.start; at < hitsEnd; at += 4) {
    const hit = load<u32>(at);
    const cursor = cursorOf(hit);
    const target = load<usize>(cursor);
    store<u16>(target, (hit >> TAG_SHIFT) - 1);
    store<usize>(cursor, target + select<usize>(0, 2, hit === load<u32>(cursor, 4)));
    store<u32>(cursor, hit, 4);
  }
  // A term that occurred twice in one event has fewer events than hits, so its list's count is corrected.
  for (let used = USED; used < usedEnd; used += 4) {
    const cursor = cursorOf(load<usize>(used));
    const next = list + narrowListBytes(load<u32>(list));
    store<usize>(list, (load<usize>(cursor) - list - LIST_EVENTS) >> 1);
    store<u64>(cursor, 0);
    list = next;
  }
  hits.clear();
  termCount = 0;
  firstEvent = nextEvent;
}
