/**
 * Says which units may have an id. An id's first digits pick a slot, and a slot lists the units of all its ids.
 *
 * Slots are coded in groups. A u32 for each group and for the end gives its offset after those numbers. A group has the
 * ascending numbers `slot in the group * units in the bucket + unit`, and ends with that of the slot after its last. Each
 * is the Rice code of the numbers skipped: `gap >> width` zero bits, a one, and the low `width` bits, lowest first.
 */

import { ID_PREFIX_DIGITS } from '../../terms/key-kinds.js';
import type { PagedFile } from '../pages.js';
import { GROUP_SLOTS, SLOT_MULTIPLIER } from './codes.js';

export class IdSlots {
  constructor(
    private readonly file: PagedFile,
    private readonly offset: number,
    private readonly slotCount: number,
    private readonly width: number,
    private readonly unitCount: number,
  ) {}

  /** `start` is a whole id, or at least the digits that pick its slot. */
  async unitsOf(start: string): Promise<number[]> {
    const { file, offset, slotCount, unitCount } = this;
    if (slotCount === 0) return [];
    const digits = start.slice(0, ID_PREFIX_DIGITS);
    const prefix = Number.parseInt(digits.padEnd(ID_PREFIX_DIGITS, '0'), 16) | (digits.length << 24);
    const slot = Number((BigInt(Math.imul(prefix, SLOT_MULTIPLIER) >>> 0) * BigInt(slotCount)) >> 32n);
    const ends = await file.read(offset + Math.floor(slot / GROUP_SLOTS) * 4, 8);
    const [from, to] = [ends.readUInt32LE(0), ends.readUInt32LE(4)];
    const group = await file.read(offset + (slotCount / GROUP_SLOTS + 1) * 4 + from, to - from);
    const first = (slot % GROUP_SLOTS) * unitCount;
    return numbersWithin(group, this.width, first, first + unitCount).map((number) => number - first);
  }
}

function numbersWithin(bytes: Buffer, width: number, first: number, end: number): number[] {
  const found: number[] = [];
  for (let position = 0, number = 0; ; number++) {
    for (; ((bytes[position >> 3] >> (position & 7)) & 1) === 0; position++) number += 1 << width;
    position++;
    for (let bit = 0; bit < width; bit++, position++) number += ((bytes[position >> 3] >> (position & 7)) & 1) << bit;
    if (number >= end) return found;
    if (number >= first) found.push(number);
  }
}
