/** The kernel's exports. It is AssemblyScript; `../kernel.ts` is its only caller. */

import { entries, events, invert } from './invert';
import { Region } from './region';
import { guessTerms, hitText, isQueueFull, queueText } from './scan';
import { hit, hitCount, intern, reserveHits, resetTerms, startEvent, termCount } from './terms';
import { xxh64 } from './xxh64';

const textRegion = new Region();
const lengthRegion = new Region();
const scratchRegion = new Region();
const hitEndRegion = new Region();
const sharedTermRegion = new Region();

let eventCount: u32 = 0;
let sharedTermCount: u32 = 0;
let nextText: usize = 0;
let nextLength: usize = 0;

export function reset(expectedEvents: u32, expectedTerms: u32, expectedHits: u32): void {
  resetTerms(expectedTerms, expectedHits);
  hitEndRegion.reserve((expectedEvents as usize) << 2);
  eventCount = 0;
  sharedTermCount = 0;
}

/** Where to put the next events' texts, each followed by one byte that is not read. */
export function textBuffer(bytes: usize): usize {
  nextText = textRegion.reserve(bytes);
  return nextText;
}

/** Where to put their lengths, as u32, that byte included. */
export function lengthBuffer(count: usize): usize {
  nextLength = lengthRegion.reserve(count << 2);
  return nextLength;
}

/** Where to put the argument of `addStage`, `internKey` or `hashKey`. */
export function scratchBuffer(bytes: usize): usize {
  return scratchRegion.reserve(bytes);
}

export function internKey(length: u32): u32 {
  return intern(scratchRegion.start, length);
}

export function clearSharedTerms(): void {
  sharedTermCount = 0;
}

/** Adds a term that every following event has, such as its source. */
export function addSharedTerm(term: u32): void {
  const used = (sharedTermCount++ as usize) << 2;
  store<u32>(sharedTermRegion.reserve(used + 4, used) + used, term);
}

/**
 * Scans up to `count` of the buffered events, and returns how many. A negative count means that it stopped after
 * an event that may hide words, whose other readings the caller should give to `addStage`.
 */
export function addEvents(count: i32): i32 {
  const used = (eventCount as usize) << 2;
  const hitEnds = hitEndRegion.reserve(used + ((count as usize) << 2), used);
  let done = 0;
  let mayHideWords = false;
  while (done < count && !mayHideWords) {
    let queued = 0;
    for (; done < count && !mayHideWords && !isQueueFull(); done++, queued++) {
      const start = nextText;
      nextText += load<u32>(nextLength);
      nextLength += 4;
      mayHideWords = queueText(start, nextText - 1);
    }
    guessTerms();
    for (let text = 0; text < queued; text++) {
      startEvent(eventCount);
      reserveHits(sharedTermCount);
      for (let i: usize = 0; i < sharedTermCount; i++) hit(load<u32>(sharedTermRegion.start + (i << 2)));
      hitText(text);
      store<u32>(hitEnds + ((eventCount++ as usize) << 2), hitCount);
    }
  }
  return mayHideWords ? -done : done;
}

/** Adds the terms of another reading of the last event. */
export function addStage(length: usize): void {
  queueText(scratchRegion.start, scratchRegion.start + length);
  guessTerms();
  hitText(0);
  store<u32>(hitEndRegion.start + (((eventCount - 1) as usize) << 2), hitCount);
}

export function countTerms(): u32 {
  return termCount;
}

export function countHits(): u32 {
  return hitCount;
}

/** Sorts and inverts, and returns where the entries are. */
export function finish(): usize {
  invert(hitEndRegion.start, eventCount);
  return entries;
}

export function eventNumbers(): usize {
  return events;
}

/** Replaces the key in the scratch buffer by its hash. */
export function hashKey(length: usize): void {
  store<u64>(scratchRegion.start, xxh64(scratchRegion.start, length));
}
