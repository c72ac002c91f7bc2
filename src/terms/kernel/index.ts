/** Turns events into occurrences of terms, for `bucket/v1/indexer.ts`. This folder is AssemblyScript. */

import { Region } from '../../base/kernel/region';
import { flushHits, startEvent } from './frequent';
import { addList, addOccurrence, eventLists, LIST_EVENTS, listAt, longKeys, occurrences, WIDE } from './occurrences';
import { scanText } from './scan';

const textRegion = new Region();
const offsetRegion = new Region();
const scratchRegion = new Region();

let eventCount: u32 = 0;
let nextText: usize = 0;
let nextOffset: usize = 0;

/** Starts a new bucket. `capacity` is an estimate of what `usedBytes` will reach. */
export function reset(capacity: usize): void {
  flushHits(0);
  occurrences.clear(capacity);
  eventLists.clear(capacity);
  longKeys.clear(capacity);
  eventCount = 0;
}

/** The memory that the bucket needs so far. Occurrences count twice, because sorting copies them. */
export function usedBytes(): usize {
  return occurrences.size * 2 + eventLists.size + longKeys.size;
}

/** Returns the address for the next events' texts. Each text is followed by one byte that is ignored. */
export function textBuffer(bytes: usize): usize {
  nextText = textRegion.reserve(bytes);
  return nextText;
}

/** Returns the address for the texts' u32 offsets, plus one for their end. Only their differences matter. */
export function offsetBuffer(count: usize): usize {
  nextOffset = offsetRegion.reserve(count << 2);
  return nextOffset;
}

/** Returns the address for the argument of `addDecoding` or `addKey`. */
export function scratchBuffer(bytes: usize): usize {
  return scratchRegion.reserve(bytes);
}

/**
 * Scans up to `count` of the buffered events, and returns how many. A negative result means that it stopped after an
 * event that may have encoded words. The caller should then pass each decoding of that event to `addDecoding`.
 */
export function addEvents(count: i32): i32 {
  for (let done = 1; done <= count; done++) {
    const start = nextText;
    nextText += load<u32>(nextOffset, 4) - load<u32>(nextOffset);
    nextOffset += 4;
    startEvent(eventCount++);
    if (scanText(start, nextText - 1)) return -done;
  }
  return count;
}

/** Adds the terms of a decoding of the last event (see `../decodings.ts`). */
export function addDecoding(length: usize): void {
  scanText(scratchRegion.start, scratchRegion.start + length);
}

/** Adds a key that is in no text, such as a source's. Returns the address for its events' ascending u32 numbers. */
export function addKey(length: u32, count: u32): usize {
  const ref = addList(count, WIDE);
  addOccurrence(scratchRegion.start, length, ref);
  return listAt(ref) + LIST_EVENTS;
}
