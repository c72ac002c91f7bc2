/** The sieve gives a u16 for each block of a text: its number of line feeds, and whether it may hold a needle. */

export const BLOCK_BYTES = 4096;
/** Events that have been parsed are sieved again in blocks of this size. */
export const FINE_BLOCK_BYTES = 64;
export const HIT = 0x8000;
/** The kernel takes this much text at a time. It stays in the CPU's cache from the read to the last needle. */
export const PIECE_BYTES = 512 * 1024;
/** The kernel looks this far before and after a piece. */
export const EDGE_BYTES = 64;
export const MAX_NEEDLES = 16;
export const MAX_NEEDLE_BYTES = 32;
/** A needle is u8 length, u8 flags and then its bytes. */
export const NEEDLE_SLOT_BYTES = 64;
export const STARTS_WORD = 1;
export const ENDS_WORD = 2;
/** The flags of a byte: whether a `%` escape of it, or a `\u` escape, may hide a needle. */
export const IN_PERCENT = 1;
export const IN_UNICODE = 2;
