/** Tests of bytes. The subtractions wrap around, so one unsigned comparison tests a range. */

export function isDigit(byte: u32): bool {
  return byte - 0x30 < 10;
}

export function isLetter(byte: u32): bool {
  return (byte | 0x20) - 0x61 < 26;
}

export function isHexDigit(byte: u32): bool {
  return isDigit(byte) || (byte | 0x20) - 0x61 < 6;
}

export function isAsciiWord(byte: u32): bool {
  return isDigit(byte) || isLetter(byte);
}

/** Zeroes all but the first `count` bytes. `count` is at most 127. */
export function firstBytes(bytes: v128, count: u32): v128 {
  const positions = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  return v128.and(bytes, i8x16.lt_s(positions, i8x16.splat(count as i8)));
}

/** All ones in each lane that holds this byte. */
export function equalTo(bytes: v128, byte: u32): v128 {
  return i8x16.eq(bytes, i8x16.splat(byte as i8));
}

/** How many bytes two texts start with in common, up to `most`. */
export function sharedBytes(a: usize, b: usize, most: u32): u32 {
  let shared: u32 = 0;
  let same: u32 = 16;
  for (; same === 16 && shared < most; shared += same) {
    same = ctz(~i8x16.bitmask(i8x16.eq(v128.load(a + shared), v128.load(b + shared))));
  }
  return min(shared, most);
}

export function digitsEnd(start: usize): usize {
  let at = start;
  while (isDigit(load<u8>(at))) at++;
  return at;
}
