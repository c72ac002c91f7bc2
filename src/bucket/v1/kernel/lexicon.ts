/** Turns the occurrences into a lexicon and its postings, in the form that `../lexicon.ts` describes. */

import { Region } from '../../../base/kernel/region';
import { flushHits } from '../../../terms/kernel/frequent';
import {
  IN_EVENT_LIST,
  IN_LONG_KEY,
  inlineKey,
  LIST_BASE,
  LIST_EVENTS,
  LONG_KEY_BYTES,
  LONG_KEY_LENGTH,
  listAt,
  longKeyOf,
  OCCURRENCE_BYTES,
  occurrences,
  REF,
  TAIL,
  WIDE,
} from '../../../terms/kernel/occurrences';
import { haveSameInlineKey, sortOccurrences } from '../../../terms/kernel/sort';
import { xxh64 } from '../../../terms/kernel/xxh64';
import { DIRECTORY_ROW_BYTES, LONG_SHARED, LONG_SUFFIX } from '../layout';
import { maxPostingsBytes, writePostings } from './postings';

const BLOCK_BYTES: usize = 2048;
/** The most bytes that an entry takes besides its key. */
const MAX_ENTRY_EXTRA_BYTES: usize = 32;
const MIN_SHARED_EVENTS: u32 = 16;

const directoryRows = new Region();
const firstKeys = new Region();
const blocks = new Region();
const postings = new Region();
const hashes = new Region();
/** The output's sections, in the order of their numbers in `../layout.ts`. */
const sections: StaticArray<Region> = [directoryRows, firstKeys, blocks, postings, hashes];

/** The events of the term that is being written. */
const events = new Region();
/** Two buffers for inline keys. They alternate, so that the previous key is still there for prefix compression. */
const INLINE_KEYS: usize = memory.data(48, 16);
/** A hash table of postings already written, to share duplicates. An entry is u32 start, size and count. */
const WRITTEN_COUNT: u32 = 1 << 12;
const WRITTEN: usize = memory.data(WRITTEN_COUNT << 4, 16);

let nextOccurrence: usize = 0;
let eventBits: u32 = 0;
let blockEnd: usize = 0;
let previousKey: usize = 0;
let previousLength: u32 = 0;

export function sectionAt(number: i32): usize {
  return sections[number].start;
}

export function sectionBytes(number: i32): usize {
  return sections[number].size;
}

export function sortTerms(eventBitCount: u32): void {
  eventBits = eventBitCount;
  flushHits(0);
  sortOccurrences(occurrences.start, occurrences.start + occurrences.size);
  for (let number = 0; number < sections.length; number++) sections[number].clear();
  memory.fill(WRITTEN, 0, WRITTEN_COUNT << 4);
  nextOccurrence = occurrences.start;
  blockEnd = 0;
}

/** Writes up to `count` more terms, and returns whether any are left. Short calls let V8 swap in optimised code. */
export function writeTerms(count: u32): bool {
  const end = occurrences.start + occurrences.size;
  let occurrence = nextOccurrence;
  for (let done: u32 = 0; done < count && occurrence < end; done++) {
    let key = previousKey === INLINE_KEYS ? INLINE_KEYS + 16 : INLINE_KEYS;
    let length = load<u8>(occurrence, TAIL) as u32;
    let ref = load<u32>(occurrence, REF);
    let after = occurrence + OCCURRENCE_BYTES;
    if (ref & IN_LONG_KEY) {
      const entry = longKeyOf(occurrence);
      key = entry + LONG_KEY_BYTES;
      length = load<u32>(entry, LONG_KEY_LENGTH);
      ref = load<u32>(entry);
      while (after < end && hasLongKey(after, key, length)) after += OCCURRENCE_BYTES;
    } else {
      v128.store(key, inlineKey(v128.load(occurrence)));
      while (after < end && haveSameInlineKey(occurrence, after) && !(load<u32>(after, REF) & IN_LONG_KEY)) {
        after += OCCURRENCE_BYTES;
      }
    }
    store<u64>(hashes.add(8), xxh64(key, length));
    const shared = startEntry(key, length);
    if (after - occurrence === OCCURRENCE_BYTES && !(ref & IN_EVENT_LIST))
      writeSingle(key, shared, length - shared, ref);
    else writeEntry(key, shared, length - shared, occurrence, after);
    occurrence = after;
  }
  nextOccurrence = occurrence;
  if (occurrence === end) addDirectoryRow();
  return occurrence < end;
}

function hasLongKey(occurrence: usize, key: usize, length: u32): bool {
  if (!(load<u32>(occurrence, REF) & IN_LONG_KEY)) return false;
  const entry = longKeyOf(occurrence);
  return load<u32>(entry, LONG_KEY_LENGTH) === length && sharedBytes(entry + LONG_KEY_BYTES, key, length) === length;
}

function sharedBytes(a: usize, b: usize, most: u32): u32 {
  let shared: u32 = 0;
  let same: u32 = 16;
  for (; same === 16 && shared < most; shared += same) {
    same = ctz(~i8x16.bitmask(i8x16.eq(v128.load(a + shared), v128.load(b + shared))));
  }
  return min(shared, most);
}

function addDirectoryRow(): void {
  const row = directoryRows.add(DIRECTORY_ROW_BYTES);
  store<u32>(row, blocks.size);
  store<u32>(row, postings.size, 4);
  store<u32>(row, firstKeys.size, 8);
}

/** Starts a new block if this one is full, and returns the length of the prefix shared with the previous key. */
function startEntry(key: usize, length: u32): u32 {
  if (blocks.size >= blockEnd) {
    blockEnd = blocks.size + BLOCK_BYTES;
    addDirectoryRow();
    memory.copy(firstKeys.add(length), key, length);
    previousLength = 0;
  }
  const shared = sharedBytes(previousKey, key, previousLength);
  previousKey = key;
  previousLength = length;
  return shared;
}

function writeSingle(key: usize, shared: u32, rest: u32, event: u32): void {
  if ((((shared - 1) >> 2) | ((rest - 1) >> 3) | (event >> 18)) !== 0) {
    blocks.size = varint(writeKey(key, shared, rest), event * 2 + 1) - blocks.start;
    return;
  }
  const at = blocks.add(3 + rest);
  store<u32>(at, 1 | ((shared - 1) << 1) | ((rest - 1) << 3) | (event << 6));
  store<u64>(at, load<u64>(key + shared), 3);
}

/** Writes the key of an entry in the long form, and returns the address after it. */
function writeKey(key: usize, shared: u32, rest: u32): usize {
  let at = blocks.reserve(rest + MAX_ENTRY_EXTRA_BYTES);
  store<u8>(at++, (min<u32>(shared, LONG_SHARED) << 1) | (min<u32>(rest, LONG_SUFFIX) << 4));
  if (shared >= (LONG_SHARED as u32)) at = varint(at, shared);
  if (rest >= (LONG_SUFFIX as u32)) at = varint(at, rest);
  for (let copied: u32 = 0; copied < rest; copied += 16) v128.store(at + copied, v128.load(key + shared + copied));
  return at + rest;
}

/** Writes the entry of a key that has the occurrences `first..end`. */
function writeEntry(key: usize, shared: u32, rest: u32, first: usize, end: usize): void {
  collectEvents(first, end);
  if (events.size === 4) writeSingle(key, shared, rest, load<u32>(events.start));
  else blocks.size = writeEvents(writeKey(key, shared, rest)) - blocks.start;
}

/** Finishes an entry with the postings of `events`, and returns the address after it. */
function writeEvents(at: usize): usize {
  const count = (events.size >> 2) as u32;
  const start = postings.reserve(maxPostingsBytes(count));
  const bytes = writePostings(events.start, events.start + events.size, eventBits, start) as u32;
  if (count >= MIN_SHARED_EVENTS) {
    // The words of one message mostly occur together, so many terms have identical postings.
    const written = WRITTEN + (((xxh64(start, bytes) as u32) & (WRITTEN_COUNT - 1)) << 4);
    const isAlike = load<u32>(written, 4) === bytes && load<u32>(written, 8) === count;
    if (isAlike && sharedBytes(postings.start + load<u32>(written), start, bytes) === bytes) {
      return varint(varint(writeSizes(at, count, 0), load<u32>(written)), bytes);
    }
    if (bytes > load<u32>(written, 4) >> 2) v128.store(written, i32x4(postings.size as i32, bytes, count, 0));
  }
  postings.size += bytes;
  return writeSizes(at, count, bytes);
}

function writeSizes(at: usize, count: u32, bytes: u32): usize {
  return count <= 4 ? varint(at, (bytes * 4 + count - 1) * 2) : varint(varint(at, bytes * 8), count);
}

/** Collects a key's events in `events`. One event can end an occurrence and start the next, but is added once. */
function collectEvents(first: usize, end: usize): void {
  events.clear();
  let last: u32 = -1;
  for (let occurrence = first; occurrence < end; occurrence += OCCURRENCE_BYTES) {
    let ref = load<u32>(occurrence, REF);
    if (ref & IN_LONG_KEY) ref = load<u32>(longKeyOf(occurrence));
    if (ref & IN_EVENT_LIST) {
      last = collectList(listAt(ref), last);
    } else if (ref !== last) {
      store<u32>(events.add(4), ref);
      last = ref;
    }
  }
}

/** Appends an event list to `events`, and returns its last event. */
function collectList(list: usize, last: u32): u32 {
  const count = load<usize>(list);
  const base = load<u32>(list, LIST_BASE);
  const first = list + LIST_EVENTS;
  if (base === WIDE) {
    memory.copy(events.add(count << 2), first, count << 2);
  } else {
    if (base + load<u16>(first) === last) events.size -= 4;
    const target = events.add(count << 2);
    for (let at: usize = 0; at < count << 1; at += 8) {
      v128.store(target + (at << 1), i32x4.add(v128.load16x4_u(first + at), i32x4.splat(base)));
    }
  }
  return load<u32>(events.start + events.size - 4);
}

function varint(start: usize, value: u32): usize {
  let at = start;
  let rest = value;
  for (; rest >= 0x80; rest >>= 7) store<u8>(at++, rest | 0x80);
  store<u8>(at, rest);
  return at + 1;
}
