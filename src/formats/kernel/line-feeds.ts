/** Lists the line feeds in a text with SIMD. `../line-feeds.ts` calls this. */

const MAX_TEXT_BYTES = 16 * 1024;

// The memory is fixed. Once any WASM memory has grown, V8 makes every typed array in the thread slower to read.
const text = memory.data(MAX_TEXT_BYTES + 64, 64);
const offsets = memory.data((MAX_TEXT_BYTES + 1) * 4, 64);

export function textBuffer(): usize {
  return text;
}

export function offsetBuffer(): usize {
  return offsets;
}

/** Writes the offset of each line feed in the text, plus `base`, and returns how many there are. */
export function findLineFeeds(bytes: usize, base: usize): usize {
  memory.fill(text + bytes, 0, 64);
  let out = offsets;
  for (let at: usize = 0; at < bytes; at += 64) {
    const low = lineFeedsAt(text + at) | (lineFeedsAt(text + at + 16) << 16);
    const high = lineFeedsAt(text + at + 32) | (lineFeedsAt(text + at + 48) << 16);
    let found = (low as u64) | ((high as u64) << 32);
    // Most blocks have one line feed or none, and a branch on which could not be predicted.
    do {
      store<u32>(out, base + at + (ctz(found) as usize));
      out += ((found !== 0) as usize) << 2;
      found &= found - 1;
    } while (found !== 0);
  }
  return (out - offsets) >> 2;
}

function lineFeedsAt(at: usize): u32 {
  return i8x16.bitmask(i8x16.eq(v128.load(at), i8x16.splat(0x0a)));
}
