/** Classes of ASCII bytes. The subtractions wrap around, so one unsigned comparison tests a range. */

export function isDigit(byte: u32): bool {
  return byte - 0x30 < 10;
}

export function isAsciiWord(byte: u32): bool {
  return isDigit(byte) || (byte | 0x20) - 0x61 < 26;
}
