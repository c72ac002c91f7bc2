/** The exports of the module that indexes a joined bucket. `../joiner-kernel.ts` loads it. */

import { Region } from '../../../base/kernel/region';
import { startMuted, startUnit, startValue, unmute } from '../../../terms/kernel/postings';
import { scanText } from '../../../terms/kernel/scan';
import { blocks, directoryRows, firstKeys, hashes, postings } from './entries';
import { groupOffsets, groups, riceBits, slotCount } from './slot-groups';

export { clearPostings } from '../../../terms/kernel/postings';
export { countDistinctIds, expectKeys, joinSlots, keepIds } from './join-ids';
export { addLexicon, joinTerms, startTerms } from './join-lexicons';
export { riceBits, slotCount };

const text = new Region();

/** The outputs, in the order of `INDEX_SECTIONS` in `../index-files.ts`. */
const sections: StaticArray<Region> = [directoryRows, firstKeys, blocks, postings, groupOffsets, groups, hashes];

export function sectionAt(number: i32): usize {
  return sections[number].start;
}

export function sectionBytes(number: i32): usize {
  return sections[number].size;
}

/** Returns the address for the argument of `scan` or `passOver`. */
export function textBuffer(bytes: usize): usize {
  return text.reserve(bytes);
}

export function openUnit(): void {
  startUnit(0);
  startValue(1);
}

export function scan(length: usize): void {
  scanText(text.start, text.start + length);
}

/** Scans an event's own text, so that its decodings then add only the ids that it lacks. */
export function passOver(length: usize): void {
  startMuted();
  scan(length);
  unmute();
}
