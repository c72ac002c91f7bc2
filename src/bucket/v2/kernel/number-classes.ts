/**
 * The size classes in which a stream of numbers is Huffman-coded. A number is its class's base plus some raw bits.
 *
 *   0 to 63      themselves
 *   64 to 167    four for each power of two from 2^6 to 2^31
 *   168 to 191   one for each from 2^32 to 2^55
 *   192 to 247   one for each negative power of two
 *
 * A stream is a u8 mode. `FLOATS` is followed by each value as an f64. The others go on with a signed origin and a
 * signed unit. Then `EVEN` is complete. `PLAIN` and `STEPS` have a u8 count, that many bytes which each give the classes
 * to skip (high half) and the next class's code length, and the numbers, lowest bit first.
 */

/** Value i is origin + i * unit. */
export const EVEN: u32 = 0;
/** Each value is origin + number * unit. */
export const PLAIN: u32 = 1;
/** Each value is the one before, or at first the origin, + number * unit. */
export const STEPS: u32 = 2;
export const FLOATS: u32 = 3;

export const CLASSES: u32 = 248;
export const MAX_CODE_BITS: u32 = 11;

/** For each class, an i64 and a u8. */
export const BASES: usize = memory.data(CLASSES << 3, 16);
export const EXTRA_BITS: usize = memory.data(CLASSES, 16);

for (let number: u32 = 0; number < CLASSES; number++) {
  const bits = number < 64 ? 0 : number < 168 ? ((number - 64) >> 2) + 4 : number < 192 ? number - 136 : number - 192;
  const top: i64 = number < 64 ? number : number < 168 ? 4 + (number & 3) : number < 192 ? 1 : -2;
  store<i64>(BASES + (number << 3), (top << (bits as i64)) + ((number >= 192) as i64));
  store<u8>(EXTRA_BITS + number, bits);
}

export function classOf(number: i64): u32 {
  if ((number as u64) >> 32 === 0) {
    const small = number as u32;
    const power = 31 - clz(small | 64);
    return select<u32>(small, 36 + (power << 2) + (small >> (power - 2)), small < 64);
  }
  return number > 0 ? 199 - (clz(number) as u32) : 255 - (clz(-number) as u32);
}
