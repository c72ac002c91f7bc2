/** Splits a table's row into its cells, where `formats/csv/cells.ts` would. */

import { BARE, QUOTED } from '../../../event/skeleton-codes';
import { addHole, findByte, QUOTE, SPACE } from './holes';

export function splitTable(start: usize, end: usize, delimiter: u32): bool {
  for (let at = start, position: u32 = 0; at <= end; at++, position++) {
    const first = at;
    if (load<u8>(at) === QUOTE) {
      at = findByte(at + 1, end, QUOTE);
      while (at < end && load<u8>(at, 1) === QUOTE) at = findByte(at + 2, end, QUOTE);
      if (at === end) return false;
      addHole(first + 1, at++, QUOTED, position & 0xffff);
      if (at < end && load<u8>(at) !== delimiter) return false;
    } else {
      while (delimiter !== SPACE && load<u8>(at) === SPACE) at++;
      if (load<u8>(at) === QUOTE) return false;
      at = findByte(at, end, delimiter);
      addHole(first, at, BARE, position & 0xffff);
    }
  }
  return true;
}
