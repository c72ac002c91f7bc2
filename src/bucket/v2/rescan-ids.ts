/**
 * Finds the ids of a stored block again, for a join.
 *
 * Invariant: each unit is scanned for all that `block-writer.ts` posted in it. An id that was missed here would be
 * absent from the joined bucket's filter.
 */

import { eventText } from '../../event/events.js';
import { decodingsOf } from '../../terms/decodings.js';
import type { Place } from '../columns.js';
import { type BlockHead, contentOf } from './block-head.js';
import { BlockSlice } from './block-slice.js';
import { TEXT_COLUMN } from './codes.js';
import { Decoder } from './decoder.js';
import type { JoinerKernel } from './joiner-kernel.js';
import { literalsOf } from './skeleton-list.js';

/** `place` has the block's units that hold ids. `firstUnit` is the number of its first in the joined bucket. */
export function rescanIds(kernel: JoinerKernel, head: BlockHead, place: Place, firstUnit: number): void {
  const { exports } = kernel;
  // The scanner lists words too, which are of no use here, and would pile up.
  exports.clearPostings(head.rawBytes, Math.random() * 2 ** 31);
  const scanUnit = (unit: number, texts: Iterable<Uint8Array>): void => {
    exports.openUnit();
    for (const text of texts) exports.scan(kernel.putText(text));
    exports.keepIds(firstUnit + unit);
  };
  const wanted = new Set(place.units);
  if (wanted.has(0)) scanUnit(0, literalsOf(head));
  let unit = 1;
  const decoder = new Decoder(head);
  try {
    for (const [number, { type, pages }] of head.columns.entries()) {
      for (const { part } of pages) {
        if (wanted.has(unit)) scanUnit(unit, [type === TEXT_COLUMN ? contentOf(part) : decoder.printed(number)]);
        unit++;
      }
    }
  } finally {
    decoder.close();
  }
  if (place.isHidden) scanDecodings(kernel, head, firstUnit + unit);
}

function scanDecodings(kernel: JoinerKernel, head: BlockHead, unit: number): void {
  const { exports } = kernel;
  const slice = new BlockSlice(head);
  exports.openUnit();
  for (let row = 0; row < slice.count; row++) {
    const decodings = [...decodingsOf(eventText(slice, row))];
    if (decodings.length === 0) continue;
    exports.passOver(kernel.putText(slice.text.subarray(slice.offsets[row], slice.offsets[row + 1] - 1)));
    for (const decoding of decodings) exports.scan(kernel.putText(Buffer.from(decoding)));
  }
  exports.keepIds(unit);
}
