/** Constants that the kernels and the TypeScript around them must agree on. Both compile this file. */

export const MAX_ROWS = 65_536;
export const MAX_COLUMNS = 2048;

/** Added to a skeleton's grammar if its events may have a decoding. */
export const ESCAPED = 0x80;
/** The role that ends a skeleton. */
export const END = 0xff;
/** The bytes before each of a skeleton's literals: u16 column, u8 role, a spare byte, and u16 length. */
export const PIECE_BYTES = 6;

/** The types of columns. */
export const TEXT_COLUMN = 0;
export const NUMBER_COLUMN = 1;
export const ADDRESS_COLUMN = 2;
export const HEX_COLUMN = 3;
export const TIME_COLUMN = 4;

/** A page holds up to this much text, or one larger value. */
export const PAGE_BYTES = 64 * 1024;

/** The ways to write a date before a time of day. `time-pattern.ts` has a sample of each. */
export const NO_DATE = 0;
export const DATE_STYLES = 8;
/** An event's time has this many digits of a second. A timestamp's further digits are stored. */
export const MICRO_DIGITS = 6;

/** Slots of ids are coded in groups of this many. */
export const GROUP_SLOTS = 64;
export const SLOT_MULTIPLIER = 0x61c88647;

/** The flags of a search in place. */
export const OPEN_BEFORE = 1;
export const OPEN_AFTER = 2;
export const MATCH_CASE = 4;
