/** What `bucket/indexer.ts` calls to turn events into mentions. This folder is AssemblyScript. */

import { Region } from '../../base/kernel/region';
import { mentionHits, startEvent } from './frequent';
import { addStretch, longKeys, mentionKey, mentions, STRETCH_EVENTS, stretchAt, stretches, WIDE } from './mentions';
import { scanText } from './scan';

const textRegion = new Region();
const offsetRegion = new Region();
const scratchRegion = new Region();

let eventCount: u32 = 0;
let nextText: usize = 0;
let nextOffset: usize = 0;

/** `room` is about as many bytes as `usedBytes` will come to. */
export function reset(room: usize): void {
  mentionHits(0);
  mentions.clear(room);
  stretches.clear(room);
  longKeys.clear(room);
  eventCount = 0;
}

/** Sorting takes as much again as the mentions do. */
export function usedBytes(): usize {
  return mentions.size * 2 + stretches.size + longKeys.size;
}

/** Where to put the next events' texts, each followed by one byte that is not read. */
export function textBuffer(bytes: usize): usize {
  nextText = textRegion.room(bytes);
  return nextText;
}

/** Where to put, as u32, their offsets and that of their end, counted from anywhere. */
export function offsetBuffer(count: usize): usize {
  nextOffset = offsetRegion.room(count << 2);
  return nextOffset;
}

/** Where to put the argument of `addStage` or `addKey`. */
export function scratchBuffer(bytes: usize): usize {
  return scratchRegion.room(bytes);
}

/**
 * Scans up to `count` of the buffered events, and returns how many. A negative count means that it stopped after
 * an event that may hide words, whose other readings the caller should give to `addStage`.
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

/** Adds the terms of another reading of the last event. */
export function addStage(length: usize): void {
  scanText(scratchRegion.start, scratchRegion.start + length);
}

/** Adds a key that is in no text, such as a source's. Returns where to put its events' rising numbers, as u32. */
export function addKey(length: u32, count: u32): usize {
  const where = addStretch(count, WIDE);
  mentionKey(scratchRegion.start, length, where);
  return stretchAt(where) + STRETCH_EVENTS;
}
